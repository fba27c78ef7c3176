package io.deltaclone.protect;

import com.google.inject.Inject;
import io.trino.spi.TrinoException;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;

/**
 * This connector's running catalogs on one server.
 */
public final class CatalogDirectory
{
    private final Map<String, CloneCatalog> catalogs = new ConcurrentHashMap<>();

    /**
     * As {@link #targetOfAnyFormat}, for a statement that needs Delta tables.
     */
    public CloneCatalog target(CloneCatalog caller, String name)
    {
        CloneCatalog target = targetOfAnyFormat(caller, name);
        if (target.isAttached()) {
            throw new TrinoException(DELTA_CLONE_UNSUPPORTED_FEATURE, ("%s is an Iceberg REST catalog, and this statement is for Delta "
                    + "tables. There, clone and refresh one table at a time, and write rows back with the Iceberg connector")
                    .formatted(name));
        }
        return target;
    }

    /**
     * The catalog that a call in {@code caller} may write its clone to.
     */
    public CloneCatalog targetOfAnyFormat(CloneCatalog caller, String name)
    {
        return caller.inGroup(name)
                .or(() -> Optional.ofNullable(catalogs.get(name)).filter(target -> target.config().getAcceptFrom().contains(caller.name())))
                .orElseThrow(() -> new TrinoException(PERMISSION_DENIED, ("Catalog %1$s takes no clones from %2$s. It must use the "
                        + "delta_lake_clone connector and set delta.clone.accept-from=%2$s, or be an Iceberg REST catalog that %2$s "
                        + "names in delta.clone.iceberg-catalogs").formatted(name, caller.name())));
    }

    public Optional<CloneCatalog> find(String name)
    {
        return Optional.ofNullable(catalogs.get(name))
                .or(() -> catalogs.values().stream().flatMap(host -> host.inGroup(name).stream()).findFirst());
    }

    /**
     * The other catalogs that give this one clones or take them from it, in any number of steps.
     */
    public List<CloneCatalog> linkedTo(CloneCatalog catalog)
    {
        List<CloneCatalog> downstream = downstreamOf(catalog.name());
        return catalogs.values().stream()
                .filter(other -> !other.name().equals(catalog.name()))
                .filter(other -> downstream.contains(other) || downstreamOf(other.name()).contains(catalog))
                .toList();
    }

    Collection<CloneCatalog> all()
    {
        return catalogs.values();
    }

    List<CloneCatalog> downstreamOf(String catalog)
    {
        // A clone of a clone borrows from the first source, so this goes on through every step
        List<String> reached = new ArrayList<>(List.of(catalog));
        List<CloneCatalog> downstream = new ArrayList<>();
        for (int i = 0; i < reached.size(); i++) {
            for (CloneCatalog other : catalogs.values()) {
                if (other.config().getAcceptFrom().contains(reached.get(i)) && !reached.contains(other.name())) {
                    reached.add(other.name());
                    downstream.add(other);
                }
            }
        }
        return downstream;
    }

    /**
     * Lists a catalog for as long as it runs.
     */
    public static final class Membership
    {
        private final CatalogDirectory directory;
        private final CloneCatalog catalog;

        @Inject
        Membership(CatalogDirectory directory, CloneCatalog catalog)
        {
            this.directory = directory;
            this.catalog = catalog;
        }

        @PostConstruct
        public void join()
        {
            directory.catalogs.put(catalog.name(), catalog);
        }

        @PreDestroy
        public void leave()
        {
            directory.catalogs.remove(catalog.name(), catalog);
        }
    }
}
