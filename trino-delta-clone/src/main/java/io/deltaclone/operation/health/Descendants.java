package io.deltaclone.operation.health;

import com.google.common.collect.Sets;
import com.google.inject.Inject;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.error.Failures;
import io.deltaclone.operation.call.CloneRights;
import io.deltaclone.operation.call.TableWork;
import io.deltaclone.protect.CatalogDirectory;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.CloneRecord;
import io.deltaclone.protect.registry.ListedClone;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.table.TableName;
import io.trino.spi.connector.ConnectorSession;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds where a table's data has gone.
 */
public final class Descendants
{
    private final CloneCatalog catalog;
    private final CatalogDirectory directory;

    /**
     * @param names none if only its folder is left
     */
    public record Descendant(CloneRecord record, List<TableName> names)
    {
        /**
         * Only the called catalog and those attached to it can be asked, so the names in any other are all shown.
         */
        public Stream<TableName> visibleNames(CloneCatalog called, CloneRights rights)
        {
            return names.stream().filter(name -> called.inGroup(name.catalog())
                    .map(keeper -> !rights.in(keeper).visible(List.of(name.inCatalog())).isEmpty())
                    .orElse(true));
        }
    }

    private record Recorded(Registry registry, CloneRecord record) {}

    private record Unread(Registry registry, ListedClone listed)
    {
        Stream<Recorded> read()
        {
            return listed.read().map(clone -> new Recorded(registry, clone)).stream();
        }
    }

    @Inject
    Descendants(CloneCatalog catalog, CatalogDirectory directory)
    {
        this.catalog = catalog;
        this.directory = directory;
    }

    /**
     * Its clones and theirs, and those of the tables that had its name before, unless they are known to hold neither a table nor a claim.
     */
    public List<Descendant> of(ConnectorSession session, OpenTable table)
    {
        TableWork work = new TableWork(catalog.config().getTableConcurrency(), () -> {});
        List<Unread> unread = new ArrayList<>();
        Set<StoragePath> borrowers = new HashSet<>();
        for (Registry.Interests interests : catalog.registries().interestsIn(session.getIdentity(), table.root())) {
            interests.registry().clones().list().forEach(clone -> unread.add(new Unread(interests.registry(), clone)));
            interests.claims().forEach(claim -> borrowers.add(claim.borrower()));
        }
        Set<String> origins = new HashSet<>(Set.of(table.root().canonical(), catalog.qualify(table.name()).toString()));
        Set<String> furtherSigns = furtherSigns(table);
        List<Recorded> candidates = new ArrayList<>();
        Map<StoragePath, Recorded> found = new LinkedHashMap<>();
        // A table in between may have lost its lineage, as to CREATE OR REPLACE, so each one found is followed in turn
        for (int known = -1; known < found.size(); ) {
            known = found.size();
            Predicate<ListedClone> mayDescend = ListedClone.mayComeFrom(Sets.union(origins, furtherSigns))
                    .or(ListedClone.liesIn(borrowers));
            candidates.addAll(work.flatMap(unread.stream().filter(next -> mayDescend.test(next.listed())).toList(), Unread::read));
            unread.removeIf(next -> mayDescend.test(next.listed()));
            for (Recorded candidate : candidates) {
                StoragePath location = candidate.record().location();
                if (!location.equals(table.root()) && !found.containsKey(location) && descends(candidate, table, origins)) {
                    found.put(location, candidate);
                    origins.add(location.canonical());
                }
            }
        }
        return work.flatMap(List.copyOf(found.values()), recorded -> Stream.of(recorded.record())
                .filter(clone -> TableFolders.mayHoldTable(recorded.registry().storage(), clone.location())
                        || recorded.registry().hasClaims(clone))
                .map(clone -> new Descendant(clone, names(session, recorded))));
    }

    // A record may know the table by its id, or have borrowed from another spelling of its folder or from one around it.
    private static Set<String> furtherSigns(OpenTable table)
    {
        Set<String> signs = new HashSet<>(Set.of(table.tableId()));
        for (StoragePath path : new RealPaths(table.storage()).withRealPaths(Set.copyOf(table.root().spellings()))) {
            for (StoragePath folder = path; !folder.path().isEmpty(); folder = folder.parent()) {
                signs.add(folder.canonical());
            }
        }
        return signs;
    }

    /**
     * Only those with a claim on the folder, which takes no look at other clones. Those whose records are damaged are left out.
     */
    public List<Descendant> borrowersOf(ConnectorSession session, StoragePath folder)
    {
        List<Descendant> found = new ArrayList<>();
        for (Registry.Interests interests : catalog.registries().interestsIn(session.getIdentity(), folder)) {
            interests.claims().forEach(claim -> Failures.tolerate("name the clone at", claim.borrower(), () ->
                    interests.registry().clones().find(claim.borrower())
                            .map(clone -> new Descendant(clone, names(session, new Recorded(interests.registry(), clone))))
                            .ifPresent(found::add)));
        }
        return found;
    }

    private static boolean descends(Recorded candidate, OpenTable table, Set<String> origins)
    {
        CloneRecord clone = candidate.record();
        RealPaths realPaths = new RealPaths(candidate.registry().storage());
        return clone.ancestors().contains(table.tableId())
                || clone.descent().stream().anyMatch(origins::contains)
                || clone.lenders().stream()
                .anyMatch(lender -> origins.contains(lender.canonical()) || realPaths.overlap(lender, table.root()));
    }

    // Only a catalog that runs here can say which of the recorded names is current.
    private List<TableName> names(ConnectorSession session, Recorded recorded)
    {
        return recorded.record().names().stream()
                .filter(name -> directory.find(name.catalog())
                        .filter(running -> running.registry(session).folder().equals(recorded.registry().folder()))
                        .map(running -> running.tables().standsFor(session, name.inCatalog(), recorded.record().location()))
                        .orElse(true))
                .toList();
    }
}
