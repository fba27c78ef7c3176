package io.deltaclone.scan.diff;

import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.deltaclone.scan.TypeChanges;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.MapOf;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

import static java.util.UUID.randomUUID;

/**
 * Whether the files of one definition can be read with the columns of another.
 */
public final class SchemaFit
{
    private final TableDefinition written;
    private final TableDefinition read;

    private SchemaFit(TableDefinition written, TableDefinition read)
    {
        this.written = written;
        this.read = read;
    }

    public static boolean fits(TableDefinition written, TableDefinition read)
    {
        SchemaFit fit = new SchemaFit(written, read);
        DeltaStruct surviving = fit.survivors(written.schema(), read.schema());
        // Within one table, a column that was dropped and added again is meant to be empty. Between two, equal names would hide values
        boolean sameTable = written.metadata().id().equals(read.metadata().id());
        return !surviving.fields().isEmpty()
                && written.hasPartitionColumnsOf(read)
                && fit.idsAgree()
                && TypeChanges.isReadableAs(sameTable ? surviving : written.schema(), written.mapping(), read.schema(), read.mapping());
    }

    public static boolean keepsEveryField(TableDefinition written, TableDefinition read)
    {
        return new SchemaFit(written, read).survivors(written.schema(), read.schema()).equals(written.schema());
    }

    /**
     * The columns of {@code read}, with those that {@code written} lacks made to read as null. Its files may still hold a column
     * that it has dropped, and another table must not get at that by its name or id.
     */
    public static TableDefinition blindToExtraColumns(TableDefinition written, TableDefinition read)
    {
        Map<String, String> properties = new HashMap<>(read.metadata().configuration());
        if (read.mapping() == ColumnMapping.NONE) {
            properties.put(TableSetting.COLUMN_MAPPING.key(), "name");
        }
        DeltaStruct schema = (DeltaStruct) new SchemaFit(written, read).blind(written.schema(), read.schema());
        return new TableDefinition(read.protocol(), read.metadata().withSchema(schema, read.metadata().partitionColumns()).withConfiguration(properties));
    }

    private DeltaType blind(DeltaType older, DeltaType newer)
    {
        return switch (newer) {
            case DeltaStruct to when older instanceof DeltaStruct from -> new DeltaStruct(to.fields().stream().map(field -> blind(from, field)).toList());
            case ArrayOf to when older instanceof ArrayOf from -> new ArrayOf(blind(from.element(), to.element()), to.containsNull());
            case MapOf to when older instanceof MapOf from -> new MapOf(blind(from.key(), to.key()), blind(from.value(), to.value()), to.valueContainsNull());
            default -> newer;
        };
    }

    private DeltaField blind(DeltaStruct older, DeltaField field)
    {
        String name = field.physicalName(read.mapping());
        Optional<DeltaField> known = older.fields().stream().filter(candidate -> candidate.physicalName(written.mapping()).equalsIgnoreCase(name)).findFirst();
        return field.withType(known.map(predecessor -> blind(predecessor.type(), field.type())).orElse(field.type()))
                .with(DeltaField.PHYSICAL_NAME, TextNode.valueOf(known.isPresent() ? name : "absent-" + randomUUID()))
                .with(DeltaField.MAPPING_ID, IntNode.valueOf(known.map(DeltaField::mappingId).orElseGet(OptionalInt::empty).orElse(Integer.MAX_VALUE)));
    }

    private DeltaStruct survivors(DeltaStruct older, DeltaStruct newer)
    {
        return new DeltaStruct(older.fields().stream()
                .flatMap(field -> newer.fields().stream()
                        .filter(successor -> successor.physicalName(read.mapping()).equalsIgnoreCase(field.physicalName(written.mapping())))
                        .map(successor -> field.withType(survivorsWithin(field.type(), successor.type()))))
                .toList());
    }

    private DeltaType survivorsWithin(DeltaType older, DeltaType newer)
    {
        return switch (older) {
            case DeltaStruct from when newer instanceof DeltaStruct to -> survivors(from, to);
            case ArrayOf from when newer instanceof ArrayOf to -> new ArrayOf(survivorsWithin(from.element(), to.element()), from.containsNull());
            case MapOf from when newer instanceof MapOf to -> new MapOf(survivorsWithin(from.key(), to.key()), survivorsWithin(from.value(), to.value()), from.valueContainsNull());
            default -> older;
        };
    }

    // A clone and its source hand out the same ids to the columns that each adds.
    private boolean idsAgree()
    {
        if (read.mapping() != ColumnMapping.ID) {
            return true;
        }
        Map<OptionalInt, String> names = new HashMap<>();
        read.schema().allFields().forEach(field -> names.put(field.mappingId(), field.physicalName(read.mapping())));
        return written.mapping() != ColumnMapping.NONE && written.schema().allFields().allMatch(field -> {
            String name = field.physicalName(written.mapping());
            return name.equals(names.getOrDefault(field.mappingId(), name));
        });
    }
}
