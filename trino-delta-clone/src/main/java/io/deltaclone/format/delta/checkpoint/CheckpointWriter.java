package io.deltaclone.format.delta.checkpoint;

import io.airlift.concurrent.MoreFutures;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.deltaclone.format.delta.checkpoint.CheckpointEncoder.Batch;
import io.deltaclone.format.delta.json.ActionKind;
import io.deltaclone.format.delta.json.LastCheckpoint;
import io.deltaclone.format.delta.json.LogNames;
import io.deltaclone.format.parquet.plain.PlainFile;
import io.deltaclone.storage.LogStore;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.definition.TableDefinition;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

import static io.airlift.concurrent.Threads.daemonThreadsNamed;
import static io.trino.plugin.base.util.Closables.closeAllSuppress;
import static java.util.Objects.requireNonNullElseGet;

/**
 * Writes a checkpoint as one Parquet file, encoding its pages on several threads and in bounded memory. Under the V2 policy
 * it follows the V2 specification, with the file actions inline. Nothing is visible before {@link #publish}.
 */
public final class CheckpointWriter
        implements Closeable
{
    // Small row groups, so that a query on one partition or key can skip most of a large checkpoint
    private static final int GROUP_ROWS = 16_384;
    private static final int BATCH_ROWS = 1024;
    private static final int BATCH_BYTES = 2 << 20;
    private static final int MAX_WAITING_BYTES = 8 << 20;
    private static final int ACTION_OVERHEAD = 256;
    // More would wait for the thread that reads the actions
    private static final int THREADS = Math.min(Runtime.getRuntime().availableProcessors(), 3);

    private final LogStore store;
    private final long version;
    private final CheckpointLayout layout;
    private final StagedFile file;
    private final PlainFile output;
    private final ExecutorService threads = Executors.newFixedThreadPool(THREADS, daemonThreadsNamed("delta-clone-checkpoint-%s"));
    private final Queue<CheckpointEncoder> idleEncoders = new ConcurrentLinkedQueue<>();
    private final Deque<Task> encoding = new ArrayDeque<>();
    private List<Action> batch = new ArrayList<>();
    private long batchBytes;
    private Slice lastStats = Slices.EMPTY_SLICE;
    private long rows;
    private long adds;

    private record Task(Future<Batch> batch, long bytes) {}

    public CheckpointWriter(LogStore store, long version, TableDefinition table)
            throws IOException
    {
        this.store = store;
        this.version = version;
        this.layout = CheckpointLayout.of(table);
        this.file = store.stage(LogNames.checkpoint(version));
        try {
            this.output = new PlainFile(file.output(), layout.columns(), GROUP_ROWS);
        }
        catch (IOException | RuntimeException e) {
            closeAllSuppress(e, file);
            throw e;
        }
    }

    /**
     * Actions that no checkpoint holds are ignored.
     */
    public void write(Action action)
            throws IOException
    {
        if (action instanceof AddFile add) {
            add.stats().ifPresent(this::weigh);
            adds++;
        }
        else if (!CheckpointLayout.KINDS.contains(ActionKind.of(action))) {
            return;
        }
        batch.add(action);
        batchBytes += ACTION_OVERHEAD;
        if (batch.size() >= BATCH_ROWS || batchBytes >= BATCH_BYTES) {
            List<Action> full = batch;
            encoding.add(new Task(threads.submit(() -> encode(full, false)), batchBytes));
            batch = new ArrayList<>(BATCH_ROWS);
            batchBytes = 0;
            appendAllBut(MAX_WAITING_BYTES);
        }
    }

    /**
     * Call this only once the version's commit exists.
     */
    public void publish()
            throws IOException
    {
        Batch last = encode(batch, layout.v2());
        appendAllBut(0);
        append(last);
        long size = output.finish(CheckpointReader.MAX_FOOTER.toBytes());
        // Another writer's checkpoint of this version is as good, and may be in use
        if (file.publishIfAbsent()) {
            LastCheckpoint.write(store, version, rows, size, adds);
        }
    }

    // Statistics are often a view into a page of them, all of which they keep on the heap.
    private void weigh(Slice stats)
    {
        batchBytes += stats.length() + (stats.byteArray() == lastStats.byteArray() ? 0 : stats.byteArray().length - stats.length());
        lastStats = stats;
    }

    private Batch encode(List<Action> actions, boolean withVersion)
            throws IOException
    {
        CheckpointEncoder encoder = requireNonNullElseGet(idleEncoders.poll(), () -> new CheckpointEncoder(layout, output.newEncoder()));
        encoder.add(actions);
        if (withVersion) {
            encoder.addVersion(version);
        }
        Batch encoded = encoder.finish();
        idleEncoders.add(encoder);
        return encoded;
    }

    private void appendAllBut(long waitingBytes)
            throws IOException
    {
        while (encoding.stream().mapToLong(Task::bytes).sum() > waitingBytes) {
            append(MoreFutures.getFutureValue(encoding.remove().batch(), IOException.class));
        }
    }

    private void append(Batch encoded)
            throws IOException
    {
        if (encoded.rows() > 0) {
            rows += encoded.rows();
            output.append(encoded.rows(), encoded.pages());
        }
    }

    @Override
    public void close()
            throws IOException
    {
        threads.shutdownNow();
        file.close();
    }
}
