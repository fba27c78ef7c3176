package io.deltaclone.format.iceberg;

import com.fasterxml.jackson.core.JsonGenerator;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.deltaclone.format.delta.json.ActionParser;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.value.StatValues;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_MILLISECOND;
import static java.lang.Math.floorDiv;
import static java.lang.Math.multiplyExact;

/**
 * A manifest entry's metrics as Delta's statistics. Readers skip files by them, so whatever is doubtful is left out.
 */
public record DeltaStatistics(Schema schema, TableDefinition table)
{
    /**
     * @param unmeasured the ids of columns whose values are not the data file's own
     */
    public Slice of(DataFile file, boolean hasDeletedRows, Set<Integer> unmeasured)
    {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JsonGenerator json = ActionParser.JSON.getFactory().createGenerator(bytes)) {
            json.writeStartObject();
            json.writeNumberField("numRecords", file.recordCount());
            List<DeltaField> fields = table.dataFields().stream()
                    .filter(field -> !unmeasured.contains(field.mappingId().orElseThrow()))
                    .toList();
            writeStruct(json, "minValues", fields, field -> writeBound(json, file, field, false));
            writeStruct(json, "maxValues", fields, field -> writeBound(json, file, field, true));
            writeStruct(json, "nullCount", fields, field -> writeNullCount(json, file, field));
            if (hasDeletedRows) {
                json.writeBooleanField("tightBounds", false);
            }
            json.writeEndObject();
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Slices.wrappedBuffer(bytes.toByteArray());
    }

    private void writeStruct(JsonGenerator json, String name, List<DeltaField> fields, LeafWriter leaves)
            throws IOException
    {
        json.writeObjectFieldStart(name);
        for (DeltaField field : fields) {
            if (field.type() instanceof DeltaStruct struct) {
                writeStruct(json, field.physicalName(table.mapping()), struct.fields(), leaves);
            }
            else if (field.type() != Primitive.VARIANT && (field.type() instanceof Primitive || field.type() instanceof Decimal)) {
                leaves.write(field);
            }
        }
        json.writeEndObject();
    }

    private void writeNullCount(JsonGenerator json, DataFile file, DeltaField field)
            throws IOException
    {
        Optional<Long> nulls = metric(file.nullValueCounts(), field);
        // Some writers don't count the rows in which an enclosing struct is null
        if (nulls.isPresent() && nulls.get() >= 0 && metric(file.valueCounts(), field).equals(Optional.of(file.recordCount()))) {
            json.writeNumberField(field.physicalName(table.mapping()), nulls.get());
        }
    }

    private void writeBound(JsonGenerator json, DataFile file, DeltaField field, boolean upper)
            throws IOException
    {
        boolean floating = field.type() == Primitive.FLOAT || field.type() == Primitive.DOUBLE;
        // Iceberg's bounds leave NaN out, and Delta's don't
        if (field.type() == Primitive.BOOLEAN
                || field.type() == Primitive.BINARY
                || (floating && !metric(file.nanValueCounts(), field).equals(Optional.of(0L)))) {
            return;
        }
        // A float's shortest text would be another number once the column is promoted
        DeltaType written = floating ? Primitive.DOUBLE : field.type();
        Optional<Object> bound = metric(upper ? file.upperBounds() : file.lowerBounds(), field)
                .flatMap(bytes -> decode(field, bytes, upper))
                .flatMap(value -> DeltaValues.toNative(written, value))
                .filter(value -> !(value instanceof Double number) || Double.isFinite(number));
        if (bound.isPresent()) {
            json.writeFieldName(field.physicalName(table.mapping()));
            StatValues.write(json, written, bound.get());
        }
    }

    // A truncated text bound is still a bound: Iceberg rounds the upper one up.
    private Optional<Object> decode(DeltaField field, ByteBuffer bytes, boolean upper)
    {
        Type type = schema.findType(field.mappingId().orElseThrow());
        try {
            Object value = Conversions.fromByteBuffer(type, bytes);
            if (type.typeId() != Type.TypeID.TIMESTAMP) {
                return Optional.of(value);
            }
            long millis = upper ? Math.ceilDiv((long) value, MICROSECONDS_PER_MILLISECOND) : floorDiv((long) value, MICROSECONDS_PER_MILLISECOND);
            return Optional.<Object>of(multiplyExact(millis, MICROSECONDS_PER_MILLISECOND)).filter(_ -> bytes.remaining() == Long.BYTES);
        }
        catch (RuntimeException _) {
            // Such as text that was cut within a character
            return Optional.empty();
        }
    }

    private static <T> Optional<T> metric(@Nullable Map<Integer, T> byFieldId, DeltaField field)
    {
        return Optional.ofNullable(byFieldId).map(metrics -> metrics.get(field.mappingId().orElseThrow()));
    }

    private interface LeafWriter
    {
        void write(DeltaField field)
                throws IOException;
    }
}
