package io.deltaclone.catalog.unity;

import io.trino.spi.TrinoException;

import java.util.Set;
import java.util.regex.Pattern;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;

/**
 * The names that a schema or a table may have in Unity Catalog.
 */
final class UnityNames
{
    private static final Pattern NEW_NAME = Pattern.compile("[a-z0-9_@-]{1,255}");
    // Trino serves these itself, and so would hide a schema of that name
    private static final Set<String> RESERVED_SCHEMAS = Set.of("system", "information_schema");

    private UnityNames() {}

    static boolean isReserved(String schema)
    {
        return RESERVED_SCHEMAS.contains(schema);
    }

    static void checkNewSchema(String schema)
    {
        if (isReserved(schema)) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, "The schema name %s is reserved. Choose another".formatted(schema));
        }
        checkSpelling(schema);
    }

    static void checkSpelling(String name)
    {
        if (!NEW_NAME.matcher(name).matches()) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT,
                    "Unity Catalog can't take the name '%s'. Choose one of at most 255 ASCII letters, digits, underscores and hyphens"
                            .formatted(name));
        }
    }
}
