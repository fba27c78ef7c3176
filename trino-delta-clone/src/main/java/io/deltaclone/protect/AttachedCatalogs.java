package io.deltaclone.protect;

import com.google.common.base.Suppliers;
import com.google.common.reflect.Reflection;
import com.google.inject.Inject;
import com.google.inject.Provider;
import io.deltaclone.catalog.AttachedCatalog;
import io.deltaclone.catalog.ViewCatalog;

import java.util.List;
import java.util.function.Supplier;

/**
 * The other connectors' catalogs that one of ours, their host, clones from and to. They have no procedures of their own, so the host's act
 * on them; and they share its registry, so its cleanups see their clones' claims.
 */
public final class AttachedCatalogs
{
    // Only statements on whole schemas ask for views, and CatalogDirectory gives those no attached catalog
    private static final ViewCatalog NO_VIEWS = Reflection.newProxy(ViewCatalog.class, (_, method, _) -> {
        throw new UnsupportedOperationException("An attached catalog has no " + method.getName());
    });

    private final Provider<CloneCatalog> host;
    private final Supplier<List<CloneCatalog>> catalogs;

    @Inject
    AttachedCatalogs(Provider<CloneCatalog> host, List<AttachedCatalog> attached)
    {
        this.host = host;
        this.catalogs = Suppliers.memoize(() -> attached.stream().map(catalog -> attach(catalog, host.get())).toList());
    }

    private CloneCatalog attach(AttachedCatalog catalog, CloneCatalog to)
    {
        return new CloneCatalog(
                catalog.name(),
                new BranchCatalog(catalog.tables(), new Branches(catalog.name(), catalog.tables(), to.registries(), to.leases())),
                NO_VIEWS,
                catalog.storages(),
                to.logs(),
                to.registries(),
                to.leases(),
                to.config(),
                this);
    }

    CloneCatalog host()
    {
        return host.get();
    }

    List<CloneCatalog> all()
    {
        return catalogs.get();
    }
}
