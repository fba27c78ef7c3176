package io.deltaclone.protect;

import java.util.List;
import java.util.Optional;

/**
 * The other catalogs of this server that may hold clones of a catalog's tables.
 */
public interface RegistryDirectory
{
    List<Registries> downstreamOf(String catalog);

    Optional<Registries> running(String catalog);
}
