package io.deltaclone.format.iceberg;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.collect.ImmutableList;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableVersion;
import io.deltaclone.table.definition.ColumnIds;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.MapOf;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.trino.spi.TrinoException;
import org.apache.iceberg.Schema;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_IN_ICEBERG;
import static java.util.Objects.requireNonNull;

/**
 * A Delta table's columns in Iceberg's terms. Column mapping gives the field ids. Whatever has no id there keeps the one that the clone
 * gave it before, or gets a new one.
 *
 * @param numbered the Delta schema, with a physical name for each field and an id for each field, element, key and value
 * @param names the ids by the names in data files, for the files that have no ids
 */
public record IcebergColumns(DeltaStruct numbered, Schema schema, FileNames names)
{
    // Column mapping counts up from 1, and knows nothing of the ids that are given here
    private static final int IDS_LEFT_TO_DELTA = 1_000_000;

    static IcebergColumns of(TableVersion source, FileNames earlier)
    {
        return new Numbering(source, earlier).columns();
    }

    /**
     * What Iceberg's engines count on from. The files may hold the ids of dropped columns, whose values a new column must not show.
     */
    int lastUsedId()
    {
        return Math.max(names.highestId(), IDS_LEFT_TO_DELTA);
    }

    public static TrinoException lacking(StoragePath table, String feature, String remedy)
    {
        return new TrinoException(DELTA_CLONE_NOT_IN_ICEBERG, "The table at %s can't be cloned to Iceberg, which lacks %s. %s"
                .formatted(table, feature, remedy));
    }

    private static final class Numbering
    {
        private final StoragePath root;
        private final TableDefinition table;
        private final FileNames earlier;
        private final Map<List<String>, Integer> ids = new LinkedHashMap<>();
        // Column mapping that is switched on later hands out ids that the clone has given to elements, keys and values
        private final int lastMappingId;
        private int lastId;

        private record Converted(DeltaType numbered, Type type) {}

        Numbering(TableVersion source, FileNames earlier)
        {
            this.root = source.root();
            this.table = source.definition();
            this.earlier = earlier;
            this.lastMappingId = table.mapping() == ColumnMapping.NONE ? 0 : ColumnIds.highest(table.metadata());
            this.lastId = Math.max(earlier.highestId(), lastMappingId == 0 ? 0 : Math.max(lastMappingId, IDS_LEFT_TO_DELTA));
        }

        IcebergColumns columns()
        {
            Converted all = struct(table.schema(), List.of());
            if (Set.copyOf(ids.values()).size() < ids.size()) {
                throw lacking(root, "fields that share a column mapping id", "Copy the table with CREATE TABLE AS");
            }
            try {
                Schema schema = new Schema(all.type().asStructType().fields());
                FileNames names = new FileNames(ids);
                names.checkUnambiguous();
                return new IcebergColumns((DeltaStruct) all.numbered(), schema, names);
            }
            catch (ValidationException | IllegalArgumentException e) {
                throw lacking(
                        root,
                        "a way to tell a name with a dot from a nested field (%s)".formatted(e.getMessage()),
                        "Copy the table with CREATE TABLE AS, and give that column another name");
            }
        }

        // A struct's own fields are numbered first, as Iceberg's writers do it, so that the files of a converted table mostly fit.
        private Converted struct(DeltaStruct struct, List<String> parent)
        {
            struct.fields().forEach(field -> assign(child(parent, field.physicalName(table.mapping())), field.mappingId()));
            List<DeltaField> numbered = new ArrayList<>();
            List<NestedField> fields = new ArrayList<>();
            for (DeltaField field : struct.fields()) {
                if (field.metadata().containsKey(DeltaField.COLLATIONS)) {
                    throw lacking(root, "the collation of column " + field.name(), "Give the column the collation UTF8_BINARY with Spark");
                }
                // Once the array, map or struct around it is null or empty in one row, later rows get other rows' values
                if (field.type() != Primitive.VARIANT && field.type().flatten().anyMatch(Primitive.VARIANT::equals)) {
                    throw lacking(
                            root,
                            "nested variants that all engines read: Trino's Iceberg connector would misread column " + field.name(),
                            "Copy the table with those variants as columns of their own, or as JSON text");
                }
                String name = field.physicalName(table.mapping());
                List<String> path = child(parent, name);
                int id = requireNonNull(ids.get(path));
                ObjectNode members = JsonNodeFactory.instance.objectNode();
                Converted type = convert(field.type(), path, new Owner(field, parent.size(), members));
                numbered.add(field.withType(type.numbered())
                        .with(DeltaField.PHYSICAL_NAME, TextNode.valueOf(name))
                        .with(DeltaField.MAPPING_ID, IntNode.valueOf(id))
                        .with(DeltaField.NESTED_MAPPING_IDS, members));
                // Delta's writers let nulls into nested fields that forbid them, and read an empty partition value as null
                boolean required = !field.nullable() && parent.isEmpty()
                        && !(field.type() == Primitive.STRING && table.partitionFields().contains(field));
                fields.add(NestedField.builder()
                        .withId(id)
                        .withName(field.name())
                        .ofType(type.type())
                        .isOptional(!required)
                        .withDoc(field.comment().orElse(null))
                        .build());
            }
            return new Converted(new DeltaStruct(numbered), Types.StructType.of(fields));
        }

        /**
         * The nearest struct field, whose metadata has the ids of the elements, keys and values within it.
         */
        private record Owner(DeltaField field, int depth, ObjectNode members) {}

        private Converted convert(DeltaType type, List<String> path, Owner owner)
        {
            return switch (type) {
                case DeltaStruct struct -> struct(struct, path);
                case ArrayOf array -> {
                    int id = member(child(path, "element"), owner);
                    Converted element = convert(array.element(), child(path, "element"), owner);
                    yield new Converted(new ArrayOf(element.numbered(), true), Types.ListType.ofOptional(id, element.type()));
                }
                case MapOf map -> {
                    int keyId = member(child(path, "key"), owner);
                    int valueId = member(child(path, "value"), owner);
                    Converted key = convert(map.key(), child(path, "key"), owner);
                    Converted value = convert(map.value(), child(path, "value"), owner);
                    yield new Converted(
                            new MapOf(key.numbered(), value.numbered(), true),
                            Types.MapType.ofOptional(keyId, valueId, key.type(), value.type()));
                }
                case Decimal decimal -> new Converted(type, Types.DecimalType.of(decimal.precision(), decimal.scale()));
                case Primitive primitive -> new Converted(type, primitive(primitive, owner.field()));
                case DeltaType.Unknown unknown -> throw lackingType(unknown.json(), owner.field());
            };
        }

        private Type primitive(Primitive type, DeltaField field)
        {
            return switch (type) {
                case BOOLEAN -> Types.BooleanType.get();
                case BYTE, SHORT, INTEGER -> Types.IntegerType.get();
                case LONG -> Types.LongType.get();
                case FLOAT -> Types.FloatType.get();
                case DOUBLE -> Types.DoubleType.get();
                case STRING -> Types.StringType.get();
                case BINARY -> Types.BinaryType.get();
                case DATE -> Types.DateType.get();
                case TIMESTAMP -> Types.TimestampType.withZone();
                case TIMESTAMP_NTZ -> Types.TimestampType.withoutZone();
                case VARIANT -> Types.VariantType.get();
                case VOID -> throw lackingType(type.deltaName(), field);
            };
        }

        private TrinoException lackingType(String type, DeltaField field)
        {
            return lacking(root, "the type %s of column %s".formatted(type, field.name()), "Copy the table without that column");
        }

        private int member(List<String> path, Owner owner)
        {
            String key = String.join(".", path.subList(owner.depth(), path.size()));
            JsonNode declared = owner.field().metadata().getOrDefault(DeltaField.NESTED_MAPPING_IDS, MissingNode.getInstance()).path(key);
            int id = assign(path, declared.isInt() ? OptionalInt.of(declared.asInt()) : OptionalInt.empty());
            owner.members().put(key, id);
            return id;
        }

        private int assign(List<String> path, OptionalInt declared)
        {
            int id = declared.isPresent() && table.mapping() != ColumnMapping.NONE
                    ? declared.getAsInt()
                    : Optional.ofNullable(earlier.ids().get(path)).filter(old -> old > lastMappingId).orElseGet(() -> ++lastId);
            ids.put(path, id);
            return id;
        }

        private static List<String> child(List<String> path, String name)
        {
            return ImmutableList.<String>builder().addAll(path).add(name).build();
        }
    }
}
