package io.deltaclone.log.format;

import io.airlift.concurrent.MoreFutures;
import io.airlift.slice.Slice;
import io.deltaclone.log.TableDefinition;
import io.deltaclone.log.action.Action;
import io.deltaclone.log.action.AddFile;
import io.deltaclone.parquet.writer.EncodedRows;
import io.deltaclone.parquet.writer.SplicedFile;
import io.deltaclone.storage.LogStore;
import io.deltaclone.storage.StagedFile;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;

import static io.airlift.concurrent.Threads.daemonThreadsNamed;
import static java.lang.Math.toIntExact;

/**
 * Writes a checkpoint as one Parquet file, encoding its row groups on several threads and in bounded memory. Under the V2 policy
 * it follows the V2 specification, with the file actions inline. Nothing is visible before {@link #publish}.
 */
public final class CheckpointWriter
        implements Closeable
{
    // Small row groups, so that a query on one partition or key can skip most of a large checkpoint
    private static final int GROUP_ROWS = 16_384;
    private static final int GROUP_BYTES = 16 << 20;
    private static final int ACTION_OVERHEAD = 256;
    private static final long HEAP_FOR_EACH_THREAD = 256 << 20;
    private static final int THREADS = Math.clamp(Math.min(Runtime.getRuntime().availableProcessors(), Runtime.getRuntime().maxMemory() / HEAP_FOR_EACH_THREAD), 1, 8);
    // Shared, since the heap is
    private static final Semaphore ENCODERS = new Semaphore(THREADS, true);

    private final LogStore store;
    private final long version;
    private final CheckpointEncoder encoder;
    private final StagedFile file;
    private final SplicedFile output;
    private final ExecutorService threads = Executors.newFixedThreadPool(THREADS, daemonThreadsNamed("delta-clone-checkpoint-%s"));
    private final Deque<Future<EncodedRows>> encoding = new ArrayDeque<>();
    private List<Action> group = new ArrayList<>();
    private long groupBytes;
    private long rows;
    private long adds;

    public CheckpointWriter(LogStore store, long version, TableDefinition table)
            throws IOException
    {
        this.store = store;
        this.version = version;
        this.encoder = new CheckpointEncoder(table);
        this.file = store.stage(LogNames.checkpoint(version));
        this.output = new SplicedFile(file.output());
    }

    /**
     * Actions that no checkpoint holds are ignored.
     */
    public void write(Action action)
            throws IOException
    {
        if (!CheckpointEncoder.KINDS.contains(ActionKind.of(action))) {
            return;
        }
        groupBytes += ACTION_OVERHEAD;
        if (action instanceof AddFile add) {
            // As a view, one file's statistics would keep those of a thousand others on the heap
            group.add(add.withStats(add.stats().map(Slice::copy)));
            groupBytes += add.stats().isPresent() ? add.stats().get().length() : 0;
            adds++;
        }
        else {
            group.add(action);
        }
        if (group.size() >= GROUP_ROWS || groupBytes >= GROUP_BYTES) {
            List<Action> full = group;
            int expectedBytes = expectedBytes();
            encoding.add(threads.submit(() -> encodeInTurn(full, expectedBytes)));
            group = new ArrayList<>(GROUP_ROWS);
            groupBytes = 0;
            appendAllBut(THREADS);
        }
    }

    /**
     * Call this only once the version's commit exists.
     */
    public void publish()
            throws IOException
    {
        EncodedRows last = encoder.encode(group, expectedBytes(), OptionalLong.of(version));
        appendAllBut(0);
        append(last);
        long size = output.finish(CheckpointReader.MAX_FOOTER.toBytes());
        // Another writer's checkpoint of this version is as good, and may be in use
        if (file.publishIfAbsent()) {
            LastCheckpoint.write(store, version, rows, size, adds);
        }
    }

    private EncodedRows encodeInTurn(List<Action> actions, int expectedBytes)
            throws IOException, InterruptedException
    {
        ENCODERS.acquire();
        try {
            return encoder.encode(actions, expectedBytes, OptionalLong.empty());
        }
        finally {
            ENCODERS.release();
        }
    }

    private int expectedBytes()
    {
        return toIntExact(groupBytes / 2);
    }

    private void appendAllBut(int unfinished)
            throws IOException
    {
        while (encoding.size() > unfinished) {
            append(MoreFutures.getFutureValue(encoding.remove(), IOException.class));
        }
    }

    private void append(EncodedRows encoded)
            throws IOException
    {
        rows += encoded.footer().getNum_rows();
        output.append(encoded);
    }

    @Override
    public void close()
            throws IOException
    {
        threads.shutdownNow();
        file.close();
    }
}
