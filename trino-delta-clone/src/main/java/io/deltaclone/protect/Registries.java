package io.deltaclone.protect;

import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.deltaclone.format.delta.DeltaLogs;
import io.deltaclone.protect.entry.Keys;
import io.deltaclone.protect.entry.Referral;
import io.deltaclone.protect.entry.SeenPeer;
import io.deltaclone.protect.registry.EntryFolder;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.protect.registry.Registry.Interests;
import io.deltaclone.storage.Memo;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StorageFactory;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.TrinoException;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.security.ConnectorIdentity;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_REGISTRY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_OVERLAP;

/**
 * A catalog's own registry, which it writes, and the others that it honours.
 */
public final class Registries
{
    private static final Logger log = Logger.get(Registries.class);

    private final String catalog;
    private final RegistryConfig config;
    private final StorageFactory storages;
    private final DeltaLogs logs;
    private final CatalogDirectory directory;

    @Inject
    Registries(CatalogName catalog, RegistryConfig config, StorageFactory storages, DeltaLogs logs, CatalogDirectory directory)
    {
        this.catalog = catalog.toString();
        this.config = config;
        this.storages = storages;
        this.logs = logs;
        this.directory = directory;
    }

    public Registry own(ConnectorIdentity user)
    {
        return open(storages.create(user), config.getLocation().orElseThrow());
    }

    /**
     * Where the cleanups of this catalog's tables may have their markers. The catalogs that only take this one's clones don't clean up
     * here, so work goes on while they are out of reach.
     */
    public List<Registry> ownAndPeers(ConnectorIdentity user)
    {
        Registry own = own(user);
        return Stream.concat(Stream.of(own), config.getPeers().stream().map(peer -> open(own.storage(), peer))).toList();
    }

    /**
     * What stands against deleting in a folder: in this catalog's registry, in those of the catalogs that accept its clones, in its
     * peers, and wherever their referrals lead.
     */
    public List<Interests> interestsIn(ConnectorIdentity user, StoragePath folder)
    {
        return interestsIn(user, folder, Memo.NONE);
    }

    List<Interests> interestsIn(ConnectorIdentity user, StoragePath folder, Memo memo)
    {
        memo.check(() -> checkPeers(user), "peers of", catalog);
        List<Registry> configured = ownAndPeers(user);
        Deque<Registry> toAsk = new ArrayDeque<>(List.of(configured.getFirst()));
        directory.downstreamOf(catalog).forEach(other -> toAsk.add(other.registries().own(user)));
        toAsk.addAll(configured);
        Map<StoragePath, Interests> found = new LinkedHashMap<>();
        while (!toAsk.isEmpty()) {
            Registry registry = toAsk.remove();
            if (!found.containsKey(registry.folder())) {
                Interests interests = registry.with(memo).interestsIn(folder);
                found.put(registry.folder(), interests);
                interests.referrals().forEach(referral -> toAsk.add(follow(user, registry, referral)));
            }
        }
        return List.copyOf(found.values());
    }

    /**
     * A peer that nothing has been written to has no folder yet. So only one that has been seen to hold claims can be known to be away.
     */
    public void checkPeers(ConnectorIdentity user)
    {
        List<Registry> configured = ownAndPeers(user);
        EntryFolder<SeenPeer> seen = configured.getFirst().seenPeers();
        for (Registry peer : configured.subList(1, configured.size())) {
            String key = Keys.of(peer.folder());
            boolean wasSeen = seen.find(key).isPresent();
            if (!wasSeen && peer.isMarked()) {
                seen.put(key, new SeenPeer(peer.folder()));
            }
            else if (wasSeen && peer.isKnownAbsent()) {
                throw new TrinoException(DELTA_CLONE_BAD_REGISTRY,
                        ("The peer registry %s has held claims, and is not there. Bring it back; "
                                + "or, if its clones are gone for good, have an administrator call forget_clone('%1$s')")
                                .formatted(peer.folder()));
            }
        }
    }

    /**
     * The catalogs on this server whose cleanups have no reason to look at this one's registry.
     */
    List<CloneCatalog> strangers(ConnectorIdentity user)
    {
        StoragePath own = own(user).folder();
        return directory.all().stream()
                .filter(other -> !other.name().equals(catalog))
                .filter(other -> directory.downstreamOf(other.name()).stream().noneMatch(reached -> reached.name().equals(catalog)))
                .filter(other -> other.registries().locations(user).stream().noneMatch(own::equals))
                .toList();
    }

    private List<StoragePath> locations(ConnectorIdentity user)
    {
        try {
            return ownAndPeers(user).stream().map(Registry::folder).toList();
        }
        catch (TrinoException e) {
            log.debug(e, "Can't locate the registries of catalog %s", catalog);
            return List.of();
        }
    }

    private Registry follow(ConnectorIdentity user, Registry from, Referral referral)
    {
        Registry registry = directory.find(referral.catalog())
                .map(other -> other.registries().own(user))
                .filter(running -> running.folder().equals(referral.registry()))
                .orElseGet(() -> from.at(referral.registry()));
        if (referral.registryWasMarked() && registry.isKnownAbsent()) {
            throw new TrinoException(DELTA_CLONE_BAD_REGISTRY, ("Catalog %s has borrowed from %s, and its registry %s is not there. "
                    + "Bring it back; or, if that catalog and its clones are gone for good, have an administrator call "
                    + "forget_clone('%3$s') in a catalog whose registry is %4$s")
                    .formatted(referral.catalog(), referral.lender(), referral.registry(), from.folder()));
        }
        return registry;
    }

    /**
     * The registries of all catalogs on this server, and this catalog's peers. One that nothing has been written to can't be recognised
     * otherwise.
     */
    Set<StoragePath> knownFolders(ConnectorIdentity user)
    {
        Set<StoragePath> folders = new HashSet<>();
        ownAndPeers(user).forEach(registry -> folders.add(registry.folder()));
        directory.all().forEach(other -> folders.addAll(other.registries().locations(user)));
        return folders;
    }

    /**
     * A table's cleanups and other engines' take whatever is in its folder.
     */
    void checkApartFromRegistries(ConnectorIdentity user, StoragePath table)
    {
        RealPaths realPaths = new RealPaths(storages.create(user));
        for (StoragePath registry : knownFolders(user)) {
            if (realPaths.overlap(registry, table)) {
                throw new TrinoException(DELTA_CLONE_LOCATION_OVERLAP,
                        "Location %s lies in or around the clone registry %s. Choose a folder apart from it"
                                .formatted(table, registry));
            }
        }
    }

    private Registry open(Storage storage, String location)
    {
        return new Registry(storage, logs, storage.locate(location));
    }

    /**
     * A schema's folder may hold a registry beside its tables, but not lie in one.
     */
    void checkOutsideRegistries(ConnectorIdentity user, StoragePath schema)
    {
        RealPaths realPaths = new RealPaths(storages.create(user));
        if (knownFolders(user).stream().anyMatch(registry -> realPaths.of(registry).contains(realPaths.of(schema)))) {
            checkApartFromRegistries(user, schema);
        }
    }
}
