package io.deltaclone.operation.source.parquet;

import io.airlift.slice.Slice;
import io.deltaclone.format.parquet.ParquetFailures;
import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.format.parquet.ParquetFooter;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.operation.source.CloneFolder;
import io.deltaclone.operation.source.FileRewriter;
import io.deltaclone.operation.source.Rewrite;
import io.deltaclone.storage.RecordSpool;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableVersion;
import io.deltaclone.write.statistics.FooterStatistics;

import java.io.IOException;
import java.util.Map;
import java.util.function.BiConsumer;

import static java.util.Objects.requireNonNull;

/**
 * Puts a rewritten file in the place of each that Delta's readers can't take as it is.
 */
record Conversions(ParquetFiles parquet, FileWork fileWork, boolean mayLosePrecision)
{
    /**
     * @param fits by schema number, for the schemas whose files are rewritten
     * @param result gets every file of the clone
     */
    void run(TableVersion source, RecordSpool files, Map<Integer, FileFit> fits, CloneFolder target, RecordSpool result)
    {
        FileRewriter rewriter = new FileRewriter(parquet, source, target);
        if (!mayLosePrecision) {
            // A refusal leaves nothing behind
            forEachMisfit(files, fits, target, (file, fit) -> {
                // What an earlier try has left may have been cut short with the user's consent, which this statement lacks
                if (!rewriter.isCommitted(fit.rewriteOf(file, false))) {
                    rewriter.rehearse(fit.misfitsOnly().rewriteOf(file, false));
                }
            });
        }
        files.records().filter(record -> !fits.containsKey(SourceFile.fromBytes(record).schema())).forEach(result::append);
        forEachMisfit(files, fits, target, (file, fit) -> {
            Rewrite rewrite = fit.rewriteOf(file, mayLosePrecision);
            long size = rewriter.write(rewrite);
            StoragePath path = target.root().child(rewrite.name());
            Slice stats = new FooterStatistics(rewrite.written()).of(footer(target.storage(), path, size));
            result.append(new SourceFile(path, size, file.modificationTime(), file.partitionValues(), SourceFile.UNREAD, stats).toBytes());
        });
    }

    private void forEachMisfit(RecordSpool files, Map<Integer, FileFit> fits, CloneFolder target, BiConsumer<SourceFile, FileFit> action)
    {
        fileWork.forEach(
                files.records().map(SourceFile::fromBytes).filter(file -> fits.containsKey(file.schema())),
                target.checkCancelled(),
                file -> action.accept(file, requireNonNull(fits.get(file.schema()))));
    }

    private ParquetFooter footer(Storage storage, StoragePath file, long size)
    {
        try {
            return parquet.readFooter(storage.inputFile(file, size));
        }
        catch (IOException | RuntimeException e) {
            throw ParquetFailures.describe(file.toString(), e);
        }
    }
}
