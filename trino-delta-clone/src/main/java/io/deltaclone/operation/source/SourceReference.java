package io.deltaclone.operation.source;

import io.trino.spi.connector.SchemaTableName;

import java.util.Optional;

/**
 * A source as the user gave it.
 *
 * @param location counts only where there is no name
 */
public record SourceReference(Optional<SchemaTableName> name, String location, AsOf asOf)
{
    public static SourceReference of(SchemaTableName name, AsOf asOf)
    {
        return new SourceReference(Optional.of(name), "", asOf);
    }
}
