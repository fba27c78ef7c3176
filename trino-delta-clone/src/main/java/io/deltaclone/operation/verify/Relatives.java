package io.deltaclone.operation.verify;

import com.google.common.base.Throwables;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.UncheckedExecutionException;
import com.google.inject.Inject;
import io.deltaclone.protect.CatalogDirectory;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.CloneRecord;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.file.CopyNames;
import io.trino.spi.connector.ConnectorSession;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

/**
 * Finds the folders that may hold a table's files too: its own, and those of its ancestors and of all their clones.
 */
public final class Relatives
{
    private final CloneCatalog catalog;
    private final CatalogDirectory directory;
    // So that a store that is down makes a query wait once, and not for each batch
    private final Cache<Key, Found> found = CacheBuilder.newBuilder().maximumSize(100).expireAfterAccess(Duration.ofMinutes(10)).build();

    private record Key(String queryId, Family family) {}

    /**
     * @param withCopies those of the folders that hold any copy, unlike most shallow clones'
     */
    record Found(List<Place> folders, List<Place> withCopies, Optional<String> trouble) {}

    @Inject
    Relatives(CloneCatalog catalog, CatalogDirectory directory)
    {
        this.catalog = catalog;
        this.directory = directory;
    }

    /**
     * This catalog, and then those that an administrator has let exchange clones with it.
     */
    public List<CloneCatalog> catalogs()
    {
        return Stream.concat(Stream.of(catalog), directory.linkedTo(catalog).stream()).toList();
    }

    Found of(ConnectorSession session, Family family)
    {
        try {
            return found.get(new Key(session.getQueryId(), family), () -> find(session, family));
        }
        catch (ExecutionException | UncheckedExecutionException e) {
            Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
            throw new IllegalStateException(e);
        }
    }

    private Found find(ConnectorSession session, Family family)
    {
        Troubles troubles = new Troubles();
        List<Storage> storages = catalogs().stream().map(linked -> linked.storage(session)).toList();
        Map<StoragePath, List<Storage>> candidates = new LinkedHashMap<>();
        candidates.put(family.root(), storages.subList(0, 1));
        // Any engine can write a table's properties, so on their word alone no other catalog's credentials are used
        family.source().ifPresent(source -> candidates.put(source, storages.subList(0, 1)));
        recorded(session, family, troubles).filter(folder -> !folder.equals(family.root()))
                .forEach(folder -> candidates.put(folder, storages));

        List<Place> folders = new ArrayList<>();
        List<Place> withCopies = new ArrayList<>();
        candidates.forEach((folder, ways) -> ways.stream()
                .map(storage -> new Place(storage, folder))
                .filter(place -> holds(place, _ -> true, troubles))
                .findFirst()
                .ifPresent(place -> {
                    folders.add(place);
                    if (holds(place, CopyNames::isCopy, troubles)) {
                        withCopies.add(place);
                    }
                }));
        return new Found(folders, withCopies, troubles.first());
    }

    private Stream<StoragePath> recorded(ConnectorSession session, Family family, Troubles troubles)
    {
        Map<StoragePath, Registry> registries = new LinkedHashMap<>();
        for (CloneCatalog linked : catalogs()) {
            troubles.attempt(linked.name(), () -> linked.registries().ownAndPeers(session.getIdentity()))
                    .orElse(List.of())
                    .forEach(registry -> registries.putIfAbsent(registry.folder(), registry));
        }
        List<CloneRecord> clones = registries.values().stream()
                .flatMap(registry -> troubles.attempt(registry.folder(), () -> registry.clones().all(troubles::note)).stream())
                .flatMap(List::stream)
                .toList();
        Set<StoragePath> line = new LinkedHashSet<>(Set.of(family.root()));
        clones.stream().filter(clone -> clone.location().equals(family.root())).forEach(own -> line.addAll(origins(own)));
        return Stream.concat(line.stream(), clones.stream()
                .filter(clone -> !Collections.disjoint(clone.ancestors(), family.ids())
                        || (!Collections.disjoint(origins(clone), line) && !isOfEarlierTable(clone, family)))
                .map(CloneRecord::location));
    }

    // For a clone that has none of the family's ids. That table may have had other rows in a file of the same name and size.
    private static boolean isOfEarlierTable(CloneRecord clone, Family family)
    {
        return clone.descent().contains(family.root().canonical());
    }

    // A record's descent holds tables' names too.
    private static Set<StoragePath> origins(CloneRecord clone)
    {
        return Stream.concat(clone.descent().stream().filter(StoragePath::isAbsoluteUri).map(StoragePath::parse), clone.lenders().stream())
                .collect(toImmutableSet());
    }

    private static boolean holds(Place folder, Predicate<StoragePath> wanted, Troubles troubles)
    {
        return troubles.attempt(folder.path(), () -> {
            folder.storage().checkAllowed(folder.path());
            try (Stream<StoredFile> files = folder.storage().list(folder.path())) {
                return files.map(StoredFile::path).anyMatch(wanted);
            }
        }).orElse(false);
    }
}
