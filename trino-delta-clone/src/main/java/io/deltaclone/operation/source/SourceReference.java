package io.deltaclone.operation.source;

import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.table.filter.PartitionFilter;
import io.trino.spi.connector.SchemaTableName;

import java.util.Optional;

/**
 * A source as the user gave it.
 *
 * @param catalog present if the name is one of an attached catalog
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
    public SourceReference(Optional<SchemaTableName> name, String location, AsOf asOf, Optional<PartitionFilter> where)
    {
        this(Optional.empty(), name, location, asOf, where);
    }

    public SourceReference(Optional<SchemaTableName> name, String location, AsOf asOf)
    {
        this(name, location, asOf, Optional.empty());
    }

    public static SourceReference of(SchemaTableName name, AsOf asOf)
    {
        return new SourceReference(Optional.of(name), "", asOf);
    }

    public SourceReference in(CloneCatalog keeper)
    {
        return new SourceReference(Optional.of(keeper).filter(CloneCatalog::isAttached), name, location, asOf, where);
    }
}
