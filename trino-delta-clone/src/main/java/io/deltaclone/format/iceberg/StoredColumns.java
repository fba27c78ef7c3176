package io.deltaclone.format.iceberg;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.deltaclone.format.parquet.ParquetFile;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.MapOf;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.MappedFields;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.schema.GroupType;
import org.jspecify.annotations.Nullable;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNullElse;

/**
 * Gathers from the footers under which names the data files hold each field. Files that were migrated into a table have no field ids,
 * and Delta finds columns either by id or by one name, so such a table converts only if the names agree. Thread-safe.
 */
public final class StoredColumns
{
    private static final int ROOT = -1;
    private static final int UNMAPPED = -2;

    private final IcebergSnapshot source;
    private final Optional<NameMapping> nameMapping;
    private final SetMultimap<Integer, String> namesById = HashMultimap.create();
    private final SetMultimap<Place, Integer> idsByPlace = HashMultimap.create();
    private @Nullable String fileWithoutIds;

    public StoredColumns(IcebergSnapshot source)
    {
        this.source = source;
        this.nameMapping = Optional.ofNullable(source.table().metadata().properties().get(TableProperties.DEFAULT_NAME_MAPPING))
                .map(json -> IcebergFailures.guard(source.table().metadata().metadataFileLocation(), () -> NameMappingParser.fromJson(json)));
    }

    /**
     * Only a table with a name mapping may have files without ids.
     */
    public boolean needsEveryFooter()
    {
        return nameMapping.isPresent();
    }

    /**
     * @return the ids of the fields that the file holds
     */
    public synchronized Set<Integer> add(String location, ParquetFile file)
    {
        Set<Integer> ids = new HashSet<>();
        if (file.schema().getFields().stream().anyMatch(field -> field.getId() != null)) {
            addById(file.schema(), ROOT, ids);
        }
        else {
            fileWithoutIds = location;
            nameMapping.ifPresent(mapping -> addByName(file.storedSchema(), mapping.asMappedFields(), ROOT, ids));
        }
        return ids;
    }

    /**
     * Each field's one name in the files; empty if Delta is to go by id.
     */
    public synchronized Optional<Map<Integer, String>> physicalNames()
    {
        if (nameMapping.isEmpty()) {
            return Optional.empty();
        }
        Map<Integer, String> names = new HashMap<>();
        Set<Integer> ambiguous = new TreeSet<>();
        chooseNames(source.schema().asStruct(), ROOT, names, ambiguous);
        if (ambiguous.isEmpty()) {
            return Optional.of(names);
        }
        if (fileWithoutIds != null) {
            throw source.table().notForDelta("file %s has no field ids, and the files don't agree on the name of column %s. Rewrite them with ALTER TABLE EXECUTE optimize"
                    .formatted(fileWithoutIds, source.schema().findColumnName(ambiguous.iterator().next())));
        }
        return Optional.empty();
    }

    private void chooseNames(Type type, int parent, Map<Integer, String> names, Set<Integer> ambiguous)
    {
        for (NestedField field : type.isNestedType() ? type.asNestedType().fields() : List.<NestedField>of()) {
            int id = field.fieldId();
            if (type.isStructType()) {
                Set<String> stored = namesById.get(id);
                String name = stored.stream().min(Comparator.naturalOrder()).orElse(field.name());
                boolean shared = idsByPlace.get(Place.of(parent, name)).stream().anyMatch(other -> other != id);
                if (!stored.isEmpty() && (shared || !stored.stream().allMatch(name::equalsIgnoreCase))) {
                    ambiguous.add(id);
                }
                names.put(id, shared ? DeltaSchema.nameForId(id) : name);
            }
            chooseNames(field.type(), id, names, ambiguous);
        }
    }

    private void addById(GroupType group, int parent, Set<Integer> ids)
    {
        group.getFields().forEach(field -> {
            int id = field.getId() == null ? UNMAPPED : field.getId().intValue();
            note(parent, field.getName(), id, ids);
            if (!field.isPrimitive()) {
                // The repeated group within a list or a map has no id
                addById(field.asGroupType(), id == UNMAPPED ? parent : id, ids);
            }
        });
    }

    private void addByName(DeltaType stored, MappedFields mapped, int parent, Set<Integer> ids)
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
            note(parent, child.name(), field.map(MappedField::id).orElse(UNMAPPED), ids);
            field.ifPresent(found -> addByName(child.type(), requireNonNullElse(found.nestedMapping(), MappedFields.of()), found.id(), ids));
        }
    }

    private void note(int parent, String name, int id, Set<Integer> ids)
    {
        ids.add(id);
        namesById.put(id, name);
        idsByPlace.put(Place.of(parent, name), id);
    }

    private record Place(int parentId, String name)
    {
        static Place of(int parentId, String name)
        {
            return new Place(parentId, name.toLowerCase(ENGLISH));
        }
    }
}
