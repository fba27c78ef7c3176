package io.deltaclone.table.value;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.airlift.slice.Slice;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType.Decimal;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

import static io.airlift.slice.Slices.utf8Slice;

/**
 * Takes {@link WriterFaults} out of a file's statistics before they reach another table's log, whose readers take them at their word.
 * Statistics without such a fault pass unchanged, byte for byte.
 */
public final class SafeStatistics
{
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    private final List<Bound> bounds;
    private final List<String> miscounted;

    /**
     * @param direction away from the values: -1 for a minimum, 1 for a maximum
     */
    private record Bound(JsonPointer parent, String name, Decimal type, int direction) {}

    private SafeStatistics(List<Bound> bounds, List<String> miscounted)
    {
        this.bounds = bounds;
        this.miscounted = miscounted;
    }

    /**
     * Empty if no column is open to a fault, so that most tables' statistics are never parsed.
     */
    public static Optional<SafeStatistics> of(DeltaStruct columns, ColumnMapping mapping)
    {
        List<Bound> bounds = new ArrayList<>();
        findBounds(columns, mapping, JsonPointer.compile("/minValues"), -1, bounds);
        findBounds(columns, mapping, JsonPointer.compile("/maxValues"), 1, bounds);
        List<String> miscounted = columns.fields().stream()
                .map(field -> field.physicalName(mapping))
                .filter(name -> WriterFaults.mayMiscountNulls(columns, name))
                .toList();
        return bounds.isEmpty() && miscounted.isEmpty() ? Optional.empty() : Optional.of(new SafeStatistics(bounds, miscounted));
    }

    private static void findBounds(DeltaStruct struct, ColumnMapping mapping, JsonPointer parent, int direction, List<Bound> bounds)
    {
        for (DeltaField field : struct.fields()) {
            if (field.type() instanceof DeltaStruct inner) {
                findBounds(inner, mapping, parent.appendProperty(field.physicalName(mapping)), direction, bounds);
            }
            else if (field.type() instanceof Decimal decimal && decimal.precision() > WriterFaults.DIGITS_KEPT_BY_A_DOUBLE) {
                bounds.add(new Bound(parent, field.physicalName(mapping), decimal, direction));
            }
        }
    }

    public Slice apply(Slice stats)
    {
        try {
            if (!mayHoldFault(stats) || !(JSON.readTree(stats.getInput()) instanceof ObjectNode tree)) {
                return stats;
            }
            boolean loosened = false;
            for (Bound bound : bounds) {
                loosened |= tree.at(bound.parent()) instanceof ObjectNode parent && loosen(parent, bound);
            }
            if (loosened) {
                tree.put("tightBounds", false);
            }
            boolean uncounted = tree.path("nullCount") instanceof ObjectNode counts && miscounted.stream().anyMatch(counts::has);
            if (uncounted) {
                tree.withObjectProperty("nullCount").remove(miscounted);
            }
            return loosened || uncounted ? utf8Slice(JSON.writeValueAsString(tree)) : stats;
        }
        catch (IOException | ArithmeticException | NumberFormatException _) {
            // No reader skips by statistics that it can't parse
            return stats;
        }
    }

    // Wide decimal columns are common and faults in them rare, so the tokens are looked through before any tree is built.
    private boolean mayHoldFault(Slice stats)
            throws IOException
    {
        if (!miscounted.isEmpty()) {
            return true;
        }
        try (JsonParser json = JSON.getFactory().createParser(stats.byteArray(), stats.byteArrayOffset(), stats.length())) {
            for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
                for (int index = 0; token.isNumeric() && index < bounds.size(); index++) {
                    Bound bound = bounds.get(index);
                    if (bound.name().equals(json.currentName()) && isFaulty(bound.type(), json.getDecimalValue())) {
                        return true;
                    }
                }
            }
            return false;
        }
    }

    private static boolean isFaulty(Decimal type, BigDecimal bound)
    {
        return WriterFaults.mayBeClamped(bound) || WriterFaults.mayBeRounded(type, bound);
    }

    private static boolean loosen(ObjectNode parent, Bound bound)
    {
        JsonNode logged = parent.path(bound.name());
        if (!logged.isNumber() || !isFaulty(bound.type(), logged.decimalValue())) {
            return false;
        }
        BigDecimal value = logged.decimalValue();
        BigDecimal wider = value.add(WriterFaults.roundingError(value).multiply(BigDecimal.valueOf(bound.direction())));
        if (WriterFaults.mayBeClamped(value) || wider.precision() - wider.scale() > bound.type().precision() - bound.type().scale()) {
            parent.remove(bound.name());
        }
        else {
            // The true bound has the column's scale, so nothing is lost by rounding inwards
            RoundingMode inwards = bound.direction() > 0 ? RoundingMode.FLOOR : RoundingMode.CEILING;
            parent.put(bound.name(), wider.setScale(bound.type().scale(), inwards));
        }
        return true;
    }
}
