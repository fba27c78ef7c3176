package io.deltaclone.catalog;

import io.deltaclone.storage.StoragePath;
import io.trino.spi.connector.SchemaTableName;

/**
 * A Delta table's entry in the metastore.
 *
 * @param managed whether dropping the table deletes its files
 */
public record CatalogTable(SchemaTableName name, StoragePath location, boolean managed) {}
