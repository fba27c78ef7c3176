package io.deltaclone.operation.source.parquet;

import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;

import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * Puts statistics from a file's names and types into the table's, and leaves out what the table lacks or would misread.
 */
final class StatsProjection
{
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
            .build();

    private final DeltaStruct stored;
    private final DeltaStruct table;
    private final boolean same;

    /**
     * @param table without its partition columns
     */
    StatsProjection(DeltaStruct stored, DeltaStruct table)
    {
        this.stored = stored;
        this.table = table;
        this.same = stored.fields().stream().allMatch(field -> table.field(field.name()).filter(other -> other.name().equals(field.name()) && other.type().equals(field.type())).isPresent());
    }

    Slice apply(Slice stats)
    {
        if (same) {
            return stats;
        }
        try {
            ObjectNode json = (ObjectNode) JSON.readTree(stats.getBytes());
            json.set("minValues", project(json.path("minValues"), stored, table, true));
            json.set("maxValues", project(json.path("maxValues"), stored, table, true));
            json.set("nullCount", project(json.path("nullCount"), stored, table, false));
            return Slices.wrappedBuffer(JSON.writeValueAsBytes(json));
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static ObjectNode project(JsonNode values, DeltaStruct stored, DeltaStruct table, boolean bounds)
    {
        ObjectNode projected = JSON.createObjectNode();
        for (DeltaField from : stored.fields()) {
            JsonNode value = values.get(from.name());
            if (value != null) {
                table.field(from.name()).ifPresent(to -> {
                    if (from.type() instanceof DeltaStruct inner && to.type() instanceof DeltaStruct wanted) {
                        projected.set(to.name(), project(value, inner, wanted, bounds));
                    }
                    else if (!bounds || Widening.sharesBounds(from.type(), to.type())) {
                        projected.set(to.name(), value);
                    }
                });
            }
        }
        return projected;
    }
}
