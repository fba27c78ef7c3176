package io.deltaclone.protect.drop;

import com.google.common.collect.Lists;
import io.airlift.log.Logger;
import io.deltaclone.error.Failures;
import io.deltaclone.protect.Cleanup;
import io.deltaclone.protect.Deletable;
import io.deltaclone.protect.entry.DroppedTable;
import io.deltaclone.protect.entry.DroppedTable.State;
import io.deltaclone.protect.entry.Keys;
import io.deltaclone.protect.registry.KeptFiles;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.storage.TableFolders;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Takes back a dropped table's claims and deletes its files, each as soon as no clone needs it. Its entry in the registry goes last, so
 * that upkeep can go on from any point.
 */
record DroppedFolder(Registry registry, Cleanup cleanup, DroppedTable table)
{
    private static final Logger log = Logger.get(DroppedFolder.class);
    private static final Pattern LATER_COMMIT = Pattern.compile("(?!0{20})\\d{20}\\.(json|crc)");

    /**
     * For a table that has no name and is not to be undropped.
     *
     * @param mustKnowNeeds whether to fail, rather than keep all files, if a registry or a clone can't be read
     */
    void dispose(boolean mustKnowNeeds)
            throws IOException
    {
        if (table.recoverableUntil().isPresent()) {
            record(State.DELETING);
        }
        boolean released = release();
        Optional<Deletable> deletable = deletable(mustKnowNeeds);
        boolean unneeded = released && deletable.filter(Deletable::isWholeFolder).isPresent();
        // What lies behind a link is not ours to delete, and clones may be reading through the link itself
        if (new RealPaths(storage()).isLink(table.location())) {
            if (unneeded) {
                storage().delete(table.state() == State.LISTED ? List.of() : List.of(table.location()));
                forget();
            }
            else if (table.state() != State.LISTED) {
                record(State.DELETING);
            }
            return;
        }
        if (table.state() != State.LISTED) {
            if (unneeded && deleteAtOnce()) {
                Failures.tolerate("forget the dropped table", table.name(), this::forget);
                return;
            }
            // The list keeps a later cleanup from deleting what someone else has put there since
            try (Stream<StoredFile> files = storage().list(table.location())) {
                kept().write(files.map(StoredFile::path).iterator());
            }
            record(State.LISTED);
        }
        deleteLog();
        if (deletable.isPresent()) {
            free(deletable.get(), released);
        }
    }

    // A running job may still claim, and copy into the folder. Then upkeep comes back to it.
    private boolean release()
    {
        try {
            if (cleanup.hasRunningJob()) {
                return false;
            }
            cleanup.forgetClone();
            return true;
        }
        catch (TrinoException e) {
            log.warn(e, "Could not take back the claims of %s", table.name());
            return false;
        }
    }

    private Optional<Deletable> deletable(boolean mustKnowNeeds)
    {
        try {
            return Optional.of(cleanup.deletable());
        }
        catch (TrinoException e) {
            if (mustKnowNeeds) {
                throw e;
            }
            log.warn(e, "Keeping all files of the dropped table %s", table.name());
            return Optional.empty();
        }
    }

    private boolean deleteAtOnce()
    {
        try {
            // The log goes first, so that a half-deleted folder is never taken for a table
            cleanup.checkHeld();
            storage().deleteFolder(TableFolders.logFolder(table.location()));
            cleanup.checkHeld();
            storage().deleteFolder(table.location());
            return true;
        }
        catch (IOException | UncheckedIOException e) {
            log.warn(e, "Could not delete %s at once", table.location());
            return false;
        }
    }

    private void deleteLog()
            throws IOException
    {
        StoragePath logFolder = TableFolders.logFolder(table.location());
        // Read first, so that nothing is deleted on a damaged list's word
        kept().read().close();
        cleanup.checkHeld();
        storage().deleteFolder(logFolder);
    }

    private void free(Deletable deletable, boolean released)
            throws IOException
    {
        RealPaths realPaths = new RealPaths(storage());
        StoragePath realRoot = realPaths.of(table.location());
        try (Stream<StoragePath> files = kept().read()) {
            // A folder on the way may have become a link since the drop
            cleanup.delete(files.filter(file -> deletable.test(file) && realRoot.contains(realPaths.of(file.parent()))).iterator());
        }
        long left;
        try (Stream<StoragePath> files = kept().read()) {
            left = kept().write(files.filter(deletable::isClaimed).iterator());
        }
        boolean finished = left == 0 && released;
        if (finished) {
            // What a job that the drop overtook has written since is on no list
            try (Stream<StoredFile> files = storage().list(table.location())) {
                cleanup.delete(files.map(StoredFile::path).filter(file -> JobFiles.isOne(table.location(), file) && deletable.test(file))
                        .iterator());
            }
        }
        storage().deleteEmptyFolders(table.location());
        if (finished) {
            forget();
        }
    }

    /**
     * Whether the folder describes a table that someone has written to, or put there, since the drop.
     */
    boolean isInUseAgain()
            throws IOException
    {
        List<StoredFile> found = description();
        // A writer that the drop overtook may have put a commit where the log was. That alone is no table
        if (table.state() == State.LISTED && found.stream().allMatch(file -> LATER_COMMIT.matcher(file.path().name()).matches())) {
            return false;
        }
        if (found.stream().anyMatch(file -> file.lastModified().isAfter(table.droppedAt()))) {
            return true;
        }
        if (table.state() != State.LISTED) {
            return false;
        }
        Set<StoragePath> unlisted = new HashSet<>(Lists.transform(found, StoredFile::path));
        try (Stream<StoragePath> files = kept().read()) {
            files.forEach(unlisted::remove);
        }
        return !unlisted.isEmpty();
    }

    /**
     * The files of its Delta log, or its Iceberg metadata files.
     */
    List<StoredFile> description()
            throws IOException
    {
        List<StoredFile> found = new ArrayList<>();
        for (StoragePath folder : TableFolders.descriptionFolders(table.location())) {
            try (Stream<StoredFile> files = storage().list(folder)) {
                files.filter(file -> TableFolders.tableDescribedBy(file.path()).equals(Optional.of(table.location()))).forEach(found::add);
            }
        }
        return found;
    }

    /**
     * Leaves the folder as it is.
     */
    void forget()
    {
        if (table.managed()) {
            kept().delete();
        }
        registry.dropped().delete(Keys.of(table));
    }

    void record(State state)
    {
        registry.dropped().put(Keys.of(table), table.in(state));
    }

    private KeptFiles kept()
    {
        return registry.keptFiles(table.location());
    }

    private Storage storage()
    {
        return registry.storage();
    }
}
