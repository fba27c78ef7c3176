package io.deltaclone.operation.merge.row;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.json.ActionSpool;
import io.deltaclone.operation.merge.side.Sides;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.write.FileChanges;
import io.deltaclone.write.common.Fragment.FeedFile;
import io.deltaclone.write.common.Fragment.FileChange;
import io.deltaclone.write.common.Fragment.WrittenFile;
import io.deltaclone.write.common.Fragments;
import io.deltaclone.write.common.WriteTarget;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static java.util.function.Function.identity;

/**
 * Writes the files that carry out a merge's {@link RowEdits}. They can be taken back until they are committed.
 */
public final class RowWriter
{
    private static final long ROWS_WORTH_A_THREAD = 10_000;
    private static final int PARTS_SORTED_AT_ONCE = 4096;
    private static final int FILES_DELETED_AT_ONCE = 1000;

    private final RowReader reader;
    private final Sides sides;
    private final Storage storage;
    private final WriteTarget output;
    private final Fragments written = new Fragments();

    /**
     * @param storage that of the output's folder
     */
    public RowWriter(RowReader reader, Sides sides, Storage storage, WriteTarget output)
    {
        this.reader = reader;
        this.sides = sides;
        this.storage = storage;
        this.output = output;
    }

    /**
     * @return the actions for the target's log, which name files in another folder by their full paths
     */
    public ActionSpool write(RowEdits edits)
    {
        // A feed's readers need no change files for a commit that only adds rows
        boolean withFeed = output.writesChangeFeed() && edits.removes();
        write(new Editing(storage, output, sides.target().root(), true, withFeed), edits.removed());
        write(new Editing(storage, output, sides.target().root(), false, withFeed), edits.added());

        ActionSpool actions = new ActionSpool();
        Stream<FileChange> changes = written.of(FileChange.class).map(this::seenFromTarget);
        FileChanges.addActions(sides.target().table()::files, changes, System.currentTimeMillis(), actions);
        written.of(WrittenFile.class).map(this::seenFromTarget).forEach(actions::add);
        written.of(FeedFile.class).map(FeedFile::toAction).forEach(actions::add);
        return actions;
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
        StoragePath folder = output.root();
        Stream<StoragePath> files = Streams.concat(
                written.of(WrittenFile.class).map(file -> folder.resolveUri(file.path())),
                written.of(FeedFile.class).map(file -> folder.resolveUri(file.path())),
                written.of(FileChange.class).flatMap(change -> change.newVector().flatMap(vector -> vector.file(folder)).stream()));
        Failures.tolerate("delete the files of a failed merge in", folder, () ->
                Iterators.partition(files.iterator(), FILES_DELETED_AT_ONCE).forEachRemaining(this::delete));
    }

    private void delete(List<StoragePath> files)
    {
        try {
            storage.delete(Set.copyOf(files));
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void write(Editing editing, RowEdits.Selection rows)
    {
        if (rows.rows() == 0) {
            return;
        }
        try (Stream<Marks.Marked> parts = rows.parts().get()) {
            Stream<Editing.Share> shares = Streams.stream(Iterators.partition(parts.iterator(), PARTS_SORTED_AT_ONCE))
                    .flatMap(this::shares);
            reader.runner().run(editing, shares, identity(), (_, fragment) -> written.add(fragment));
        }
    }

    // A share for each core, with a partition's files side by side so that few files are open at once.
    private Stream<Editing.Share> shares(List<Marks.Marked> parts)
    {
        long rows = parts.stream().mapToLong(marked -> marked.positions().getLongCardinality()).sum();
        int shares = Math.clamp(rows / ROWS_WORTH_A_THREAD, 1, reader.runner().cores());
        List<Editing.Rows> sorted = parts.stream()
                .sorted(Comparator.comparing(marked -> marked.part().rows().file().partitionValues().toString()))
                .map(marked -> Editing.Rows.of(reader.source(marked.part(), output.definition()), marked.positions()))
                .toList();
        return Lists.partition(sorted, Math.ceilDiv(parts.size(), shares)).stream().map(Editing.Share::new);
    }

    private AddFile seenFromTarget(WrittenFile file)
    {
        AddFile add = file.toAction();
        return isInTarget() ? add : add.withLocation(output.root().resolveUri(file.path()).toUri(), Optional.empty());
    }

    private FileChange seenFromTarget(FileChange change)
    {
        if (isInTarget()) {
            return change;
        }
        return new FileChange(
                change.path(),
                change.physicalRows(),
                change.newVector().map(vector -> vector.movedTo("p", vector.file(output.root()).orElseThrow().toUri())));
    }

    private boolean isInTarget()
    {
        return output.root().equals(sides.target().root());
    }
}
