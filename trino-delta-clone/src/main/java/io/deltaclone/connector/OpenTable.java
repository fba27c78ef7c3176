package io.deltaclone.connector;

import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.log.Snapshot;

public record OpenTable(CatalogTable table, Snapshot snapshot) {}
