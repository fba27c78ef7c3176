package io.deltaclone.operation.source.parquet;

import com.google.common.base.Throwables;
import io.airlift.slice.Slice;
import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.parquet.ParquetFailures;
import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.job.work.FooterFetch;
import io.deltaclone.job.work.Runner;
import io.deltaclone.storage.RecordSpool;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_DATA_FILE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_PARQUET;

/**
 * Lists a Parquet source and reads its footers in parallel. Those of the files that the target has logged already are
 * left unread, as long as the table's columns stay as they were.
 */
final class FooterScan
{
    private final ParquetTable table;
    private final DataFiles dataFiles;
    private final ParquetFiles parquet;
    private final FileWork fileWork;
    private final Runner runner;
    private final boolean mayLosePrecision;
    private final FileSchemas schemas = new FileSchemas();
    private final Set<StoragePath> folders = new LinkedHashSet<>();
    private RecordSpool files = new RecordSpool("the source's file list");
    private boolean anyUnread;

    FooterScan(ParquetTable table, DataFiles dataFiles, ParquetFiles parquet, FileWork fileWork, Runner runner, ConnectorSession session)
    {
        this.table = table;
        this.dataFiles = dataFiles;
        this.parquet = parquet;
        this.fileWork = fileWork;
        this.runner = runner;
        this.mayLosePrecision = ParquetSourceSession.allowsPrecisionLoss(session);
    }

    ParquetVersion run(Supplier<Optional<Snapshot>> targetBase)
    {
        try {
            folders.addAll(table.list(file -> files.append(file.toBytes())));
            return targetBase.get().filter(this::isCloneOfTable).flatMap(this::withHelpOf).orElseGet(() -> {
                describe(_ -> Optional.empty());
                return version(table.columns(schemas, Optional.empty()));
            });
        }
        catch (RuntimeException e) {
            files.close();
            throw e;
        }
    }

    private boolean isCloneOfTable(Snapshot clone)
    {
        return clone.definition().mapping() == ColumnMapping.NONE && Lineage.of(clone).filter(lineage -> lineage.sourceTableId().equals(ParquetVersion.idOf(table.root()))).isPresent();
    }

    private Optional<ParquetVersion> withHelpOf(Snapshot clone)
    {
        try (LoggedStatistics logged = LoggedStatistics.of(clone)) {
            describe(logged::find);
        }
        DeltaStruct before = clone.definition().schema();
        try {
            return Optional.of(before).filter(_ -> anyUnread && !wouldRoundInto(before))
                    .map(schema -> table.columns(schemas, Optional.of(schema)))
                    .filter(columns -> columns.schema().equals(before))
                    .map(this::version);
        }
        catch (TrinoException _) {
            // The clone's types may be those of files that have gone. If not, all the footers will show the same fault
            return Optional.empty();
        }
    }

    // The clone's column may be double only because pandas gave that type to a column of nulls.
    private boolean wouldRoundInto(DeltaStruct clone)
    {
        return schemas.all().stream().flatMap(found -> found.schema().fields().stream()).anyMatch(stored -> clone.field(stored.name())
                .filter(column -> !column.type().equals(stored.type()))
                .filter(column -> column.type().flatten().anyMatch(Primitive.DOUBLE::equals))
                .filter(_ -> stored.type().flatten().anyMatch(Primitive.LONG::equals))
                .isPresent());
    }

    private void describe(Function<SourceFile, Optional<Slice>> logged)
    {
        try (RecordSpool earlier = files) {
            RecordSpool described = new RecordSpool("the source's file list");
            files = described;
            Stream<SourceFile> toRead = earlier.records().map(SourceFile::fromBytes).mapMulti((file, out) -> {
                dataFiles.checkCancelled().run();
                Optional<Slice> stats = file.schema() == SourceFile.UNREAD ? logged.apply(file) : Optional.of(file.stats());
                anyUnread |= stats.isPresent() && file.schema() == SourceFile.UNREAD;
                stats.ifPresentOrElse(known -> described.append(file.described(file.schema(), known).toBytes()), () -> out.accept(file));
            });
            new Fetch(dataFiles.storage()).forEach(
                    runner,
                    toRead,
                    file -> new FooterFetch.File(file.path(), OptionalLong.of(file.size())),
                    (_, footer) -> parquet.readFooter(footer),
                    (file, footer) -> described.append(schemas.describe(file, footer).toBytes()));
        }
    }

    public record Fetch(Storage storage)
            implements FooterFetch
    {
        @Override
        public <R> R reading(StoragePath file, Callable<R> step)
        {
            try {
                return step.call();
            }
            catch (Exception e) {
                if (ParquetFailures.isMissingFile(e)) {
                    throw new TrinoException(DELTA_CLONE_FILE_MISSING, ("File %s was deleted while its table was being cloned. "
                            + "Run the statement again").formatted(file), e);
                }
                TrinoException failure = ParquetFailures.describe(file.toString(), e);
                if (Failures.hasCode(failure, DELTA_CLONE_BAD_DATA_FILE)) {
                    throw new TrinoException(DELTA_CLONE_NOT_PARQUET, ("File %s is not a whole Parquet file: %s. Move it away, or start "
                            + "its name with an underscore").formatted(file, Throwables.getRootCause(e).getMessage()), e);
                }
                throw failure;
            }
        }
    }

    private ParquetVersion version(ParquetTable.Columns columns)
    {
        Conversions conversions = new Conversions(parquet, fileWork, mayLosePrecision);
        return new ParquetVersion(dataFiles.storage(), table, folders, columns, schemas, files, conversions);
    }
}
