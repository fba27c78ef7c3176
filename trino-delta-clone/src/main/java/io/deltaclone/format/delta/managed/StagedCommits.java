package io.deltaclone.format.delta.managed;

import io.deltaclone.format.delta.json.ActionKind;
import io.deltaclone.format.delta.json.CommitFileReader;
import io.deltaclone.format.delta.json.LogNames;
import io.deltaclone.format.delta.managed.ManagedTable.Commit;
import io.deltaclone.kernel.StagedCommitNames;
import io.deltaclone.storage.LogStore;
import io.deltaclone.storage.OutcomeUnknownException;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.CommitInfo;
import io.trino.filesystem.TrinoInputFile;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.io.InputStream;
import java.util.EnumSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;

/**
 * The staged commits in one log's folder, and their published copies.
 */
record StagedCommits(LogStore plain)
{
    private static final int MAX_COPY_ATTEMPTS = 5;

    StoredFile fileOf(Commit commit)
    {
        if (!StagedCommitNames.versionOf(commit.fileName()).equals(OptionalLong.of(commit.version()))) {
            throw new TrinoException(DELTA_CLONE_BAD_LOG, ("The catalog gives '%s' as version %s of the table at %s, which is not the name "
                    + "of a staged commit. Tell its administrator")
                    .formatted(commit.fileName(), commit.version(), plain.folder().parent()));
        }
        StoragePath path = plain.folder().child(StagedCommitNames.FOLDER).child(commit.fileName());
        return new StoredFile(path, commit.size(), commit.lastModified());
    }

    /**
     * Copies the ratified commits into the log, in order, and then tells the catalog. Any number of writers may do this at once.
     */
    void publish(ManagedTable table)
            throws IOException
    {
        for (Commit commit : table.unpublished()) {
            publish(commit);
        }
        if (!table.unpublished().isEmpty()) {
            table.reportPublished(table.unpublished().getLast().version());
        }
    }

    private void publish(Commit commit)
            throws IOException
    {
        String name = LogNames.commit(commit.version());
        for (int attempt = 0; !plain.open(name).exists(); attempt++) {
            if (attempt == MAX_COPY_ATTEMPTS) {
                throw new IOException("Can't publish " + plain.folder().child(name));
            }
            if (copy(commit, name)) {
                return;
            }
        }
        // Once the catalog has forgotten its commit, this file would take that one's place
        if (plain.open(name).length() < commit.size() || !isPublishedAs(commit)) {
            throw new TrinoException(DELTA_CLONE_BAD_LOG, ("Log file %s is not the commit that the table's catalog has ratified, which is "
                    + "%s. A writer has bypassed the catalog, or was cut off while copying. Move that log file out of the table's folder")
                    .formatted(plain.folder().child(name), commit.fileName()));
        }
    }

    private boolean copy(Commit commit, String name)
            throws IOException
    {
        try (InputStream input = plain.open(fileOf(commit)).newStream(); StagedFile copy = plain.stage(name)) {
            if (input.transferTo(copy.output()) != commit.size()) {
                throw new IOException("%s does not have the %s bytes that were ratified".formatted(fileOf(commit).path(), commit.size()));
            }
            return copy.publishIfAbsent();
        }
        catch (OutcomeUnknownException _) {
            // It is only a copy, so the caller looks again
            return false;
        }
    }

    /**
     * Whether the published file of that version is this commit. The protocol has each commit name its transaction.
     */
    boolean isPublishedAs(Commit commit)
    {
        return transactionOf(plain.open(LogNames.commit(commit.version()))).equals(transactionOf(plain.open(fileOf(commit))));
    }

    private static Optional<String> transactionOf(TrinoInputFile commit)
    {
        try (Stream<Action> actions = new CommitFileReader(commit, EnumSet.of(ActionKind.COMMIT_INFO)).stream()) {
            return actions.findFirst().flatMap(info -> ((CommitInfo) info).text("txnId"));
        }
    }
}
