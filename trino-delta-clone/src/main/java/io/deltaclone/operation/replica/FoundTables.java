package io.deltaclone.operation.replica;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Sets;
import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.LateStart;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.call.Problems;
import io.deltaclone.operation.lineage.RefreshCommit;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.DroppedTable;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.storage.UriCodec;
import io.deltaclone.table.BranchName;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_LOCATION;
import static java.util.Comparator.comparing;
import static java.util.Locale.ENGLISH;

/**
 * Finds the Delta tables under a folder and the names that they had, from the folder alone.
 */
record FoundTables(Call call, CloneCatalog catalog, StoragePath folder, String schema)
{
    private static final Pattern MANAGED_SUFFIX = Pattern.compile("(?<=.)-[0-9a-f]{32}$");

    /**
     * @param listed the manifest's names and folders
     * @return by name; a name that several folders had has them all
     */
    ListMultimap<String, StoragePath> find(Map<String, String> listed, Problems problems)
    {
        Set<StoragePath> tables = tableFolders();
        ListMultimap<String, StoragePath> found = MultimapBuilder.treeKeys().arrayListValues().build();
        listed.forEach((name, path) -> Optional.of(folder.child(path))
                .filter(tables::contains)
                .ifPresent(table -> found.put(name, table)));
        Map<String, StoragePath> settled = ImmutableMap.copyOf(found.entries());
        // Made since the last refresh, or no replica at all
        for (StoragePath table : Sets.difference(tables, Set.copyOf(found.values()))) {
            call.checkCancelled().run();
            problems.attempt(table, () -> nameOf(table)
                    .filter(name -> Optional.ofNullable(settled.get(name)).map(rival -> isNewer(table, rival)).orElse(true))
                    .ifPresent(name -> found.put(name, table)));
        }
        return found;
    }

    // An older one has lost its name to the listed table. A newer one may have taken it since the manifest was written.
    private boolean isNewer(StoragePath table, StoragePath listed)
    {
        return catalog.log(call.session(), table).latest().timestamp().isAfter(catalog.log(call.session(), listed).latest().timestamp());
    }

    private Set<StoragePath> tableFolders()
    {
        Storage storage = catalog.storage(call.session());
        storage.checkAllowed(folder);
        Set<StoragePath> tables = new TreeSet<>(comparing(StoragePath::canonical));
        try (Stream<StoredFile> files = storage.list(folder)) {
            files.forEach(file -> {
                call.checkCancelled().run();
                StoragePath table = file.path().parent().parent();
                if (folder.contains(table) && file.path().parent().equals(TableFolders.logFolder(table))) {
                    tables.add(table);
                }
            });
        }
        catch (IOException | UncheckedIOException e) {
            throw Failures.ofStorage("list", folder, e);
        }
        if (tables.contains(folder)) {
            throw new TrinoException(DELTA_CLONE_INVALID_LOCATION, ("Location %s is a table's folder. Call register_table, or give the "
                    + "folder above it").formatted(folder));
        }
        return tables;
    }

    /**
     * Empty for what had no name in its schema: a branch, a dropped table, or a clone that has no version yet.
     */
    private Optional<String> nameOf(StoragePath table)
    {
        DeltaLog log = catalog.log(call.session(), table);
        if (catalog.registry(call.session()).findDrop(table).filter(DroppedTable::managed).isPresent()) {
            return Optional.empty();
        }
        return log.findLatest().filter(_ -> !new LateStart(log).isPending()).flatMap(snapshot -> {
            Optional<Lineage> lineage = Lineage.of(snapshot);
            String name = lineage.flatMap(found -> RefreshCommit.last(snapshot, found)).flatMap(RefreshCommit::name)
                    .orElseGet(() -> UriCodec.decode(MANAGED_SUFFIX.matcher(table.name()).replaceFirst("")))
                    .toLowerCase(ENGLISH);
            boolean isBranch = BranchName.parse(new SchemaTableName(schema, name))
                    .filter(branch -> lineage.flatMap(Lineage::sourceName)
                            .map(source -> BranchName.parse(source).map(BranchName::table).orElse(source))
                            .filter(source -> source.getTableName().equals(branch.table().getTableName()))
                            .isPresent())
                    .isPresent();
            return Optional.of(name).filter(_ -> !isBranch);
        });
    }
}
