package io.deltaclone.format.delta;

import com.google.common.collect.Iterators;
import io.deltaclone.format.delta.checkpoint.CheckpointWriter;
import io.deltaclone.format.delta.json.LiveTotals;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

final class Checkpoints
{
    private Checkpoints() {}

    /**
     * Streams a snapshot's whole state into its checkpoint, leaving out only what has expired.
     * Nothing is published unless its files add up as expected, since a checkpoint would make a commit's lost lines final.
     */
    static void write(Snapshot snapshot, LiveTotals expected, Instant tombstoneCutoff)
            throws IOException
    {
        TableDefinition table = snapshot.definition();
        long transactionCutoff = System.currentTimeMillis() - table.setting(TableSetting.TRANSACTION_RETENTION).toMillis();
        List<Action> state = new ArrayList<>(List.of(table.protocol(), table.metadata()));
        state.addAll(snapshot.domains().values());
        snapshot.transactions().values().stream()
                .filter(transaction -> transaction.lastUpdated().orElse(Long.MAX_VALUE) >= transactionCutoff)
                .forEach(state::add);

        try (CheckpointWriter writer = new CheckpointWriter(snapshot.log().files().store(), snapshot.version(), table);
                Stream<FileAction> files = snapshot.filesAndTombstones(tombstoneCutoff, true)) {
            Iterator<Action> actions = Iterators.concat(state.iterator(), files.iterator());
            LiveTotals.Counter live = new LiveTotals.Counter();
            while (actions.hasNext()) {
                Action action = actions.next();
                writer.write(action);
                if (action instanceof AddFile add) {
                    live.count(add);
                }
            }
            if (!expected.agreesWith(live.totals())) {
                throw new IOException("The log has %s, but by its checksum files it should have %s".formatted(live.totals(), expected));
            }
            writer.publish();
        }
    }
}
