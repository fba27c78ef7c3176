package io.deltaclone.operation.clone.iceberg;

import io.airlift.slice.Slice;
import io.deltaclone.format.iceberg.IcebergDefinition;
import io.deltaclone.format.iceberg.IcebergValues;
import io.deltaclone.scan.skipping.Bounds;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.scan.skipping.FileStatistics;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.Primitive;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.UnicodeUtil;
import org.jspecify.annotations.Nullable;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.airlift.slice.Slices.utf8Slice;

/**
 * Turns a file's statistics into Iceberg's metrics. Iceberg takes a bound at its word, so each is first moved outwards as far as its
 * writer may have cut it. Thread-safe.
 */
final class DeltaMetrics
{
    private final List<Leaf> leaves;
    private final FileStatistics.Parser parser;

    private record Leaf(DeltaField field, Integer id, Type type) {}

    DeltaMetrics(TableDefinition source, DeltaStruct numbered, IcebergDefinition definition)
    {
        List<Column> columns = leavesOf(numbered).toList();
        this.parser = new FileStatistics.Parser(columns, source);
        this.leaves = columns.stream().map(Column::leaf).map(field -> {
            int id = field.mappingId().orElseThrow();
            return new Leaf(field, id, definition.metadata().schema().findType(id));
        }).toList();
    }

    /**
     * The columns and the fields within their structs, but not the structs themselves.
     */
    static Stream<Column> leavesOf(DeltaStruct columns)
    {
        return columns.fields().stream().map(Column::of).flatMap(DeltaMetrics::leavesOf);
    }

    private static Stream<Column> leavesOf(Column column)
    {
        return column.leaf().type() instanceof DeltaStruct struct
                ? IntStream.range(0, struct.fields().size()).mapToObj(column::child).flatMap(DeltaMetrics::leavesOf)
                : Stream.of(column);
    }

    Metrics of(ListedFile file)
    {
        FileStatistics logged = parser.parse(Optional.of(file.stats()));
        Long rows = file.rows();
        Map<Integer, Long> values = new HashMap<>();
        Map<Integer, Long> nulls = new HashMap<>();
        Map<Integer, ByteBuffer> lower = new HashMap<>();
        Map<Integer, ByteBuffer> upper = new HashMap<>();
        for (int index = 0; index < leaves.size(); index++) {
            Leaf leaf = leaves.get(index);
            if (!leaf.type().isPrimitiveType()) {
                continue;
            }
            OptionalLong nullCount = logged.nulls(index);
            if (nullCount.isPresent() && nullCount.getAsLong() <= rows && logged.rows().orElse(-1) == rows) {
                values.put(leaf.id(), rows);
                nulls.put(leaf.id(), nullCount.getAsLong());
            }
            put(lower, leaf, logged.minimum(index), -1);
            // Some writers leave NaN out. Without a count of those, Iceberg would skip them, or delete them with a file that seems to match
            if (leaf.field().type() != Primitive.FLOAT && leaf.field().type() != Primitive.DOUBLE) {
                put(upper, leaf, logged.maximum(index), 1);
            }
        }
        return new Metrics(rows, null, values, nulls, null, lower, upper);
    }

    private static void put(Map<Integer, ByteBuffer> bounds, Leaf leaf, @Nullable Object logged, int direction)
    {
        ByteBuffer bound = logged == null
                ? null
                : encode(leaf, direction < 0 ? Bounds.below(leaf.field(), logged) : Bounds.above(leaf.field(), logged), direction);
        if (bound != null) {
            bounds.put(leaf.id(), bound);
        }
    }

    private static @Nullable ByteBuffer encode(Leaf leaf, Object bound, int direction)
    {
        if (bound instanceof Slice text) {
            return direction < 0 ? text.toByteBuffer() : following(text.slice(0, text.length() - 1));
        }
        Object value = IcebergValues.of(leaf.field().type(), bound);
        if (leaf.field().type() instanceof Decimal decimal && ((BigDecimal) value).precision() > decimal.precision()) {
            return null;
        }
        // These are lower bounds. Iceberg orders the two zeros, and Delta's writers don't
        return Conversions.toByteBuffer(leaf.type(), switch (value) {
            case Double number when number == 0 -> (Object) Math.copySign(0.0, -1);
            case Float number when number == 0 -> (Object) Math.copySign(0.0f, -1);
            default -> value;
        });
    }

    // A text above all that start with the prefix. The byte that our own skipping appends for that is no UTF-8, which Iceberg demands.
    private static @Nullable ByteBuffer following(Slice prefix)
    {
        int last = prefix.length() - 1;
        if (last < 0) {
            return null;
        }
        if (prefix.getUnsignedByte(last) < Byte.MAX_VALUE) {
            byte[] bytes = prefix.getBytes();
            bytes[last]++;
            return ByteBuffer.wrap(bytes);
        }
        String text = prefix.toStringUtf8();
        String next = UnicodeUtil.truncateStringMax(text + " ", text.codePointCount(0, text.length()));
        return next == null ? null : utf8Slice(next).toByteBuffer();
    }
}
