package io.deltaclone.operation.merge.row;

import io.deltaclone.job.work.Routine;
import io.deltaclone.job.work.Site;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.TrinoTypes;
import io.trino.spi.block.Block;
import io.trino.spi.type.Type;

import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;

import static io.trino.spi.type.BigintType.BIGINT;
import static java.lang.Math.floorMod;

/**
 * Reads rows and gives, for each, the digest of its key, that of its values and its position, as five longs.
 *
 * @param definition has the types of the rows' columns
 * @param key the channels of the key
 * @param wanted a bit for each key whose rows are wanted, as {@link BitSet#toByteArray} gives it; empty for all rows
 */
public record Digesting(TableDefinition definition, int[] key, Digests.Seeds seeds, Optional<byte[]> wanted)
        implements Routine<Digesting.Range>
{
    static final int ROW_BYTES = 5 * Long.BYTES;
    private static final int FILTER_BITS = 1 << 24;

    public record Range(PartSource source, long start, long length) {}

    static int bit(long keyDigest)
    {
        return floorMod(keyDigest, FILTER_BITS);
    }

    @Override
    public Class<Range> taskType()
    {
        return Range.class;
    }

    @Override
    public boolean computes()
    {
        return true;
    }

    @Override
    public long bytes(Range range)
    {
        return Math.min(range.length(), range.source().rows().file().size() - range.start());
    }

    @Override
    public void run(Site site, Range range, Consumer<byte[]> results)
    {
        List<Type> types = definition.schema().fields().stream().map(field -> TrinoTypes.toTrino(field.type())).toList();
        int[] all = IntStream.range(0, types.size()).toArray();
        range.source().forEachPage(site, range.start(), range.length(), page -> {
            if (wanted.isPresent()) {
                long[] keys = Digests.of(seeds, page, types, key).low();
                if (!PartSource.keep(page, row -> isSet(wanted.get(), bit(keys[row])))) {
                    return;
                }
            }
            if (page.getPositionCount() > 0) {
                results.accept(encode(Digests.of(seeds, page, types, key), Digests.of(seeds, page, types, all), page.getBlock(all.length)));
            }
        });
    }

    private static boolean isSet(byte[] bits, int index)
    {
        return index / Byte.SIZE < bits.length && (bits[index / Byte.SIZE] & (1 << (index % Byte.SIZE))) != 0;
    }

    private static byte[] encode(Digests keys, Digests rows, Block positions)
    {
        ByteBuffer lines = ByteBuffer.allocate(positions.getPositionCount() * ROW_BYTES);
        for (int row = 0; row < positions.getPositionCount(); row++) {
            lines.putLong(keys.high()[row]).putLong(keys.low()[row])
                    .putLong(rows.high()[row]).putLong(rows.low()[row])
                    .putLong(BIGINT.getLong(positions, row));
        }
        return lines.array();
    }
}
