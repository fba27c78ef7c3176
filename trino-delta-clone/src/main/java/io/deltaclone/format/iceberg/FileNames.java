package io.deltaclone.format.iceberg;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.MappedFields;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.jspecify.annotations.Nullable;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Locale.ENGLISH;
import static java.util.stream.Collectors.groupingBy;

/**
 * A name mapping with one name for each field: the field ids by their paths in data files.
 */
public record FileNames(Map<List<String>, Integer> ids)
{
    static final FileNames NONE = new FileNames(Map.of());

    public FileNames
    {
        ids = ImmutableMap.copyOf(ids);
    }

    static FileNames of(TableMetadata table)
    {
        Map<List<String>, Integer> ids = new LinkedHashMap<>();
        Optional.ofNullable(table.properties().get(TableProperties.DEFAULT_NAME_MAPPING))
                .ifPresent(json -> collect(NameMappingParser.fromJson(json).asMappedFields(), List.of(), ids));
        return new FileNames(ids);
    }

    private static void collect(@Nullable MappedFields fields, List<String> parent, Map<List<String>, Integer> ids)
    {
        for (MappedField field : fields == null ? List.<MappedField>of() : fields.fields()) {
            List<String> path = ImmutableList.<String>builder().addAll(parent).addAll(field.names()).build();
            ids.put(path, field.id());
            collect(field.nestedMapping(), path, ids);
        }
    }

    int highestId()
    {
        return ids.values().stream().mapToInt(Integer::intValue).max().orElse(0);
    }

    /**
     * With the fields that only earlier snapshots have, since a table has one mapping for all. Empty if the two contradict each other.
     */
    Optional<FileNames> following(FileNames earlier)
    {
        Map<List<String>, Integer> all = new LinkedHashMap<>(earlier.ids);
        all.putAll(ids);
        boolean agree = all.entrySet().containsAll(earlier.ids.entrySet())
                && Set.copyOf(all.values()).size() == all.size()
                && all.keySet().stream().map(FileNames::asLookedUp).distinct().count() == all.size();
        return Optional.of(new FileNames(all)).filter(_ -> agree);
    }

    /**
     * @throws IllegalArgumentException if readers would take two of the paths for one
     */
    void checkUnambiguous()
    {
        Set<String> seen = new HashSet<>();
        ids.keySet().stream().map(FileNames::asLookedUp).forEach(name -> checkArgument(seen.add(name), "two fields are called %s", name));
    }

    // Iceberg joins a path with dots, and Trino ignores its letter case.
    private static String asLookedUp(List<String> path)
    {
        return String.join(".", path).toLowerCase(ENGLISH);
    }

    String toJson()
    {
        Map<List<String>, List<List<String>>> children = ids.keySet().stream()
                .collect(groupingBy(path -> path.subList(0, path.size() - 1)));
        return NameMappingParser.toJson(NameMapping.of(fieldsOf(List.of(), children)));
    }

    private MappedFields fieldsOf(List<String> parent, Map<List<String>, List<List<String>>> children)
    {
        return MappedFields.of(children.getOrDefault(parent, List.of()).stream()
                .map(path -> children.containsKey(path)
                        ? MappedField.of(ids.get(path), path.getLast(), fieldsOf(path, children))
                        : MappedField.of(ids.get(path), path.getLast()))
                .toList());
    }
}
