package io.deltaclone.operation.source;

import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.table.filter.PartitionFilter;
import io.trino.spi.connector.SchemaTableName;

import java.util.Optional;

/**
 * A source as the user gave it.
 *
 * @param catalog the one that has the name; kept only if that is an attached catalog
 * @param location counts only where there is no name
 * @param where the statement's WHERE clause, for a Delta source
 */
public record SourceReference(
        Optional<CloneCatalog> catalog,
        Optional<SchemaTableName> name,
        String location,
        AsOf asOf,
        Optional<PartitionFilter> where)
{
    public SourceReference
    {
        catalog = catalog.filter(CloneCatalog::isAttached);
    }

    /**
     * A table of the catalog that was called.
     */
    public static SourceReference of(SchemaTableName name, AsOf asOf)
    {
        return new SourceReference(Optional.empty(), Optional.of(name), "", asOf, Optional.empty());
    }
}
