package io.deltaclone.format.delta.checkpoint;

import io.airlift.concurrent.MoreFutures;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.deltaclone.format.delta.json.ActionKind;
import io.deltaclone.format.parquet.ParquetFile;
import io.deltaclone.format.parquet.ParquetPages;
import io.deltaclone.storage.UriCodec;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.schema.TrinoTypes;
import io.trino.spi.block.Block;
import io.trino.spi.block.RowBlock;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import org.roaringbitmap.RoaringBitmap;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.airlift.concurrent.Threads.daemonThreadsNamed;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.lang.Math.toIntExact;

/**
 * The rows of a checkpoint that a query may want. They are found from a few narrow columns, so that the wide ones are decoded only
 * where it matters, in whatever order the writer left the files. A row with a null in those columns is always wanted.
 */
final class WantedRows
{
    private static final List<String> PATH = List.of(ActionKind.ADD.key(), "path");
    private static final int MAX_REMEMBERED_VALUES = 10_000;
    private static final int ROWS_FOR_EACH_THREAD = 16_384;
    private static final int MAX_THREADS = Math.min(Runtime.getRuntime().availableProcessors(), 4);

    private WantedRows() {}

    /**
     * Empty if all are.
     *
     * @param opener opens the same file again, for a further thread
     */
    static Optional<RoaringBitmap> find(ParquetFile file, Callable<ParquetFile> opener, TupleDomain<List<String>> hint, Optional<Set<String>> fileNames)
            throws IOException
    {
        if (hint.isNone()) {
            return Optional.of(new RoaringBitmap());
        }
        if (hint.isAll() && fileNames.isEmpty()) {
            return Optional.empty();
        }
        int shares = Math.clamp(Math.min(file.rowGroupCount(), file.rowCount() / ROWS_FOR_EACH_THREAD), 1, MAX_THREADS);
        // The last share has no end, so that a row group with a damaged offset is not passed over
        IntToLongFunction start = share -> share == shares ? Long.MAX_VALUE : file.size() / shares * share;
        try (ExecutorService threads = Executors.newCachedThreadPool(daemonThreadsNamed("delta-clone-checkpoint-search-%s"))) {
            List<Future<RoaringBitmap>> others = IntStream.range(1, shares)
                    .mapToObj(share -> threads.submit(() -> {
                        try (ParquetFile own = opener.call()) {
                            return search(own, hint, fileNames, start.applyAsLong(share), start.applyAsLong(share + 1));
                        }
                    }))
                    .toList();
            RoaringBitmap wanted = search(file, hint, fileNames, 0, start.applyAsLong(1));
            for (Future<RoaringBitmap> other : others) {
                wanted.or(MoreFutures.getFutureValue(other, IOException.class));
            }
            return Optional.of(wanted);
        }
    }

    private static RoaringBitmap search(ParquetFile file, TupleDomain<List<String>> hint, Optional<Set<String>> fileNames, long start, long end)
            throws IOException
    {
        List<Test> tests = new ArrayList<>();
        hint.getDomains().orElseThrow().forEach((path, domain) -> tests.add(new Test(path, TrinoTypes.toDelta(domain.getType()), within(domain))));
        fileNames.ifPresent(names -> tests.add(new Test(PATH, Primitive.STRING, named(names))));
        RoaringBitmap wanted = new RoaringBitmap();
        try (ParquetPages pages = file.readWithPositions(tests.stream().map(Test::column).toList(), ColumnMapping.NONE, hint, start, end - start)) {
            for (SourcePage page = pages.next(); page != null; page = pages.next()) {
                int first = firstPosition(page);
                int[] rows = IntStream.range(0, page.getPositionCount()).toArray();
                for (int channel = 0; channel < tests.size() && rows.length > 0; channel++) {
                    rows = tests.get(channel).filter(page.getBlock(channel), rows);
                }
                for (int row : rows) {
                    wanted.add(first + row);
                }
            }
        }
        return wanted;
    }

    /**
     * Of a page from {@link ParquetFile#readWithPositions}, whose rows follow one another in the file.
     */
    static int firstPosition(SourcePage page)
    {
        return toIntExact(BIGINT.getLong(page.getBlock(page.getChannelCount() - 1), 0));
    }

    private static ValueTest within(Domain domain)
    {
        Type type = domain.getType();
        if (type.getJavaType() == long.class && domain.getValues().getRanges().getRangeCount() == 1) {
            Range range = domain.getValues().getRanges().getSpan();
            long low = (long) range.getLowValue().orElse(Long.MIN_VALUE);
            long high = (long) range.getHighValue().orElse(Long.MAX_VALUE);
            return (block, row) -> type.getLong(block, row) >= low && type.getLong(block, row) <= high;
        }
        Map<Object, Boolean> answers = new HashMap<>();
        return (block, row) -> {
            if (answers.size() >= MAX_REMEMBERED_VALUES) {
                answers.clear();
            }
            Object value = TypeUtils.readNativeValue(type, block, row);
            Boolean known = answers.get(value);
            return known != null ? known : answers.computeIfAbsent(value instanceof Slice view ? view.copy() : value, domain::includesNullableValue);
        };
    }

    private static ValueTest named(Set<String> names)
    {
        Set<Slice> encoded = names.stream().map(Slices::utf8Slice).collect(toImmutableSet());
        return (block, row) -> {
            Slice path = VARCHAR.getSlice(block, row);
            // Most names need no decoding, and so no string
            byte[] bytes = path.byteArray();
            int first = path.byteArrayOffset();
            int start = first + path.length();
            while (start > first && bytes[start - 1] != '/' && bytes[start - 1] != '%') {
                start--;
            }
            if (start == first || bytes[start - 1] == '/') {
                return encoded.contains(Slices.wrappedBuffer(bytes, start, first + path.length() - start));
            }
            String decoded = UriCodec.decode(path.toStringUtf8());
            return names.contains(decoded.substring(decoded.lastIndexOf('/') + 1));
        };
    }

    private interface ValueTest
    {
        boolean passes(Block block, int row);
    }

    private record Test(List<String> path, DeltaType type, ValueTest test)
    {
        DeltaField column()
        {
            DeltaField field = DeltaField.of(path.getLast(), type);
            for (String parent : path.reversed().subList(1, path.size())) {
                field = DeltaField.of(parent, DeltaStruct.of(field));
            }
            return field;
        }

        int[] filter(Block column, int[] rows)
        {
            Block values = column;
            for (int depth = 1; depth < path.size(); depth++) {
                values = RowBlock.getRowFieldsFromBlock(values).getFirst();
            }
            int kept = 0;
            for (int row : rows) {
                if (values.isNull(row) || test.passes(values, row)) {
                    rows[kept++] = row;
                }
            }
            return Arrays.copyOf(rows, kept);
        }
    }
}
