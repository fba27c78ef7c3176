package io.deltaclone.trino.ddl;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.deltaclone.scan.TypeChanges;
import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.MapOf;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.schema.SchemaJson;
import io.deltaclone.table.schema.TrinoTypes;
import io.deltaclone.write.expression.term.TypeRules;
import io.trino.spi.TrinoException;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_SCHEMA_CHANGE;

/**
 * One SET DATA TYPE. Data files stay as they are, so a type can only widen in the ways that every Delta reader knows.
 * The fields of a row are matched by name: new ones are added and missing ones dropped.
 */
final class TypeChange
{
    private final TableDefinition definition;
    private final ColumnDependents dependents;
    private final List<List<String>> dropped = new ArrayList<>();
    private boolean widened;

    TypeChange(TableDefinition definition, ColumnDependents dependents)
    {
        this.definition = definition;
        this.dependents = dependents;
    }

    DeltaField apply(List<String> path, DeltaField field, DeltaType target)
    {
        ArrayNode history = JsonNodeFactory.instance.arrayNode();
        Optional.ofNullable(field.metadata().get(DeltaField.TYPE_CHANGES)).ifPresent(earlier -> earlier.forEach(history::add));
        DeltaField changed = field.withType(change(path, path.size(), field.type(), target, history));
        return history.isEmpty() ? changed : changed.with(DeltaField.TYPE_CHANGES, history);
    }

    /**
     * Brings the table's properties in line with the changes that were applied.
     */
    Metadata finish(Metadata metadata)
    {
        Metadata result = metadata;
        for (List<String> path : dropped) {
            result = ListedColumns.drop(result, path);
        }
        if (!widened) {
            return result;
        }
        return result.withConfiguration(ImmutableMap.<String, String>builder().putAll(result.configuration()).put(TableSetting.TYPE_WIDENING.key(), "true").buildKeepingLast());
    }

    /**
     * @param fieldDepth how much of the path names the nearest struct field, which keeps the history; the rest leads into arrays and maps
     */
    private DeltaType change(List<String> path, int fieldDepth, DeltaType from, DeltaType to, ArrayNode history)
    {
        if (from instanceof DeltaStruct old && to instanceof DeltaStruct target) {
            return changeFields(path, old, target);
        }
        if (from instanceof ArrayOf old && to instanceof ArrayOf target) {
            return new ArrayOf(change(child(path, "element"), fieldDepth, old.element(), target.element(), history), old.containsNull());
        }
        if (from instanceof MapOf old && to instanceof MapOf target) {
            return new MapOf(
                    change(child(path, "key"), fieldDepth, old.key(), target.key(), history),
                    change(child(path, "value"), fieldDepth, old.value(), target.value(), history),
                    old.valueContainsNull());
        }
        if (!from.equals(to)) {
            checkWidening(path, from, to);
            ObjectNode entry = history.addObject();
            entry.set("fromType", SchemaJson.toNode(from));
            entry.set("toType", SchemaJson.toNode(to));
            if (path.size() > fieldDepth) {
                entry.put("fieldPath", String.join(".", path.subList(fieldDepth, path.size())));
            }
            widened = true;
        }
        return to;
    }

    private DeltaStruct changeFields(List<String> path, DeltaStruct from, DeltaStruct to)
    {
        for (DeltaField field : from.fields()) {
            if (to.field(field.name()).isEmpty()) {
                dependents.checkCanDrop(child(path, field.name()));
                dropped.add(child(path, field.name()));
            }
        }
        List<DeltaField> fields = new ArrayList<>();
        for (DeltaField target : to.fields()) {
            List<String> fieldPath = child(path, target.name());
            Optional<DeltaField> existing = from.field(target.name());
            if (existing.isEmpty() || from.fields().indexOf(existing.get()) != fields.size()) {
                dependents.checkCanAdd(fieldPath);
            }
            fields.add(existing.map(field -> apply(fieldPath, field, target.type())).orElse(target));
        }
        return new DeltaStruct(fields);
    }

    private void checkWidening(List<String> path, DeltaType from, DeltaType to)
    {
        if (!TypeChanges.widens(from, to)) {
            throw refusal(path, from, to, "Delta can only widen a type, such as integer to bigint. Rewrite the table with CREATE OR REPLACE TABLE AS");
        }
        if (definition.metadata().configuration().containsKey(TableSetting.TYPE_WIDENING.key()) && !definition.setting(TableSetting.TYPE_WIDENING)) {
            throw refusal(path, from, to, "the table has delta.enableTypeWidening switched off. Set it to true through extra_properties");
        }
        if (definition.isIcebergCompatible() && !widensInIceberg(from, to)) {
            throw refusal(path, from, to, "the table must stay readable as Iceberg, which lacks that change. Rewrite the table with CREATE OR REPLACE TABLE AS");
        }
        dependents.checkCanWiden(path, TypeRules.isInteger(to));
    }

    private static boolean widensInIceberg(DeltaType from, DeltaType to)
    {
        return TypeRules.isInteger(to) || from == Primitive.FLOAT || (from instanceof Decimal old && to instanceof Decimal target && old.scale() == target.scale());
    }

    private static List<String> child(List<String> path, String name)
    {
        return ImmutableList.<String>builder().addAll(path).add(name).build();
    }

    private static TrinoException refusal(List<String> path, DeltaType from, DeltaType to, String reason)
    {
        return new TrinoException(DELTA_CLONE_INVALID_SCHEMA_CHANGE, "Can't change '%s' from %s to %s: %s"
                .formatted(String.join(".", path), TrinoTypes.toTrino(from).getDisplayName(), TrinoTypes.toTrino(to).getDisplayName(), reason));
    }
}
