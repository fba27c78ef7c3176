package io.deltaclone.operation.merge;

import com.google.inject.Inject;
import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.job.cluster.Workers;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.job.work.Site;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.merge.definition.DefinitionMerge;
import io.deltaclone.operation.merge.row.Conflicts;
import io.deltaclone.operation.merge.row.NetRows;
import io.deltaclone.operation.merge.row.RowReader;
import io.deltaclone.operation.merge.row.RowWriter;
import io.deltaclone.operation.merge.side.Side;
import io.deltaclone.operation.merge.side.Sides;
import io.deltaclone.operation.merge.side.Winner;
import io.deltaclone.scan.TableScans;
import io.deltaclone.scan.skipping.DataFile;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.write.common.WriteId;
import io.deltaclone.write.common.WriteTarget;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;

/**
 * Three-way merges, for publish, refresh and revert alike.
 */
public final class Merger
{
    private final Workers workers;
    private final FileWork fileWork;
    private final TableScans scans;

    @Inject
    Merger(Workers workers, FileWork fileWork, TableScans scans)
    {
        this.workers = workers;
        this.fileWork = fileWork;
        this.scans = scans;
    }

    /**
     * Fails if the sides conflict. Writes nothing.
     */
    public MergePlan plan(Call call, Sides sides, Winner winner)
    {
        return needingFiles(sides, () -> planner(call, sides, winner).plan());
    }

    /**
     * Empty if at most one side has changed rows.
     */
    public Optional<Conflicts> conflicts(Call call, Sides sides)
    {
        return needingFiles(sides, () -> planner(call, sides, Winner.NEITHER).conflicts());
    }

    /**
     * Whether a side with the base's columns has other rows than the base, wherever they have moved. In doubt it has.
     */
    public boolean hasOtherRows(Call call, Sides sides, Side side)
    {
        if (!side.changesRows()) {
            return false;
        }
        OptionalLong rows = countRows(side.table());
        OptionalLong baseRows = countRows(sides.base().table());
        if (rows.isPresent() && baseRows.isPresent() && !rows.equals(baseRows)) {
            return true;
        }
        try {
            return !NetRows.of(rowReader(call, sides), sides.with(sides.base(), side, side), side.definition()).equals(NetRows.NONE);
        }
        catch (TrinoException e) {
            if (Failures.hasCode(e, DELTA_CLONE_FILE_MISSING)) {
                return true;
            }
            throw e;
        }
    }

    /**
     * @param table the one in whose folder the files are to lie
     */
    public RowWriter writer(Call call, Sides sides, Snapshot table, TableDefinition definition)
    {
        WriteTarget output = new WriteTarget(WriteId.ofJob(), table.root(), definition, WriteTarget.of(table).clusteringColumns());
        return new RowWriter(rowReader(call, sides), sides, table.storage(), output);
    }

    private MergePlanner planner(Call call, Sides sides, Winner winner)
    {
        DefinitionMerge definitions = DefinitionMerge.of(sides);
        return new MergePlanner(rowReader(call, sides), winner, definitions, definitions.merge());
    }

    RowReader rowReader(Call call, Sides sides)
    {
        ConnectorSession session = call.session();
        Site site = workers.site(session, call.checkCancelled());
        return new RowReader(site, workers.of(session, call.checkCancelled()), fileWork, scans.cutter(session), sides.incoming().table());
    }

    private static OptionalLong countRows(Snapshot table)
    {
        try (Stream<AddFile> files = table.files()) {
            return files.map(add -> DataFile.of(add).liveRows()).reduce(OptionalLong.of(0), (sum, rows) ->
                    sum.isPresent() && rows.isPresent() ? OptionalLong.of(sum.getAsLong() + rows.getAsLong()) : OptionalLong.empty());
        }
    }

    static <T> T needingFiles(Sides sides, Supplier<T> work)
    {
        try {
            return work.get();
        }
        catch (TrinoException e) {
            if (!Failures.hasCode(e, DELTA_CLONE_FILE_MISSING)) {
                throw e;
            }
            TrinoException refusal = sides.wording().refusal(
                    DELTA_CLONE_FILE_MISSING,
                    "comparing the rows needs a file that has been vacuumed or deleted. Nothing was changed. "
                            + "Compare what is left with EXCEPT ALL, and write the rows that should stay by hand. " + e.getRawMessage());
            refusal.addSuppressed(e);
            throw refusal;
        }
    }
}
