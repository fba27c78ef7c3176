package io.deltaclone.operation.clone;

import io.deltaclone.catalog.ManagedFolders;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.error.Failures;
import io.deltaclone.job.Intent;
import io.deltaclone.job.Plan;
import io.deltaclone.job.Work;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.operation.lineage.MarkedTable;
import io.deltaclone.operation.source.Origin;
import io.deltaclone.protect.entry.CloneRecord;
import io.deltaclone.protect.entry.Loan;
import io.deltaclone.protect.entry.SnapshotPin;
import io.deltaclone.protect.pin.SnapshotPins;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.lineage.LastingMarks;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * A decision to clone, as the job takes it.
 *
 * @param pin the tag that the source's snapshot is to get
 */
record ClonePlan<T extends OpenTable>(
        ConnectorSession session,
        CloneDecision<T> decision,
        SourceFormat format,
        Function<Operation, Work> work,
        Optional<SnapshotPin> pin)
        implements Plan
{
    @Override
    public Intent intent()
    {
        return decision.intent();
    }

    @Override
    public boolean hasNewFolder()
    {
        return decision.hasNewFolder();
    }

    @Override
    public Work begin(Operation operation)
    {
        checkLenderStays();
        MarkedTable.remember(session, decision.target().catalog(), decision.target().name(), LastingMarks.of(decision.cloneProperties()));
        pin.ifPresent(pins()::pin);
        return work.apply(operation);
    }

    // Our own DROP deletes the log, which stops a clone that was planned before it. Unity Catalog leaves the folder whole for a while.
    private void checkLenderStays()
    {
        Origin origin = decision.origin();
        if (decision.kind().borrows() && ManagedFolders.tableIdOf(origin.root()).isPresent()
                && origin.name().filter(name -> origin.catalog().tables().findAgain(session, name, origin.root()).isEmpty()).isPresent()) {
            throw new TrinoException(TRANSACTION_CONFLICT,
                    "%s was dropped while this statement ran, and Unity Catalog will delete its files. Nothing was changed"
                            .formatted(origin.displayName()));
        }
    }

    @Override
    public Optional<CloneRecord> record(Optional<CloneRecord> known, Set<Loan> loans)
    {
        return decision.record(format, known, loans);
    }

    @Override
    public Optional<Runnable> displacement()
    {
        return decision.request().displacement();
    }

    @Override
    public void committed(long version)
    {
        if (decision.adopted()) {
            StoragePath folder = decision.table().location();
            Registry registry = decision.target().catalog().registry(session);
            Failures.tolerate("forget earlier attempts at", folder, () ->
                    registry.forgetCreationsAt(folder, registry.attemptsFor(decision.target().qualifiedName())));
        }
        releaseUnneededPins();
    }

    @Override
    public void failed()
    {
        releaseUnneededPins();
    }

    private void releaseUnneededPins()
    {
        // CREATE OR REPLACE forgets the wish for a pin and leaves the tag, which would make a later clone there look protected
        boolean replaces = decision.mode() == CloneMode.REPLACE;
        if (pin.isPresent() || decision.existing().filter(table -> replaces || SnapshotPins.isWantedBy(table)).isPresent()) {
            pins().releaseUnneeded(decision.table().location());
        }
    }

    private SnapshotPins pins()
    {
        return new SnapshotPins(session, decision.target().catalog());
    }
}
