package io.deltaclone.operation.purge;

import com.google.common.base.Splitter;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.protect.Deletable;
import io.deltaclone.protect.FolderFiles;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.ChangeFile;
import io.deltaclone.table.file.FileQuery;

import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Says what each file in a table's folder is to a purge.
 */
final class FolderContents
{
    // The hidden folders that engines fill from a table's rows. Any other may be the only copy of something, such as a stream's position
    private static final Set<String> DERIVED_FOLDERS =
            Set.of(ChangeFile.FOLDER, "_delta_index", "_symlink_format_manifest", "_temporary");

    enum Kind
    {
        LOG,
        LIVE,
        OLD,
        /**
         * Old, and needed by a clone.
         */
        CLAIMED,
        /**
         * Another table's or another tool's.
         */
        FOREIGN,
    }

    private final StoragePath root;
    private final Deletable deletable;
    private final RealPaths realPaths;
    private final FolderFiles live;

    /**
     * @param stays accepts the live files that are not about to be rewritten
     */
    FolderContents(Snapshot table, Predicate<AddFile> stays, Deletable deletable)
    {
        this.root = table.root();
        this.deletable = deletable;
        this.realPaths = new RealPaths(table.storage());
        this.live = FolderFiles.in(table.storage(), root);
        try (Stream<AddFile> files = table.files(FileQuery.WITHOUT_STATS)) {
            live.addAll(table, files.filter(stays));
        }
    }

    /**
     * @param file a path from a listing of the folder
     */
    Kind kindOf(StoragePath file)
    {
        if (live.contains(file) || isChecksumOfLiveFile(file)) {
            return Kind.LIVE;
        }
        // Live files may lie behind a link to a folder
        if (!deletable.isOwn(file) || (file.isLocal() && TableFolders.isMounted(realPaths.of(file)))) {
            return Kind.FOREIGN;
        }
        if (TableFolders.logFolder(root).contains(file)) {
            return Kind.LOG;
        }
        if (isInAnotherToolsFolder(file)) {
            return Kind.FOREIGN;
        }
        return deletable.isClaimed(file) ? Kind.CLAIMED : Kind.OLD;
    }

    // Hadoop puts .x.crc beside a file x.
    private boolean isChecksumOfLiveFile(StoragePath file)
    {
        String name = file.name();
        return name.matches("\\.[^.].*\\.crc") && live.contains(file.parent().child(name.substring(1, name.length() - ".crc".length())));
    }

    private boolean isInAnotherToolsFolder(StoragePath file)
    {
        List<String> segments = Splitter.on('/').splitToList(root.relativize(file).orElseThrow());
        String top = segments.getFirst();
        // Iceberg readers may be served from metadata. A name with an equals sign is a partition's, perhaps of an earlier layout
        return segments.size() > 1
                && (top.equals("metadata") || top.startsWith("_") || top.startsWith("."))
                && !top.contains("=")
                && !DERIVED_FOLDERS.contains(top);
    }
}
