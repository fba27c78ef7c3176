package io.deltaclone.operation.merge.iceberg;

import com.google.common.collect.Maps;
import io.airlift.json.JsonCodec;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.lineage.Lineage;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.types.TypeUtil;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

/**
 * The source's schema as an Iceberg clone last took it in.
 *
 * @param schema with the clone's field ids
 * @param cloneIds by the source's id, for the fields that have another in the clone
 */
public record IcebergBaseSchema(Schema schema, Map<Integer, Integer> cloneIds)
{
    private static final JsonCodec<Stored> JSON = JsonCodec.jsonCodec(Stored.class);

    public record Stored(String schema, Map<Integer, Integer> cloneIds) {}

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
    public IcebergBaseSchema followedBy(Schema source, int lastIdInClone)
    {
        Set<Integer> inBase = TypeUtil.indexById(schema.asStruct()).keySet();
        Map<Integer, Integer> ids = new HashMap<>();
        int lastId = Math.max(lastIdInClone, source.highestFieldId());
        for (int id : new TreeSet<>(TypeUtil.indexById(source.asStruct()).keySet())) {
            boolean isFree = id > lastIdInClone || (inBase.contains(id) && !cloneIds.containsValue(id));
            ids.put(id, cloneIds.containsKey(id) ? cloneIds.get(id) : isFree ? id : ++lastId);
        }
        Schema translated = new Schema(
                TypeUtil.assignIds(source.asStruct(), id -> requireNonNull(ids.get(id))).asStructType().fields(),
                source.identifierFieldIds().stream().map(ids::get).collect(toImmutableSet()));
        return new IcebergBaseSchema(translated, Map.copyOf(Maps.filterEntries(ids, entry -> !entry.getKey().equals(entry.getValue()))));
    }
}
