package io.deltaclone.format.iceberg;

import io.deltaclone.format.parquet.ParquetFile;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.MapOf;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.MappedFields;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNullElse;

/**
 * Under which names a data file holds an Iceberg table's fields. Equal for the files of one schema.
 *
 * @param hasIds false for a file that was migrated into the table, whose fields Iceberg finds by a name mapping
 * @param names by field id
 * @param ids of what is stored in each place, or a negative number for something that is no field
 * @param precisions of the decimals, by field id
 */
public record FileColumns(boolean hasIds, Map<Integer, String> names, Map<Place, Integer> ids, Map<Integer, Integer> precisions)
{
    static final int ROOT = -1;
    private static final int UNMAPPED = -2;

    /**
     * Delta's readers ignore letter case.
     */
    public record Place(int parentId, String name)
    {
        static Place of(int parentId, String name)
        {
            return new Place(parentId, name.toLowerCase(ENGLISH));
        }
    }

    public static Optional<NameMapping> nameMapping(IcebergTable table)
    {
        return Optional.ofNullable(table.metadata().properties().get(TableProperties.DEFAULT_NAME_MAPPING))
                .map(json -> IcebergFailures.guard(table.metadata().metadataFileLocation(), () -> NameMappingParser.fromJson(json)));
    }

    public static FileColumns of(IcebergSnapshot source, Optional<NameMapping> mapping, String location, ParquetFile file)
    {
        boolean hasIds = file.schema().getFields().stream().anyMatch(field -> field.getId() != null);
        FileColumns columns = new FileColumns(hasIds, new HashMap<>(), new HashMap<>(), new HashMap<>());
        if (hasIds) {
            columns.addById(file.schema(), ROOT);
        }
        else {
            DeltaStruct stored = file.storedSchema();
            columns.addByName(stored, mapping.orElseGet(() -> impliedMapping(source, location, stored)).asMappedFields(), ROOT);
        }
        return columns;
    }

    public boolean holds(int fieldId)
    {
        return names.containsKey(fieldId);
    }

    /**
     * Whether a reader that looks for this field by this name would find something else.
     */
    boolean hasOther(int parentId, String name, int fieldId)
    {
        return ids.getOrDefault(Place.of(parentId, name), fieldId) != fieldId;
    }

    // With neither ids nor a mapping, some of Iceberg's readers go by position and others by name, so both must lead to one field.
    private static NameMapping impliedMapping(IcebergSnapshot source, String location, DeltaStruct stored)
    {
        Schema schema = source.schema();
        for (int index = 0; index < stored.fields().size(); index++) {
            String name = stored.fields().get(index).name();
            if (!Objects.equals(schema.asStruct().field(index + 1), schema.asStruct().caseInsensitiveField(name))) {
                throw source.table().notForDelta(
                        """
                        file %s has no field ids, and its column %s is one field by its name and another by its position. \
                        Set the table property %s""".formatted(location, name, TableProperties.DEFAULT_NAME_MAPPING));
            }
        }
        return MappingUtil.create(schema);
    }

    private void addById(GroupType group, int parent)
    {
        group.getFields().forEach(field -> {
            int id = field.getId() == null ? UNMAPPED : field.getId().intValue();
            note(parent, field.getName(), id);
            if (field.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal) {
                precisions.put(id, decimal.getPrecision());
            }
            if (!field.isPrimitive()) {
                // The repeated group within a list or a map has no id
                addById(field.asGroupType(), id == UNMAPPED ? parent : id);
            }
        });
    }

    private void addByName(DeltaType stored, MappedFields mapped, int parent)
    {
        List<DeltaField> children = switch (stored) {
            case DeltaStruct struct -> struct.fields();
            case ArrayOf array -> List.of(DeltaField.of("element", array.element()));
            case MapOf map -> List.of(DeltaField.of("key", map.key()), DeltaField.of("value", map.value()));
            default -> List.of();
        };
        for (DeltaField child : children) {
            Optional<MappedField> field = mapped.fields().stream()
                    .filter(candidate -> candidate.id() != null && candidate.names().stream().anyMatch(child.name()::equalsIgnoreCase))
                    .findFirst();
            note(parent, child.name(), field.map(MappedField::id).orElse(UNMAPPED));
            if (field.isPresent() && child.type() instanceof Decimal decimal) {
                precisions.put(field.get().id(), decimal.precision());
            }
            field.ifPresent(found -> addByName(child.type(), requireNonNullElse(found.nestedMapping(), MappedFields.of()), found.id()));
        }
    }

    private void note(int parent, String name, int id)
    {
        names.put(id, name);
        ids.put(Place.of(parent, name), id);
    }
}
