package io.deltaclone.operation.merge.iceberg;

import com.google.common.collect.Maps;
import io.deltaclone.protect.entry.Keys;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.MappedFields;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.TypeUtil;
import org.jspecify.annotations.Nullable;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A source's schema in Iceberg's types, and what tells its fields again from one refresh to the next.
 *
 * @param keys by the ids in the schema, what each field is known by for life
 * @param clonedIds by the same, the id that a field has in the clone, if it was there when the clone got its rows
 * @param lastUsedId the highest id that the clone's files may hold
 */
public record SourceFields(Schema schema, Map<Integer, String> keys, Map<Integer, Integer> clonedIds, int lastUsedId)
{
    // A Delta table's files may hold ids that neither its schema nor the clone's knows
    private static final int IDS_LEFT_TO_DELTA = 2_000_000;

    public static SourceFields ofIceberg(Schema source, TableMetadata clone)
    {
        Set<Integer> ids = TypeUtil.indexById(source.asStruct()).keySet();
        return new SourceFields(source, Maps.toMap(ids, String::valueOf), Maps.toMap(ids, id -> id), clone.lastColumnId());
    }

    /**
     * A Delta table's fields are known by their paths in data files, which the name mappings give.
     *
     * @param source the table as a new clone would define it
     */
    public static SourceFields ofDelta(TableMetadata source, TableMetadata clone)
    {
        Map<List<String>, Integer> cloned = paths(clone);
        Map<Integer, String> keys = new HashMap<>();
        Map<Integer, Integer> clonedIds = new HashMap<>();
        paths(source).forEach((path, id) -> {
            keys.put(id, Keys.of(path.toArray(String[]::new)));
            Optional.ofNullable(cloned.get(path)).ifPresent(found -> clonedIds.put(id, found));
        });
        return new SourceFields(source.schema(), keys, clonedIds, Math.max(clone.lastColumnId(), IDS_LEFT_TO_DELTA));
    }

    private static Map<List<String>, Integer> paths(TableMetadata table)
    {
        Map<List<String>, Integer> ids = new HashMap<>();
        Optional.ofNullable(table.properties().get(TableProperties.DEFAULT_NAME_MAPPING))
                .ifPresent(json -> collect(NameMappingParser.fromJson(json).asMappedFields(), List.of(), ids));
        return ids;
    }

    // A field that the clone has renamed has both names.
    private static void collect(@Nullable MappedFields fields, List<String> parent, Map<List<String>, Integer> ids)
    {
        for (MappedField field : fields == null ? List.<MappedField>of() : fields.fields()) {
            for (String name : field.names()) {
                List<String> path = Stream.concat(parent.stream(), Stream.of(name)).toList();
                ids.put(path, field.id());
                collect(field.nestedMapping(), path, ids);
            }
        }
    }
}
