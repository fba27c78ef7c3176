package io.deltaclone.job.cluster;

import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import io.deltaclone.error.DeltaCloneErrorCode;
import io.deltaclone.error.Failures;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.file.StoredFiles;
import io.trino.spi.TrinoException;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CANCELLED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;
import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.UUID.randomUUID;

/**
 * A folder of the registry in which the workers of one statement find what its splits have in common, and leave a report for each split.
 * A file appears whole or not at all.
 */
final class Mailbox
        implements AutoCloseable
{
    private static final String OPEN = "open";
    private static final String POSTED = "posted-";
    private static final String FAILED = "failed-";
    private static final Duration RENEWAL = Duration.ofHours(1);
    private static final int END = -1;
    private static final int REFUSAL = -2;

    private final Storage storage;
    private final StoragePath folder;
    private Instant opened = Instant.EPOCH;
    private long numbers;

    /**
     * Thread-safe.
     */
    interface Report
    {
        void add(int task, byte[] result);
    }

    Mailbox(Storage storage, StoragePath folder)
    {
        this.storage = storage;
        this.folder = folder;
    }

    static Mailbox create(Registry registry)
    {
        return new Mailbox(registry.storage(), registry.taskReports().child(randomUUID().toString()));
    }

    String catalog()
    {
        return storage.catalog();
    }

    StoragePath folder()
    {
        return folder;
    }

    long newNumber()
    {
        keepOpen();
        return ++numbers;
    }

    // Upkeep takes a mailbox in which nothing has been written for a day.
    private void keepOpen()
    {
        if (opened.plus(RENEWAL).isBefore(Instant.now())) {
            opened = Instant.now();
            write(OPEN, _ -> {});
        }
    }

    /**
     * @return the number by which workers {@link #fetch} it
     */
    long post(String text)
    {
        long number = newNumber();
        writeText(POSTED + number, text);
        return number;
    }

    // Every split begins with this. Otherwise the coordinator would wait for ever for a report that lies on another machine's disk.
    String fetch(long number)
    {
        try {
            return readText(POSTED + number);
        }
        catch (TrinoException e) {
            if (StoredFiles.exists(storage, folder.child(POSTED + number))) {
                throw e;
            }
            throw new TrinoException(DELTA_CLONE_STORAGE_ERROR, ("A worker can't see %s. Unless the statement has ended meanwhile, the "
                    + "nodes don't share that folder: mount it on each, or use the statement's CALL form").formatted(folder), e);
        }
    }

    /**
     * Does a split's work on a worker. A failure that a second try would meet again goes into the report, since the statement may have
     * an answer to it. Any other is noted, and thrown for the engine to retry.
     */
    void report(long number, Consumer<Report> work)
    {
        try {
            write(Long.toString(number), work);
        }
        catch (RuntimeException e) {
            if (Failures.hasCode(e, DELTA_CLONE_CANCELLED)) {
                throw e;
            }
            Optional<DeltaCloneErrorCode> code = Stream.of(DeltaCloneErrorCode.values())
                    .filter(own -> Failures.hasCode(e, own) && own != DELTA_CLONE_STORAGE_ERROR)
                    .findFirst();
            if (code.isEmpty()) {
                Failures.tolerate("note a failure in", folder, () -> writeText(FAILED + number, Failures.describe(e)));
                throw e;
            }
            write(Long.toString(number), report -> report.add(REFUSAL, (code.get().name() + " " + Failures.describe(e)).getBytes(UTF_8)));
        }
    }

    /**
     * Why one of these splits has failed, if its worker could note that and the note can be read.
     */
    Optional<String> failureOf(Set<Long> splits)
    {
        try {
            return splits.isEmpty()
                    ? Optional.empty()
                    : numbered(FAILED).stream().filter(splits::contains).findFirst().map(number -> readText(FAILED + number));
        }
        catch (TrinoException _) {
            return Optional.empty();
        }
    }

    List<Long> reported()
    {
        keepOpen();
        return numbered("");
    }

    private List<Long> numbered(String prefix)
    {
        try (Stream<StoredFile> files = storage.list(folder)) {
            return files.map(file -> file.path().name())
                    .filter(name -> name.startsWith(prefix))
                    .flatMap(name -> Stream.ofNullable(Longs.tryParse(name.substring(prefix.length()))))
                    .toList();
        }
        catch (IOException | UncheckedIOException e) {
            throw Failures.ofStorage("list", folder, e);
        }
    }

    void read(long number, Report results)
    {
        read(Long.toString(number), results);
    }

    private void read(String name, Report results)
    {
        StoragePath file = folder.child(name);
        try (DataInputStream input = new DataInputStream(new BufferedInputStream(storage.inputFile(file).newStream()))) {
            for (int task = input.readInt(); task != END; task = input.readInt()) {
                byte[] result = new byte[input.readInt()];
                input.readFully(result);
                if (task == REFUSAL) {
                    List<String> refusal = Splitter.on(' ').limit(2).splitToList(new String(result, UTF_8));
                    throw new TrinoException(DeltaCloneErrorCode.valueOf(refusal.getFirst()), refusal.getLast());
                }
                results.add(task, result);
            }
        }
        catch (IOException e) {
            throw Failures.ofStorage("read", file, e);
        }
    }

    void delete(List<Long> reports)
    {
        try {
            storage.delete(reports.stream().map(number -> folder.child(number.toString())).toList());
        }
        catch (IOException e) {
            throw Failures.ofStorage("delete from", folder, e);
        }
    }

    @Override
    public void close()
    {
        if (opened.isAfter(Instant.EPOCH)) {
            Failures.tolerate("delete", folder, () -> {
                try {
                    storage.deleteFolder(folder);
                }
                catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
        }
    }

    private void writeText(String name, String text)
    {
        write(name, report -> report.add(0, text.getBytes(UTF_8)));
    }

    private String readText(String name)
    {
        StringBuilder text = new StringBuilder();
        read(name, (_, bytes) -> text.append(new String(bytes, UTF_8)));
        return text.toString();
    }

    private void write(String name, Consumer<Report> content)
    {
        StoragePath path = folder.child(name);
        try (StagedFile file = storage.stage(path, newSimpleAggregatedMemoryContext())) {
            DataOutputStream output = new DataOutputStream(file.output());
            content.accept((task, result) -> append(output, task, result));
            output.writeInt(END);
            file.publish();
        }
        catch (IOException e) {
            throw Failures.ofStorage("write", path, e);
        }
    }

    private synchronized void append(DataOutputStream output, int task, byte[] result)
    {
        try {
            output.writeInt(task);
            output.writeInt(result.length);
            output.write(result);
        }
        catch (IOException e) {
            throw Failures.ofStorage("write in", folder, e);
        }
    }
}
