package io.deltaclone.operation.source.parquet;

import io.deltaclone.format.parquet.ParquetFooter;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.write.statistics.FooterStatistics;
import io.trino.spi.TrinoException;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BinaryOperator;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INCOMPATIBLE_FILES;
import static java.util.Comparator.comparingLong;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;

/**
 * The different schemas among the footers that have been read. Thread-safe.
 */
final class FileSchemas
{
    private static final Comparator<SourceFile> OLDEST_FIRST = comparingLong(SourceFile::modificationTime).thenComparing(file -> file.path().toString());

    /**
     * @param filled see {@link StoredType#filled}
     * @param example the oldest file that has it
     */
    record Found(DeltaStruct schema, DeltaType filled, SourceFile example)
    {
        StoredType stored()
        {
            return new StoredType(schema, filled, example.path(), "");
        }
    }

    private record Numbered(int number, FooterStatistics statistics) {}

    private final Map<DeltaStruct, Numbered> numbered = new ConcurrentHashMap<>();
    private final Map<DeltaStruct, SourceFile> examples = new ConcurrentHashMap<>();
    private final Map<DeltaStruct, DeltaType> filled = new ConcurrentHashMap<>();
    private final AtomicInteger nextNumber = new AtomicInteger();
    private volatile boolean shiftedTimestamps;

    SourceFile describe(SourceFile file, ParquetFooter footer)
    {
        DeltaStruct schema = footer.schema();
        Numbered known = numbered.computeIfAbsent(schema, _ -> {
            checkNamesDiffer(schema, file.path());
            return new Numbered(nextNumber.getAndIncrement(), new FooterStatistics(schema));
        });
        SourceFile described = file.described(known.number(), known.statistics().of(footer));
        filled.merge(schema, footer.filledSchema(), StoredType::filledInEither);
        examples.merge(schema, described, BinaryOperator.minBy(OLDEST_FIRST));
        if (footer.hasShiftedTimestamps()) {
            shiftedTimestamps = true;
        }
        return described;
    }

    /**
     * Oldest first, so that a merged schema does not depend on which footer was read first.
     */
    List<Found> all()
    {
        return examples.entrySet().stream()
                .sorted(Map.Entry.comparingByValue(OLDEST_FIRST))
                .map(entry -> new Found(entry.getKey(), requireNonNull(filled.get(entry.getKey())), entry.getValue()))
                .toList();
    }

    /**
     * See {@link ParquetFooter#hasShiftedTimestamps}.
     */
    boolean haveShiftedTimestamps()
    {
        return shiftedTimestamps;
    }

    private static void checkNamesDiffer(DeltaStruct schema, StoragePath file)
    {
        schema.flatten().filter(DeltaStruct.class::isInstance).map(DeltaStruct.class::cast).forEach(struct -> {
            Set<String> names = new HashSet<>();
            for (DeltaField field : struct.fields()) {
                if (!names.add(field.name().toLowerCase(ENGLISH))) {
                    throw new TrinoException(DELTA_CLONE_INCOMPATIBLE_FILES, "File %s has two columns named '%s', apart from letter case, and Delta can't tell them apart. Rewrite the file with other names".formatted(file, field.name()));
                }
            }
        });
    }
}
