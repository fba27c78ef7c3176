package io.deltaclone.catalog;

import io.deltaclone.storage.StorageFactory;
import io.trino.spi.catalog.CatalogName;

/**
 * A catalog of another connector, whose tables this one's procedures reach under that catalog's name.
 */
public record AttachedCatalog(CatalogName name, TableCatalog tables, StorageFactory storages) {}
