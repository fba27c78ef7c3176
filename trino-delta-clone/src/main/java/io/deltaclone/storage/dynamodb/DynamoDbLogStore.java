package io.deltaclone.storage.dynamodb;

import io.airlift.log.Logger;
import io.deltaclone.storage.FileStore;
import io.deltaclone.storage.OutcomeUnknownException;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.storage.log.FolderLogStore;
import io.deltaclone.storage.log.StagedCommit;
import io.deltaclone.storage.object.ContentDigest;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static com.google.common.io.Files.getNameWithoutExtension;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static java.util.UUID.randomUUID;

/**
 * The protocol of Spark's S3DynamoDBLogStore. A commit is written to a temporary file, claimed by an item in DynamoDB,
 * copied to its name, and marked complete. The claim decides; whoever finds an incomplete item does the last two steps.
 */
final class DynamoDbLogStore
        extends FolderLogStore
{
    private static final Logger log = Logger.get(DynamoDbLogStore.class);
    private static final String TEMP_FOLDER = ".tmp";

    private final CommitItems items;

    DynamoDbLogStore(FileStore store, StoragePath tableRoot, CommitItems items)
    {
        super(store, tableRoot);
        this.items = items;
    }

    @Override
    public List<StoredFile> listFrom(String firstName)
            throws IOException
    {
        Optional<CommitItem> latest = items.findLatest();
        if (latest.isPresent() && !latest.get().complete()) {
            try {
                recover(latest.get());
            }
            catch (TrinoException e) {
                // With no log at all, the item has merely outlived its table.
                if (!super.listFrom("").isEmpty()) {
                    throw e;
                }
            }
        }
        return super.listFrom(firstName);
    }

    @Override
    public StagedFile stageCommit(long version)
            throws IOException
    {
        String name = commitName(version);
        CommitItem item = new CommitItem(name, "%s/%s.%s".formatted(TEMP_FOLDER, name, randomUUID()), false, Optional.empty());
        StagedFile temporary = super.stage(item.tempPath());
        return new StagedCommit(temporary, () -> commit(version, item, temporary));
    }

    // An item for a checkpoint would pass for the latest commit, and the store may have no conditional writes.
    @Override
    public StagedFile stage(String name)
            throws IOException
    {
        StagedFile file = super.stage(name);
        return new StagedFile()
        {
            @Override
            public OutputStream output()
            {
                return file.output();
            }

            @Override
            public void publish()
                    throws IOException
            {
                file.publish();
            }

            @Override
            public boolean publishIfAbsent()
                    throws IOException
            {
                if (exists(name)) {
                    return false;
                }
                file.publish();
                return true;
            }

            @Override
            public void close()
                    throws IOException
            {
                file.close();
            }
        };
    }

    // Spark leaves temporary files for ever. Once a commit has expired, nobody can need its copy.
    @Override
    public void delete(Collection<StoredFile> files)
            throws IOException
    {
        super.delete(files);
        Set<String> commits = files.stream().map(file -> file.path().name()).filter(name -> name.endsWith(".json")).collect(toImmutableSet());
        if (!commits.isEmpty()) {
            super.delete(listSubfolder(TEMP_FOLDER).stream()
                    .filter(file -> commits.contains(getNameWithoutExtension(file.path().name())))
                    .toList());
        }
    }

    private boolean commit(long version, CommitItem item, StagedFile temporary)
            throws IOException
    {
        if (exists(item.fileName())) {
            return false;
        }
        if (version > 0) {
            finishPrevious(commitName(version - 1));
        }
        else {
            // A deleted table's last item expires after its first, and would stop the new table at that version.
            Optional<CommitItem> latest = items.findLatest();
            if (latest.isPresent() && !latest.get().isExpired()) {
                yieldTo(latest.get());
                return false;
            }
        }
        CommitItem holder = claim(item, temporary);
        if (!holder.tempPath().equals(item.tempPath())) {
            discard(item);
            yieldTo(holder);
            return false;
        }
        return finishOwn(item);
    }

    private CommitItem claim(CommitItem item, StagedFile temporary)
            throws IOException
    {
        try {
            temporary.publish();
            CommitItem holder = items.claim(item);
            if (holder.isExpired() && !exists(holder.fileName())) {
                items.deleteExpired();
                return items.claim(item);
            }
            return holder;
        }
        catch (OutcomeUnknownException e) {
            // The temporary file may be the commit.
            throw e;
        }
        catch (IOException | RuntimeException e) {
            discard(item);
            throw e;
        }
    }

    // The caller is about to read the winner's commit.
    private void yieldTo(CommitItem winner)
            throws IOException
    {
        if (!winner.complete()) {
            recover(winner);
        }
        else if (!exists(winner.fileName())) {
            throw staleItems(winner);
        }
    }

    private void finishPrevious(String name)
            throws IOException
    {
        Optional<CommitItem> previous = items.find(name);
        if (previous.isPresent() && !previous.get().complete()) {
            recover(previous.get());
        }
        else if (!exists(name)) {
            throw new IOException("Cannot commit after %s, which does not exist".formatted(folder().child(name)));
        }
    }

    /**
     * @return false if a writer that does not use these items has taken the name
     */
    private boolean finishOwn(CommitItem item)
            throws OutcomeUnknownException
    {
        boolean ours = true;
        try {
            if (!copyIfAbsent(item)) {
                ours = isCopyOfTemporary(item);
            }
            items.markComplete(item);
        }
        catch (OutcomeUnknownException e) {
            throw e;
        }
        catch (IOException | RuntimeException e) {
            log.warn(e, "%s is committed, and left for the next reader or writer to finish", folder().child(item.fileName()));
        }
        return ours;
    }

    private boolean isCopyOfTemporary(CommitItem item)
            throws OutcomeUnknownException
    {
        try {
            return digest(item.fileName()).equals(digest(item.tempPath()));
        }
        catch (IOException | RuntimeException e) {
            throw new OutcomeUnknownException("Cannot tell whether %s is this commit or another writer's: %s".formatted(folder().child(item.fileName()), e.getMessage()), e);
        }
    }

    private void recover(CommitItem item)
            throws IOException
    {
        copyIfAbsent(item);
        items.markComplete(item);
    }

    // Racing recoveries may both copy, but they copy the same bytes.
    private boolean copyIfAbsent(CommitItem item)
            throws IOException
    {
        if (exists(item.fileName())) {
            return false;
        }
        StoragePath tempPath = folder().child(item.tempPath());
        if (!folder().contains(tempPath)) {
            throw new TrinoException(DELTA_CLONE_BAD_LOG, "One of %s has the tempPath '%s', which lies outside the log".formatted(items, item.tempPath()));
        }
        StoredFile content = store.find(tempPath).orElseThrow(() -> staleItems(item));
        store.copy(open(content), content.size(), folder().child(item.fileName()));
        return true;
    }

    private void discard(CommitItem item)
    {
        try {
            store.delete(List.of(folder().child(item.tempPath())));
        }
        catch (IOException | RuntimeException e) {
            log.warn(e, "Cannot delete %s", folder().child(item.tempPath()));
        }
    }

    private boolean exists(String name)
            throws IOException
    {
        return store.find(folder().child(name)).isPresent();
    }

    private ContentDigest digest(String name)
            throws IOException
    {
        try (InputStream content = open(name).newStream()) {
            return ContentDigest.of(content);
        }
    }

    private TrinoException staleItems(CommitItem item)
    {
        String waiting = item.expiry().map("try again after %s, when the record expires, or "::formatted).orElse("");
        return new TrinoException(
                DELTA_CLONE_BAD_LOG,
                "DynamoDB records the commit %s, but its file is gone. If an earlier table at this location was deleted, %suse another location, or delete %s (aws dynamodb delete-item, with the key tablePath and fileName, for '%s' and each earlier commit)"
                        .formatted(folder().child(item.fileName()), waiting, items, item.fileName()));
    }
}
