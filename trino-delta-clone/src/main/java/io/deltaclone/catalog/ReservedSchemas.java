package io.deltaclone.catalog;

import io.trino.spi.TrinoException;

import java.util.Set;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;

/**
 * Trino serves these schemas itself, and so would hide a catalog's own schema of such a name.
 */
public final class ReservedSchemas
{
    private static final Set<String> NAMES = Set.of("system", "information_schema");

    private ReservedSchemas() {}

    public static boolean contains(String schema)
    {
        return NAMES.contains(schema);
    }

    public static TrinoException refusal(String schema)
    {
        return new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, "The schema name %s is reserved. Choose another".formatted(schema));
    }
}
