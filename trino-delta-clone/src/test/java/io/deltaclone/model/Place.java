package io.deltaclone.model;

/**
 * A schema of one of the model's catalogs.
 */
record Place(String catalog, String schema)
{
    Name name(String table)
    {
        return new Name(this, table);
    }

    /**
     * The same schema as Trino's Iceberg connector sees it.
     */
    Place inIceberg()
    {
        return new Place(catalog + "_iceberg", schema);
    }

    @Override
    public String toString()
    {
        return catalog + "." + schema;
    }
}
