package io.deltaclone.write.statistics;

import io.airlift.slice.Slices;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.DictionaryBlock;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import org.junit.jupiter.api.Test;

import java.util.Random;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.IntStream;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.DoubleType.DOUBLE;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.RealType.REAL;
import static io.trino.spi.type.SmallintType.SMALLINT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * The bounds of blocks of every shape, against those of their values one by one.
 */
final class TestExtremes
{
    private static final byte[] ALPHABET = {0, 'a', 'b', (byte) 0x80, (byte) 0xFF};
    private static final double[] DOUBLES = {0.0, -0.0, 1.5, -1.5, 7, Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY};

    private final Random random = new Random(483);

    @Test
    void strings()
    {
        check(VARCHAR, () -> {
            // Mostly alike in their first bytes, and around the length that a sort key holds
            byte[] bytes = new byte[random.nextInt(11)];
            for (int index = 0; index < bytes.length; index++) {
                bytes[index] = index < 6 && random.nextInt(20) > 0 ? 0 : ALPHABET[random.nextInt(ALPHABET.length)];
            }
            return Slices.wrappedBuffer(bytes);
        });
    }

    @Test
    void numbers()
    {
        check(BIGINT, random::nextLong);
        check(INTEGER, () -> (long) random.nextInt());
        check(SMALLINT, () -> (long) (short) random.nextInt());
        check(DOUBLE, this::randomDouble);
        check(REAL, () -> (long) Float.floatToIntBits((float) randomDouble()));
    }

    private double randomDouble()
    {
        return random.nextInt(50) == 0 ? Double.NaN : DOUBLES[random.nextInt(DOUBLES.length)];
    }

    private void check(Type type, Supplier<Object> values)
    {
        for (int run = 0; run < 3000; run++) {
            Block block = randomBlock(type, values);
            SortedSet<Object> all = new TreeSet<>();
            IntStream.range(0, block.getPositionCount())
                    .filter(position -> !block.isNull(position))
                    .forEach(position -> all.add(type == REAL ? (Object) (double) REAL.getFloat(block, position) : TypeUtils.readNativeValue(type, block, position)));
            SortedSet<Object> found = new TreeSet<>(Extremes.candidates(type, block));
            assertThat(all).containsAll(found);
            if (!all.isEmpty()) {
                assertThat(found).contains(all.last(), all.last().equals(Double.NaN) ? all.last() : all.first());
            }
        }
    }

    private Block randomBlock(Type type, Supplier<Object> values)
    {
        int size = random.nextInt(2, 20);
        BlockBuilder builder = type.createBlockBuilder(null, size);
        IntStream.range(0, size).forEach(_ -> TypeUtils.writeNativeValue(type, builder, random.nextInt(8) == 0 ? null : values.get()));
        Block flat = builder.build().getRegion(1, size - 1);
        int[] ids = random.ints(random.nextInt(1, 30), 0, size - 1).toArray();
        return switch (random.nextInt(4)) {
            case 0 -> RunLengthEncodedBlock.create(flat.getRegion(0, 1), ids.length);
            case 1 -> DictionaryBlock.create(ids.length, flat, ids).getRegion(1, ids.length - 1);
            default -> flat;
        };
    }
}
