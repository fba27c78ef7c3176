package io.deltaclone.operation.lifecycle;

import com.google.common.collect.ImmutableSet;
import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.job.Intent;
import io.deltaclone.job.Plan;
import io.deltaclone.job.Work;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.protect.entry.CloneRecord;
import io.deltaclone.protect.entry.Loan;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.table.lineage.CloneKind;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.connector.ConnectorSession;

import java.util.Optional;
import java.util.Set;

/**
 * The job that names a table which borrows files, or which was dropped here. Its commit is the catalog's entry.
 */
record Registration(ConnectorSession session, Intent intent, Snapshot table)
        implements Plan, Work
{
    @Override
    public Work begin(Operation operation)
    {
        table.checkNotDropped();
        return this;
    }

    @Override
    public boolean revives()
    {
        return true;
    }

    @Override
    public long commit(Gate gate)
    {
        Registry registry = intent.catalog().registry(session);
        registry.forgetCreationsAt(table.root(), registry.attempts().intact());
        gate.pass(Loan.lenders(intent.source().folders()));
        intent.catalog().tables().createTable(session, intent.table());
        // Upkeep would find the new name too, but only in this catalog
        Failures.tolerate("forget the drop of", table.root(), () -> registry.forgetDrop(table.root()));
        return table.version();
    }

    @Override
    public Optional<CloneRecord> record(Optional<CloneRecord> known, Set<Loan> loans)
    {
        Optional<Lineage> lineage = Lineage.of(table);
        if (lineage.isEmpty() && loans.isEmpty()) {
            return Optional.empty();
        }
        String source = lineage.map(Lineage::source).orElseGet(() -> loans.iterator().next().lender().toString());
        return Optional.of(new CloneRecord(
                table.root(),
                SourceFormat.DELTA,
                Set.of(intent.name()),
                false,
                lineage.map(Lineage::kind).orElse(CloneKind.SHALLOW),
                source,
                lineage.<Set<String>>map(found -> ImmutableSet.of(source, found.sourceLocation().canonical())).orElse(Set.of()),
                loans,
                lineage.map(Lineage::ancestors).orElse(Set.of()),
                lineage.isEmpty(),
                Optional.empty()));
    }
}
