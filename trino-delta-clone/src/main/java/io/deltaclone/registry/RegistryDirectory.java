package io.deltaclone.registry;

import java.util.List;

/**
 * The other catalogs of this server that may hold clones of a catalog's tables.
 */
public interface RegistryDirectory
{
    List<Registries> downstreamOf(String catalog);
}
