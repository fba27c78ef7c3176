package io.deltaclone.operation.clone.iceberg;

import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.collect.Iterators;
import com.google.common.collect.Streams;
import io.airlift.units.DataSize;
import io.deltaclone.format.iceberg.IcebergFailures;
import io.deltaclone.format.iceberg.IcebergValues;
import io.deltaclone.format.parquet.ParquetFailures;
import io.deltaclone.format.parquet.ParquetFile;
import io.deltaclone.format.parquet.ParquetPages;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.scan.skipping.FileStatistics;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.MapOf;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.schema.TrinoTypes;
import io.trino.filesystem.TrinoInputFile;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.SqlDate;
import io.trino.spi.type.SqlTimestamp;
import io.trino.spi.type.SqlTimestampWithTimeZone;
import io.trino.spi.type.Type;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.time.LocalDate;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_DAY;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_MILLISECOND;

/**
 * Finds the data files that Iceberg's readers would misread, and counts the rows of those without statistics. Both take a file's footer.
 * It reads every footer that the log casts doubt on, and a sample of the others: some by chance, and one of each write. If the sample has
 * one misfit, it reads them all.
 */
final class FileSurvey
{
    // From these days on, the calendar of old Spark agrees with Iceberg's in every time zone
    private static final long FIRST_SAFE_DATE = LocalDate.of(1582, 10, 15).toEpochDay();
    private static final long FIRST_SAFE_MICROS = LocalDate.of(1900, 1, 2).toEpochDay() * MICROSECONDS_PER_DAY;
    private static final int FILES_A_BATCH = 1024;
    private static final Set<String> INTEGERS = Set.of("byte", "short", "integer", "long");

    private final Conversion conversion;
    private final DeltaEntries entries;
    private final ParquetReaderOptions footerOnly;
    private final List<Column> times;
    private final FileStatistics.Parser timeBounds;
    private final boolean doubtsAll;
    private final double sampledShare;
    private volatile boolean readsAll;

    FileSurvey(Conversion conversion, long files)
    {
        TableDefinition table = conversion.source().definition();
        this.conversion = conversion;
        this.entries = conversion.entries();
        this.footerOnly = ParquetReaderOptions.builder(conversion.services().parquet().options())
                .withSmallFileThreshold(DataSize.ofBytes(0))
                .build();
        this.times = DeltaMetrics.leavesOf(entries.dataColumns())
                .filter(leaf -> leaf.leaf().type().flatten().anyMatch(FileSurvey::dependsOnCalendar))
                .toList();
        this.timeBounds = new FileStatistics.Parser(times, table);
        // A copy costs more than a footer. A table that descends from another format has files that no Delta writer made
        this.doubtsAll = !conversion.decision().kind().borrows()
                || conversion.decision().lineage().foreignAncestor().isPresent()
                || hasDoubtfulSchema(table);
        this.sampledShare = (double) conversion.services().config().getSampledFooters() / Math.max(1, files);
    }

    private static boolean dependsOnCalendar(DeltaType type)
    {
        return type == Primitive.DATE || type == Primitive.TIMESTAMP || type == Primitive.TIMESTAMP_NTZ;
    }

    // A variant may be shredded, and column mapping seldom gives ids to elements, keys and values.
    private static boolean hasDoubtfulSchema(TableDefinition table)
    {
        DeltaStruct columns = new DeltaStruct(table.dataFields());
        boolean mapped = table.mapping() != ColumnMapping.NONE;
        return columns.flatten().anyMatch(type -> type == Primitive.VARIANT || (mapped && isNested(type, columns)))
                || columns.allFields()
                .flatMap(field -> field.metadata().getOrDefault(DeltaField.TYPE_CHANGES, MissingNode.getInstance()).valueStream())
                .anyMatch(change -> !isPromotion(change.path("fromType").asText(), change.path("toType").asText()));
    }

    // A struct may have lost all the fields that an old file has of it.
    private static boolean isNested(DeltaType type, DeltaStruct columns)
    {
        return type instanceof ArrayOf || type instanceof MapOf || (type instanceof DeltaStruct && !type.equals(columns));
    }

    private static boolean isPromotion(String from, String to)
    {
        return (INTEGERS.contains(from) && INTEGERS.contains(to))
                || (from.equals("float") && to.equals("double"))
                || (from.startsWith("decimal(") && to.endsWith(from.substring(Math.max(0, from.indexOf(',')))));
    }

    /**
     * Reads the sample, out of all the files that {@link #list} is to get.
     */
    void sample(Stream<AddFile> files, Consumer<AddFile> everyFile)
    {
        readsAll = doubtsAll || sampledShare >= 1 || hasRewrittenBefore();
        WriteSample writes = new WriteSample(conversion.services().config().getSampledFooters());
        Stream<AddFile> byChance = files.filter(add -> {
            everyFile.accept(add);
            writes.see(add);
            return !readsAll && entries.hash(add) < sampledShare * Integer.MAX_VALUE;
        });
        conversion.forEach(byChance, this::tryOut);
        readsAll = readsAll || writes.hasTooManyForms();
        conversion.forEach(writes.files().filter(_ -> !readsAll), this::tryOut);
    }

    private void tryOut(AddFile add)
    {
        if (inspect(entries.listed(add), false, false).misread()) {
            readsAll = true;
        }
    }

    // A small refresh reads all its footers. A sample must not put a misfit that it found back in the place of the rewritten file.
    private boolean hasRewrittenBefore()
    {
        return conversion.decision().existing().isPresent() && IcebergFailures.guard(entries.dataFolder(), () -> {
            try (Stream<StoredFile> files = conversion.storage().list(entries.dataFolder())) {
                return files.map(StoredFile::path).anyMatch(CopyNames::isCopy);
            }
        });
    }

    /**
     * @param consumer is called from several threads
     */
    void list(Stream<AddFile> files, Consumer<ListedFile> consumer)
    {
        conversion.services().fileWork().compute(
                Streams.stream(Iterators.partition(files.iterator(), FILES_A_BATCH)),
                conversion.operation()::checkCancelled,
                batch -> list(batch, consumer));
    }

    private void list(List<AddFile> files, Consumer<ListedFile> consumer)
    {
        Stream<ListedFile> toRead = files.stream().map(entries::listed).filter(file -> {
            boolean reads = readsAll || isDoubtful(file);
            if (!reads) {
                consumer.accept(file);
            }
            return reads;
        });
        conversion.forEach(toRead, file -> consumer.accept(inspect(file, isDoubtful(file), mayBeAncient(file))));
    }

    private boolean isDoubtful(ListedFile file)
    {
        return doubtsAll || file.rows() < 0 || mayBeAncient(file);
    }

    private boolean mayBeAncient(ListedFile file)
    {
        if (times.isEmpty()) {
            return false;
        }
        FileStatistics logged = timeBounds.parse(Optional.of(file.stats()));
        return IntStream.range(0, times.size()).anyMatch(index -> {
            DeltaType type = times.get(index).leaf().type();
            Object least = logged.minimum(index);
            return least == null
                    ? !logged.hasOnlyNulls(index)
                    : ((Number) IcebergValues.of(type, least)).longValue() < (type == Primitive.DATE ? FIRST_SAFE_DATE : FIRST_SAFE_MICROS);
        });
    }

    /**
     * @param needed otherwise a missing file is left to fail the queries that want it, as in any shallow clone
     */
    private ListedFile inspect(ListedFile file, boolean needed, boolean mayBeAncient)
    {
        Storage storage = conversion.source().storage();
        storage.checkAllowed(file.path());
        TrinoInputFile input = storage.inputFile(file.path(), file.size());
        try (ParquetFile stored = conversion.services().parquet().open(input, newSimpleAggregatedMemoryContext(), footerOnly)) {
            boolean misread = !entries.fits(stored.schema()) || (mayBeAncient && stored.hasLegacyCalendar() && hasAncientValue(stored));
            return file.inspected(stored.rowCount(), misread);
        }
        catch (IOException | TrinoException e) {
            if (!needed && ParquetFailures.isMissingFile(e)) {
                return file;
            }
            throw ParquetFailures.describe(file.path().toString(), e);
        }
    }

    private boolean hasAncientValue(ParquetFile stored)
            throws IOException
    {
        List<DeltaField> columns = times.stream().map(Column::field).toList();
        try (ParquetPages pages = stored.read(columns, conversion.source().definition().mapping(), TupleDomain.all(), 0, Long.MAX_VALUE)) {
            for (SourcePage page = pages.next(); page != null; page = pages.next()) {
                conversion.operation().checkCancelled();
                for (int channel = 0; channel < columns.size(); channel++) {
                    Type type = TrinoTypes.toTrino(columns.get(channel).type());
                    Block block = page.getBlock(channel);
                    if (IntStream.range(0, page.getPositionCount()).anyMatch(position -> isAncient(type.getObjectValue(block, position)))) {
                        return true;
                    }
                }
            }
        }
        return false;
    }

    private static boolean isAncient(@Nullable Object value)
    {
        return switch (value) {
            case SqlDate date -> date.getDays() < FIRST_SAFE_DATE;
            case SqlTimestamp time -> time.getEpochMicros() < FIRST_SAFE_MICROS;
            case SqlTimestampWithTimeZone time -> time.getEpochMillis() < FIRST_SAFE_MICROS / MICROSECONDS_PER_MILLISECOND;
            case Collection<?> values -> values.stream().anyMatch(FileSurvey::isAncient);
            case Map<?, ?> map -> isAncient(map.keySet()) || isAncient(map.values());
            case null, default -> false;
        };
    }
}
