package io.deltaclone.format.delta.statistics;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableMap;
import com.google.common.math.LongMath;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;

import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.Set;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * What the log can't tell of a table's columns: how many different values they have, and how large these are. The stored form is that of
 * Trino's own Delta connector.
 *
 * @param countedUpTo files with a later modification time have not been counted
 * @param rows how many were counted. Trino's own connector ignores this field, and leaves it out when it writes
 * @param columns by physical name
 * @param chosenColumns the logical names to which an ANALYZE has limited them
 */
public record ExtendedStatistics(
        Instant countedUpTo,
        OptionalLong rows,
        Map<String, ColumnSketch> columns,
        Optional<Set<String>> chosenColumns)
{
    private static final JsonMapper JSON = new JsonMapper();
    private static final int MODEL_VERSION = 4;

    /**
     * These statistics, with those of further rows counted in. Only the columns that the further ones have remain.
     */
    public ExtendedStatistics plus(ExtendedStatistics more)
    {
        return new ExtendedStatistics(
                Comparators.max(countedUpTo, more.countedUpTo),
                sum(rows, more.rows),
                more.columns.entrySet().stream().collect(toImmutableMap(Map.Entry::getKey, added ->
                        Optional.ofNullable(columns.get(added.getKey())).map(added.getValue()::plus).orElse(added.getValue()))),
                more.chosenColumns);
    }

    public ExtendedStatistics withRows(long counted)
    {
        return new ExtendedStatistics(countedUpTo, OptionalLong.of(counted), columns, chosenColumns);
    }

    /**
     * The size of a column's values in a scan of so many rows. Without a count of rows to go by, it is the size of all.
     */
    public OptionalDouble bytes(ColumnSketch column, double scannedRows)
    {
        double share = rows.orElse(0) > 0 ? scannedRows / rows.orElseThrow() : 1;
        return column.bytes().stream().mapToDouble(bytes -> bytes * share).findAny();
    }

    static OptionalLong sum(OptionalLong first, OptionalLong second)
    {
        return first.isPresent() && second.isPresent()
                ? OptionalLong.of(LongMath.saturatedAdd(first.getAsLong(), second.getAsLong()))
                : OptionalLong.empty();
    }

    static ExtendedStatistics fromJson(byte[] text)
            throws IOException
    {
        JsonNode json = JSON.readTree(text);
        checkArgument(json.path("modelVersion").asInt() == MODEL_VERSION, "Its modelVersion is not %s", MODEL_VERSION);
        ImmutableMap.Builder<String, ColumnSketch> columns = ImmutableMap.builder();
        for (Map.Entry<String, JsonNode> column : json.required("columnStatistics").properties()) {
            Slice values = Slices.wrappedBuffer(column.getValue().required("ndvSummary").binaryValue());
            columns.put(column.getKey(), ColumnSketch.of(Optional.of(values), count(column.getValue().path("totalSizeInBytes"))));
        }
        return new ExtendedStatistics(
                Instant.parse(json.required("alreadyAnalyzedModifiedTimeMax").asText()),
                count(json.path("countedRows")),
                columns.buildOrThrow(),
                Optional.of(json.path("analyzedColumns"))
                        .filter(JsonNode::isArray)
                        .map(names -> names.valueStream().map(JsonNode::asText).collect(toImmutableSet())));
    }

    byte[] toJson()
            throws IOException
    {
        ObjectNode json = JSON.createObjectNode()
                .put("modelVersion", MODEL_VERSION)
                .put("alreadyAnalyzedModifiedTimeMax", countedUpTo.toString());
        rows.ifPresent(counted -> json.put("countedRows", counted));
        ObjectNode sketches = json.putObject("columnStatistics");
        columns.forEach((name, column) -> {
            ObjectNode sketch = sketches.putObject(name).put("ndvSummary", column.values().getBytes());
            column.bytes().ifPresent(bytes -> sketch.put("totalSizeInBytes", bytes));
        });
        chosenColumns.ifPresent(names -> names.forEach(json.putArray("analyzedColumns")::add));
        return JSON.writeValueAsBytes(json);
    }

    private static OptionalLong count(JsonNode number)
    {
        return number.canConvertToLong() && number.asLong() >= 0 ? OptionalLong.of(number.asLong()) : OptionalLong.empty();
    }
}
