package io.deltaclone.operation.verify;

import com.google.common.base.Suppliers;
import com.google.inject.Inject;
import io.deltaclone.format.parquet.ParquetFailures;
import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.file.Checksums;
import io.deltaclone.table.file.Lenders;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;
import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.util.UUID.randomUUID;

/**
 * Verifies or repairs a batch of files, on any node.
 */
public final class Inspector
{
    private final CloneCatalog catalog;
    private final Relatives relatives;
    private final ParquetFiles parquet;

    public record Fault(StoragePath path, Problem problem, boolean repairable) {}

    @Inject
    Inspector(CloneCatalog catalog, Relatives relatives, ParquetFiles parquet)
    {
        this.catalog = catalog;
        this.relatives = relatives;
        this.parquet = parquet;
    }

    public List<Fault> verify(ConnectorSession session, Batch batch, Level level, Runnable checkCancelled)
    {
        Storage storage = catalog.storage(session);
        List<Fault> faults = new ArrayList<>();
        for (Inspection inspection : inspections(session, storage, batch, new Troubles())) {
            checkCancelled.run();
            inspection.judge(level).map(Inspection.Verdict::problem).ifPresent(problem -> faults.add(new Fault(
                    inspection.file().path(),
                    problem,
                    inspection.donor(problem, level).isPresent() && destination(storage, batch, inspection.file()).isPresent())));
        }
        return faults;
    }

    /**
     * Puts the table's own files back in place. A borrowed one is copied into the table's folder, and {@link Repairer} then commits it.
     */
    Repairs repair(ConnectorSession session, Batch batch, Level level, Runnable checkCancelled)
    {
        Storage storage = catalog.storage(session);
        Troubles troubles = new Troubles();
        Repairs.Builder repairs = new Repairs.Builder(batch.files().size());
        for (Inspection inspection : inspections(session, storage, batch, troubles)) {
            checkCancelled.run();
            inspection.judge(level).ifPresent(verdict -> {
                LoggedFile file = inspection.file();
                Optional<Reading> donor = inspection.donor(verdict.problem(), Level.CONTENT);
                Optional<StoragePath> to = donor.flatMap(_ -> destination(storage, batch, file));
                if (donor.isEmpty() || to.isEmpty()) {
                    repairs.left(file, verdict.problem(), troubles.first());
                    return;
                }
                boolean inPlace = to.get().equals(file.path());
                put(donor.get(), file, new Place(storage, to.get()), inPlace && verdict.onRelativesWord(), () -> {
                    checkCancelled.run();
                    batch.checkStillWanted(catalog.log(session, batch.family().root()));
                });
                repairs.repaired(file, donor.get().size(), inPlace);
            });
        }
        return repairs.build();
    }

    private List<Inspection> inspections(ConnectorSession session, Storage storage, Batch batch, Troubles troubles)
    {
        Twins twins = new Twins(Suppliers.memoize(() -> {
            Relatives.Found found = relatives.of(session, batch.family());
            found.trouble().ifPresent(troubles::note);
            return found;
        }), batch, troubles);
        return batch.files().stream().map(file -> new Inspection(storage, file, twins, troubles, parquet.options())).toList();
    }

    /**
     * Empty for a file in a folder that is a link out of the table's: it is not the table's to overwrite.
     */
    private static Optional<StoragePath> destination(Storage storage, Batch batch, LoggedFile file)
    {
        StoragePath root = batch.family().root();
        if (Lenders.isBorrowed(root, file.path())) {
            return Optional.of(root.child(file.copyName()));
        }
        RealPaths realPaths = new RealPaths(storage);
        return Optional.of(file.path()).filter(path -> realPaths.of(root).contains(realPaths.of(path.parent())));
    }

    /**
     * @param keepOld for a file that may be the sound one after all, if its relative was damaged while it was copied
     */
    private static void put(Reading donor, LoggedFile file, Place to, boolean keepOld, Runnable lastCheck)
    {
        Place from = donor.place();
        Storage storage = to.storage();
        try (StagedFile staged = storage.stage(to.path(), newSimpleAggregatedMemoryContext())) {
            if (Checksums.transfer(from.storage().inputFile(from.path()), donor.size(), staged.output()) != donor.checksum()) {
                throw new IOException("the twin changed while it was read");
            }
            lastCheck.run();
            if (keepOld) {
                // Under a name of its own, or a task that runs twice would put the new bytes over the old ones
                String aside = "%s.%s.replaced".formatted(to.path().name(), randomUUID().toString().substring(0, 8));
                storage.copy(storage, to.path(), file.size(), to.path().parent().child(aside));
            }
            staged.publish();
            if (file.checksum().isEmpty()) {
                Checksums.record(storage, to.path(), donor.checksum());
            }
        }
        catch (IOException e) {
            if (ParquetFailures.isMissingFile(e)) {
                throw new TrinoException(TRANSACTION_CONFLICT, "A file was deleted while %s was being repaired. Run the statement again"
                        .formatted(file.path()), e);
            }
            throw new TrinoException(DELTA_CLONE_STORAGE_ERROR, "Can't repair %s: %s. The same statement goes on where it stopped"
                    .formatted(file.path(), e.getMessage()), e);
        }
    }
}
