package io.deltaclone.trino.types;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.airlift.slice.Slice;
import io.deltaclone.error.Failures;
import io.trino.spi.TrinoException;
import io.trino.spi.variant.Variant;

import java.io.IOException;
import java.math.BigDecimal;
import java.time.ZoneOffset;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.airlift.slice.Slices.utf8Slice;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_WRITE_VALUE;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

/**
 * Variants as JSON text, and back.
 */
final class VariantJson
{
    private static final int MAX_DECIMAL_DIGITS = 38;
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    private VariantJson() {}

    static Slice show(Variant variant)
    {
        try {
            // The printer that Trino's own connector uses, so that dates and times are spelled alike
            return utf8Slice(new io.trino.parquet.spark.Variant(variant.data().getBytes(), variant.metadata().toSlice().getBytes())
                    .toJson(ZoneOffset.UTC));
        }
        catch (RuntimeException e) {
            throw new TrinoException(NOT_SUPPORTED, "A variant can't be shown as json: %s. Read it with delta.clone.type-mapping=EXACT"
                    .formatted(Failures.rootReason(e)), e);
        }
    }

    static Variant store(Slice json)
    {
        try {
            return store(JSON.readTree(json.getInput()));
        }
        catch (IOException | IllegalArgumentException e) {
            throw new TrinoException(DELTA_CLONE_BAD_WRITE_VALUE, "A json value can't be stored as a variant: %s. Store it as varchar"
                    .formatted(Failures.rootReason(e)), e);
        }
    }

    private static Variant store(JsonNode json)
    {
        return switch (json.getNodeType()) {
            case OBJECT -> Variant.ofObject(json.propertyStream()
                    .collect(toImmutableMap(field -> utf8Slice(field.getKey()), field -> store(field.getValue()))));
            case ARRAY -> Variant.ofArray(json.valueStream().map(VariantJson::store).toList());
            case NUMBER -> json.isIntegralNumber() && json.canConvertToLong()
                    ? Variant.ofLong(json.longValue())
                    : store(json.decimalValue());
            case STRING -> Variant.ofString(json.textValue());
            case BOOLEAN -> Variant.ofBoolean(json.booleanValue());
            default -> Variant.NULL_VALUE;
        };
    }

    private static Variant store(BigDecimal number)
    {
        if (number.scale() >= 0 && Math.max(number.precision(), number.scale()) <= MAX_DECIMAL_DIGITS) {
            return Variant.ofDecimal(number);
        }
        checkArgument(Double.isFinite(number.doubleValue()), "a number is too large");
        return Variant.ofDouble(number.doubleValue());
    }
}
