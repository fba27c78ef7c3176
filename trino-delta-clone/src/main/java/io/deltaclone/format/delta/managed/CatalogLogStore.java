package io.deltaclone.format.delta.managed;

import io.deltaclone.format.delta.json.LogNames;
import io.deltaclone.format.delta.managed.ManagedTable.Commit;
import io.deltaclone.kernel.StagedCommitNames;
import io.deltaclone.storage.LogStore;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.trino.filesystem.TrinoInputFile;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CATALOG_MANAGED;

/**
 * A log's folder together with what a catalog knows of it. Once the table is known to be catalog-managed, listings show each ratified
 * commit under its published name and end at the catalog's latest version, so nothing above has to tell the two kinds apart. Until then
 * this is the folder alone.
 */
public final class CatalogLogStore
        implements LogStore
{
    private final LogStore plain;
    private final StoragePath root;
    private final Optional<ManagingCatalog> own;
    private final ManagingCatalogs catalogs;
    // By their published names. The catalog's word outranks a published file of the same version
    private final Map<String, StoredFile> ratified = new ConcurrentHashMap<>();
    private volatile boolean managed;

    /**
     * @param own the only catalog through which this log may be written
     */
    public CatalogLogStore(LogStore plain, Optional<ManagingCatalog> own, ManagingCatalogs catalogs)
    {
        this.plain = plain;
        this.root = plain.folder().parent();
        this.own = own;
        this.catalogs = catalogs;
        this.managed = catalogs.remember(root);
    }

    public boolean isManaged()
    {
        return managed;
    }

    /**
     * The listings made so far may have been stale.
     */
    public void markManaged()
    {
        managed = true;
    }

    @Override
    public List<StoredFile> listFrom(String firstName)
            throws IOException
    {
        // The catalog comes first: it forgets a commit only once that is published, and then the listing has it
        Optional<ManagedTable> table = ask();
        List<StoredFile> listed = plain.listFrom(firstName);
        return table.map(known -> withCommitsOf(known, listed, firstName)).orElse(listed);
    }

    @Override
    public Optional<List<StoredFile>> listIfShort()
            throws IOException
    {
        Optional<ManagedTable> table = ask();
        return plain.listIfShort().map(listed -> table.map(known -> withCommitsOf(known, listed, "")).orElse(listed));
    }

    private List<StoredFile> withCommitsOf(ManagedTable table, List<StoredFile> listed, String firstName)
    {
        NavigableMap<String, StoredFile> files = new TreeMap<>();
        listed.forEach(file -> files.put(file.path().name(), file));
        for (Commit commit : table.unpublished()) {
            String name = LogNames.commit(commit.version());
            remember(commit);
            files.put(name, new StoredFile(folder().child(name), commit.size(), commit.lastModified()));
        }
        long latest = table.latestVersion();
        // The names of all later versions sort between these two
        files.subMap(LogNames.prefix(latest + 1), "1").clear();
        if (LogNames.commit(latest).compareTo(firstName) >= 0 && !files.containsKey(LogNames.commit(latest))) {
            throw new TrinoException(DELTA_CLONE_BAD_LOG, "Log file %s is missing, though the table's catalog has that version. %s"
                    .formatted(folder().child(LogNames.commit(latest)), "Restore it from a backup"));
        }
        return List.copyOf(files.tailMap(firstName).values());
    }

    /**
     * Empty only if the folder holds every commit, as that of a table does which has no name yet.
     */
    private Optional<ManagedTable> ask()
            throws IOException
    {
        if (!managed) {
            return Optional.empty();
        }
        Optional<ManagedTable> remembered = catalogs.find(own, root, false);
        if (remembered.isPresent() || isAllPublished()) {
            return remembered;
        }
        return Optional.of(catalogs.find(own, root, true).orElseThrow(() -> new TrinoException(DELTA_CLONE_CATALOG_MANAGED,
                ("The table at %s is catalog-managed and may have unpublished commits, and no catalog on this server answers for it. "
                        + "Add a catalog with hive.metastore=unity that has the table, or bring that one back. If it was dropped, "
                        + "call maintain_clones once its catalog has deleted the folder").formatted(root))));
    }

    // A commit is staged before it is ratified, so none is unpublished if no staged file is newer than the published ones.
    private boolean isAllPublished()
            throws IOException
    {
        NavigableMap<Long, Set<Long>> stagedSizes = new TreeMap<>();
        for (StoredFile file : plain.listSubfolder(StagedCommitNames.FOLDER)) {
            StagedCommitNames.versionOf(file.path().name())
                    .ifPresent(version -> stagedSizes.computeIfAbsent(version, _ -> new HashSet<>()).add(file.size()));
        }
        Map.Entry<Long, Set<Long>> newest = stagedSizes.lastEntry();
        return newest == null || plain.listFrom(LogNames.prefix(newest.getKey())).stream()
                .filter(file -> file.path().name().matches("\\d{20}\\.json"))
                .findFirst()
                // A file of another size is no copy: it has been cut short, or its writer has bypassed the catalog
                .filter(file -> !file.path().name().equals(LogNames.commit(newest.getKey())) || newest.getValue().contains(file.size()))
                .isPresent();
    }

    /**
     * Starts a commit that {@link StagedFile#publishIfAbsent} has the catalog ratify. {@link #publish} has to follow.
     *
     * @param proposal asked for once the commit is written
     */
    public StagedFile stageProposal(long version, Supplier<Proposal> proposal)
            throws IOException
    {
        ManagedTable table = writable();
        // A catalog holds only so many unpublished commits, and other writers may have left theirs
        new StagedCommits(plain).publish(table);
        return new ProposedCommit(plain, table, this::writable, version, proposal, this::remember);
    }

    /**
     * On local disk, Delta Kernel can stage no commit unless their folder exists. An empty one would not outlast upkeep.
     */
    public void makeStagingFolder()
            throws IOException
    {
        if (root.isLocal()) {
            try (StagedFile file = plain.stage(StagedCommitNames.FOLDER + "/_keep")) {
                file.publish();
            }
        }
    }

    /**
     * Publishes every commit that has been ratified.
     */
    public void publish()
            throws IOException
    {
        new StagedCommits(plain).publish(writable());
    }

    private ManagedTable writable()
    {
        return own.flatMap(catalog -> catalog.find(root, true)).orElseThrow(() -> new TrinoException(DELTA_CLONE_CATALOG_MANAGED,
                ("Can't write to the table at %s: it is catalog-managed, and has been dropped or belongs to another catalog. "
                        + "Run the statement in the catalog that manages it").formatted(root)));
    }

    private void remember(Commit commit)
    {
        ratified.put(LogNames.commit(commit.version()), new StagedCommits(plain).fileOf(commit));
    }

    @Override
    public TrinoInputFile open(String name)
    {
        StoredFile staged = ratified.get(name);
        return staged == null ? plain.open(name) : plain.open(staged);
    }

    @Override
    public TrinoInputFile open(StoredFile file)
    {
        return plain.open(ratified.getOrDefault(file.path().name(), file));
    }

    @Override
    public StoragePath folder()
    {
        return plain.folder();
    }

    @Override
    public List<StoredFile> listSubfolder(String name)
            throws IOException
    {
        return plain.listSubfolder(name);
    }

    @Override
    public StagedFile stageCommit(long version)
            throws IOException
    {
        return plain.stageCommit(version);
    }

    @Override
    public StagedFile stage(String name)
            throws IOException
    {
        return plain.stage(name);
    }

    @Override
    public void delete(Collection<StoredFile> files)
            throws IOException
    {
        plain.delete(files);
    }
}
