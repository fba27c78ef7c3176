package io.deltaclone.format.iceberg;

import io.deltaclone.format.iceberg.FileColumns.Place;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.ColumnMapping;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

import static java.util.Objects.requireNonNull;

/**
 * The names by which a Delta clone's readers look for an Iceberg table's fields. Ids are not enough: Trino's Delta connector finds
 * nested fields by name, and Spark pushes a filter down to whichever stored column has the name. So a field takes the name that most
 * of the data has, and keeps it for the clone's life.
 */
public final class PhysicalNames
{
    // Earlier releases gave every field such a name, which no file has. Their clones go on being read by id alone
    private static final String BY_ID_ALONE = "col-iceberg-";

    private record Field(int parentId, int id, String name, Type type) {}

    private final List<Field> fields;
    private final Map<Integer, String> names;
    private final ColumnMapping mapping;

    private PhysicalNames(List<Field> fields, Map<Integer, String> names, ColumnMapping mapping)
    {
        this.fields = fields;
        this.names = names;
        this.mapping = mapping;
    }

    /**
     * @param bytes how much data is stored in each way
     * @param earlier the clone that is being refreshed
     */
    public static PhysicalNames choose(IcebergSnapshot source, Map<FileColumns, Long> bytes, Optional<TableDefinition> earlier)
    {
        List<Field> fields = structFields(source.schema().asStruct(), FileColumns.ROOT).toList();
        Map<Integer, String> names = new HashMap<>();
        Set<Place> taken = new HashSet<>();
        earlier.ifPresent(clone -> {
            clone.schema().allFields().forEach(field -> names.put(field.mappingId().orElseThrow(), field.physicalName(clone.mapping())));
            source.table().metadata().schemas().stream()
                    .flatMap(schema -> structFields(schema.asStruct(), FileColumns.ROOT))
                    .filter(field -> names.containsKey(field.id()))
                    .forEach(field -> taken.add(Place.of(field.parentId(), requireNonNull(names.get(field.id())))));
        });
        for (Field field : fields) {
            names.computeIfAbsent(field.id(), id -> storedNames(field, bytes)
                    .filter(name -> bytes.keySet().stream().noneMatch(file -> file.hasOther(field.parentId(), name, id)))
                    .filter(name -> !taken.contains(Place.of(field.parentId(), name)))
                    .findFirst()
                    .orElse("col-field-" + id));
            taken.add(Place.of(field.parentId(), requireNonNull(names.get(field.id()))));
        }
        // Spark reads a file without ids only by name, and a table with a name mapping may get such files later
        PhysicalNames byName = new PhysicalNames(fields, names, ColumnMapping.NAME);
        boolean needsNames = bytes.keySet().stream().anyMatch(file -> !file.hasIds())
                || (FileColumns.nameMapping(source.table()).isPresent() && bytes.keySet().stream().allMatch(byName::reads));
        ColumnMapping mapping = earlier.map(TableDefinition::mapping).orElse(needsNames ? ColumnMapping.NAME : ColumnMapping.ID);
        return new PhysicalNames(fields, names, mapping);
    }

    /**
     * Whether the clone's files have been checked against its names, as those of earlier releases were not.
     */
    public static boolean followFiles(TableDefinition clone)
    {
        return clone.schema().allFields().noneMatch(field -> field.physicalName(clone.mapping()).startsWith(BY_ID_ALONE));
    }

    public ColumnMapping mapping()
    {
        return mapping;
    }

    public String of(int fieldId)
    {
        return requireNonNull(names.get(fieldId));
    }

    /**
     * Whether every reader finds each field that such a file holds, and nothing in place of one that it lacks.
     */
    public boolean reads(FileColumns file)
    {
        return (file.hasIds() || mapping == ColumnMapping.NAME) && fields.stream().allMatch(field -> reads(file, field));
    }

    /**
     * Whether such a file has a column that only its id leads to.
     */
    public boolean needsIds(FileColumns file)
    {
        return fields.stream().anyMatch(field -> isRenamed(field, file) && !isByIdAlone(field));
    }

    private boolean reads(FileColumns file, Field field)
    {
        if (file.hasOther(field.parentId(), of(field.id()), field.id())) {
            return false;
        }
        if (isRenamed(field, file)) {
            return mapping == ColumnMapping.ID && (field.parentId() == FileColumns.ROOT || isByIdAlone(field));
        }
        // Spark fails or misses rows when it pushes a filter down to a decimal that is too short for the filter's constant
        return !(field.type() instanceof Types.DecimalType decimal)
                || file.precisions().getOrDefault(field.id(), decimal.precision()) >= decimal.precision();
    }

    private boolean isRenamed(Field field, FileColumns file)
    {
        return file.holds(field.id()) && !of(field.id()).equalsIgnoreCase(file.names().get(field.id()));
    }

    private boolean isByIdAlone(Field field)
    {
        return of(field.id()).startsWith(BY_ID_ALONE);
    }

    // Most data first. A field that no file has yet gets the name that Iceberg's writers will give it.
    private static Stream<String> storedNames(Field field, Map<FileColumns, Long> bytes)
    {
        Map<String, Long> byName = new TreeMap<>();
        bytes.forEach((file, size) -> Optional.ofNullable(file.names().get(field.id()))
                .ifPresent(name -> byName.merge(name, size, Long::sum)));
        return byName.isEmpty()
                ? Stream.of(AvroSchemaUtil.makeCompatibleName(field.name()))
                : byName.entrySet().stream().sorted(Map.Entry.<String, Long>comparingByValue().reversed()).map(Map.Entry::getKey);
    }

    private static Stream<Field> structFields(Type type, int parentId)
    {
        List<NestedField> children = type.isNestedType() ? type.asNestedType().fields() : List.of();
        return children.stream().flatMap(child -> Stream.concat(
                type.isStructType() ? Stream.of(new Field(parentId, child.fieldId(), child.name(), child.type())) : Stream.empty(),
                structFields(child.type(), child.fieldId())));
    }
}
