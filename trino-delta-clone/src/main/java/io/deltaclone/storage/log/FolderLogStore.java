package io.deltaclone.storage.log;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableList;
import io.deltaclone.storage.FileStore;
import io.deltaclone.storage.LogStore;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.storage.local.LocalPaths;
import io.trino.filesystem.TrinoInputFile;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

/**
 * All of a log store but the commit: plain files in a folder.
 */
public abstract class FolderLogStore
        implements LogStore
{
    private static final int VERSION_DIGITS = 20;
    private static final Pattern VERSIONED_NAME = Pattern.compile("^00[0-9]{18}\\.");

    protected final FileStore store;
    private final StoragePath folder;

    protected FolderLogStore(FileStore store, StoragePath tableRoot)
    {
        this.store = requireNonNull(store, "store is null");
        this.folder = TableFolders.logFolder(tableRoot);
    }

    protected static String commitName(long version)
    {
        return Strings.padStart(Long.toString(version), VERSION_DIGITS, '0') + ".json";
    }

    @Override
    public StoragePath folder()
    {
        return folder;
    }

    @Override
    public List<StoredFile> listFrom(String firstName)
            throws IOException
    {
        return completed(store.listChildren(folder, firstName), firstName);
    }

    protected final List<StoredFile> completed(List<StoredFile> listing, String firstName)
            throws IOException
    {
        List<StoredFile> files = new ArrayList<>(listing);
        files.addAll(commitsMissedBy(files, firstName));
        return sorted(files);
    }

    @Override
    public List<StoredFile> listSubfolder(String name)
            throws IOException
    {
        return sorted(store.listChildren(folder.child(name), ""));
    }

    @Override
    public TrinoInputFile open(String name)
    {
        return store.inputFile(folder.child(name), OptionalLong.empty());
    }

    @Override
    public TrinoInputFile open(StoredFile file)
    {
        return store.inputFile(file.path(), OptionalLong.of(file.size()));
    }

    @Override
    public StagedFile stage(String name)
            throws IOException
    {
        return store.stage(folder.child(name), newSimpleAggregatedMemoryContext());
    }

    @Override
    public void delete(Collection<StoredFile> files)
            throws IOException
    {
        Map<StoragePath, List<StoragePath>> byParent = files.stream().map(StoredFile::path).collect(groupingBy(StoragePath::parent, LinkedHashMap::new, Collectors.toList()));
        for (Map.Entry<StoragePath, List<StoragePath>> siblings : byParent.entrySet()) {
            if (belongsToTable(siblings.getKey())) {
                store.delete(siblings.getValue());
            }
        }
    }

    // What lies behind a link out of the table may be another table's log.
    private boolean belongsToTable(StoragePath logFolder)
            throws IOException
    {
        return !logFolder.isLocal() || LocalPaths.resolveLinks(folder.parent()).contains(LocalPaths.resolveLinks(logFolder));
    }

    // A listing takes time, so it can show a later version and yet miss one that was committed while it ran.
    private List<StoredFile> commitsMissedBy(List<StoredFile> listing, String firstName)
            throws IOException
    {
        Set<String> names = listing.stream().map(file -> file.path().name()).collect(toImmutableSet());
        LongSummaryStatistics versions = names.stream()
                .filter(VERSIONED_NAME.asPredicate())
                .mapToLong(name -> Long.parseLong(name, 0, VERSION_DIGITS, 10))
                .summaryStatistics();
        List<StoredFile> missed = new ArrayList<>();
        for (long version = versions.getMax(); version >= versions.getMin(); version--) {
            String name = commitName(version);
            if (!names.contains(name) && name.compareTo(firstName) >= 0) {
                Optional<StoredFile> commit = store.find(folder.child(name));
                if (commit.isEmpty()) {
                    break;
                }
                missed.add(commit.get());
            }
        }
        return missed;
    }

    private static List<StoredFile> sorted(List<StoredFile> siblings)
    {
        return ImmutableList.sortedCopyOf(comparing(file -> file.path().path()), siblings);
    }
}
