package io.deltaclone.operation.merge.row;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.merge.side.Sides;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.Action;
import io.deltaclone.write.FileChanges;
import io.deltaclone.write.Sinks;
import io.deltaclone.write.common.Fragment;
import io.deltaclone.write.common.Fragment.FeedFile;
import io.deltaclone.write.common.Fragment.FileChange;
import io.deltaclone.write.common.Fragment.WrittenFile;
import io.deltaclone.write.common.Fragments;
import io.deltaclone.write.common.WriteTarget;
import io.deltaclone.write.file.NewFiles;
import io.deltaclone.write.merge.ChangeWriter;
import io.deltaclone.write.merge.RemovedRows;
import io.deltaclone.write.merge.RowRemover;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;

import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Writes the files that carry out a merge's {@link RowEdits}. They can be taken back until they are committed.
 */
public final class RowWriter
{
    private static final long ROWS_WORTH_A_THREAD = 10_000;

    private final RowReader reader;
    private final Sinks sinks;
    private final Sides sides;
    private final Storage storage;
    private final WriteTarget output;
    private final Queue<NewFiles> written = new ConcurrentLinkedQueue<>();

    /**
     * @param storage that of the output's folder
     */
    public RowWriter(RowReader reader, Sinks sinks, Sides sides, Storage storage, WriteTarget output)
    {
        this.reader = reader;
        this.sinks = sinks;
        this.sides = sides;
        this.storage = storage;
        this.output = output;
    }

    /**
     * @return the actions for the target's log, which name files in another folder by their full paths
     */
    public List<Action> write(RowEdits edits)
    {
        // A feed's readers need no change files for a commit that only adds rows
        boolean withFeed = output.writesChangeFeed() && edits.removes();
        Stream<Function<NewFiles, List<Fragment>>> tasks = Stream.concat(
                shares(edits.removed()).map(share -> files -> remove(share, files, withFeed)),
                shares(edits.added()).map(share -> files -> add(share, files, withFeed)));
        Queue<Fragment> results = new ConcurrentLinkedQueue<>();
        reader.work().compute(tasks, reader.checkCancelled(), task -> {
            NewFiles files = new NewFiles(storage, output);
            written.add(files);
            results.addAll(task.apply(files));
        });
        Fragments fragments = new Fragments(results.stream().map(this::seenFromTarget).toList());
        return ImmutableList.<Action>builder()
                .addAll(FileChanges.actions(sides.target().table()::files, fragments, System.currentTimeMillis()))
                .addAll(fragments.newFiles().iterator())
                .addAll(fragments.of(FeedFile.class).map(FeedFile::toAction).iterator())
                .build();
    }

    /**
     * Runs a step that writes or commits the files, and deletes them if it is known to have failed.
     */
    public <T> T orDiscard(Supplier<T> step)
    {
        try {
            return step.get();
        }
        catch (TrinoException e) {
            if (!Failures.isOutcomeUnknown(e)) {
                discard();
            }
            throw e;
        }
    }

    public void discard()
    {
        written.forEach(NewFiles::discardAll);
    }

    // A share for each core, with a partition's files side by side so that few files are open at once.
    private static Stream<List<Marks.Marked>> shares(List<Marks.Marked> parts)
    {
        long rows = parts.stream().mapToLong(marked -> marked.positions().getLongCardinality()).sum();
        int shares = Math.clamp(rows / ROWS_WORTH_A_THREAD, 1, Runtime.getRuntime().availableProcessors());
        List<Marks.Marked> sorted = parts.stream()
                .sorted(Comparator.comparing(marked -> marked.part().rows().file().partitionValues().toString()))
                .toList();
        return Lists.partition(sorted, Math.max(1, Math.ceilDiv(parts.size(), shares))).stream();
    }

    private List<Fragment> remove(List<Marks.Marked> parts, NewFiles files, boolean withFeed)
    {
        ChangeWriter changes = sinks.changeWriter(reader.session(), files, withFeed);
        Snapshot target = sides.target().table();
        List<FileChange> changed = new RowRemover(reader.session(), reader.files(), target.storage(), target.root(), files, changes)
                .remove(parts.stream().map(marked -> RemovedRows.deleted(marked.part().rows().file(), marked.positions())).toList());
        return Stream.concat(changed.stream(), changes.finish().stream()).toList();
    }

    private List<Fragment> add(List<Marks.Marked> parts, NewFiles files, boolean withFeed)
    {
        ChangeWriter changes = sinks.changeWriter(reader.session(), files, withFeed);
        for (Marks.Marked marked : parts) {
            try (Stream<Page> pages = reader.pages(marked, output.definition(), List.of())) {
                pages.forEach(changes::inserted);
            }
        }
        return changes.finish();
    }

    private Fragment seenFromTarget(Fragment fragment)
    {
        StoragePath folder = output.root();
        if (folder.equals(sides.target().root())) {
            return fragment;
        }
        return switch (fragment) {
            case WrittenFile file -> new WrittenFile(
                    folder.resolveUri(file.path()).toUri(),
                    file.partitionValues(),
                    file.size(),
                    file.modificationTime(),
                    file.rows(),
                    file.stats(),
                    file.checksum());
            case FileChange change -> new FileChange(change.path(), change.physicalRows(), change.newVector()
                    .map(vector -> vector.movedTo("p", vector.file(folder).orElseThrow().toUri())));
            default -> fragment;
        };
    }
}
