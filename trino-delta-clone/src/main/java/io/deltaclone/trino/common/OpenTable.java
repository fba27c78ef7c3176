package io.deltaclone.trino.common;

import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.format.delta.Snapshot;

public record OpenTable(CatalogTable table, Snapshot snapshot) {}
