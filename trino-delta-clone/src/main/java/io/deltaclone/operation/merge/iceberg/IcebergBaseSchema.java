package io.deltaclone.operation.merge.iceberg;

import io.airlift.json.JsonCodec;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.lineage.Lineage;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.types.TypeUtil;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

/**
 * The source's schema as an Iceberg clone last took it in.
 *
 * @param schema with the clone's field ids
 * @param cloneIds by their {@linkplain SourceFields#keys keys}, the ids that fields have been given since the clone got its rows
 */
public record IcebergBaseSchema(Schema schema, Map<String, Integer> cloneIds)
{
    private static final JsonCodec<Stored> JSON = JsonCodec.jsonCodec(Stored.class);

    public record Stored(String schema, Map<String, Integer> cloneIds) {}

    public static IcebergBaseSchema fromJson(StoragePath clone, String json)
    {
        try {
            Stored stored = JSON.fromJson(json);
            return new IcebergBaseSchema(SchemaParser.fromJson(stored.schema()), Map.copyOf(stored.cloneIds()));
        }
        catch (RuntimeException e) {
            throw Lineage.damaged(clone, e);
        }
    }

    public String toJson()
    {
        return new String(JSON.toJsonBytes(new Stored(SchemaParser.toJson(schema), new TreeMap<>(cloneIds))), UTF_8);
    }

    /**
     * The source's present schema in the same terms. A new field gets no id that the clone has used, since its files would then show
     * another field's values.
     */
    public IcebergBaseSchema followedBy(SourceFields source)
    {
        Schema theirs = source.schema();
        Map<Integer, Integer> ids = new HashMap<>();
        Map<String, Integer> given = new HashMap<>();
        Set<Integer> assigned = new HashSet<>(cloneIds.values());
        int lastId = Math.max(source.lastUsedId(), theirs.highestFieldId());
        // A new field may bear the name that the clone has given to an old one. The old one has the first claim on its id
        Comparator<Integer> oldFirst = Comparator.<Integer, Boolean>comparing(id -> !hasKeptItsName(source, id)).thenComparing(id -> id);
        for (int id : TypeUtil.indexById(theirs.asStruct()).keySet().stream().sorted(oldFirst).toList()) {
            String key = requireNonNull(source.keys().get(id));
            Integer cloned = source.clonedIds().get(id);
            if (cloneIds.containsKey(key)) {
                given.put(key, cloneIds.get(key));
            }
            else if (cloned == null || schema.findField(cloned) == null || !assigned.add(cloned)) {
                given.put(key, id > source.lastUsedId() ? id : ++lastId);
            }
            ids.put(id, requireNonNull(given.getOrDefault(key, cloned)));
        }
        Schema translated = new Schema(
                TypeUtil.assignIds(theirs.asStruct(), id -> requireNonNull(ids.get(id))).asStructType().fields(),
                theirs.identifierFieldIds().stream().map(ids::get).collect(toImmutableSet()));
        return new IcebergBaseSchema(translated, given);
    }

    private boolean hasKeptItsName(SourceFields source, int id)
    {
        Integer cloned = source.clonedIds().get(id);
        return cloned != null && source.schema().findColumnName(id).equals(schema.findColumnName(cloned));
    }
}
