package io.deltaclone.protect.entry;

import com.google.common.collect.ImmutableMap;

import java.time.Instant;
import java.util.Map;

import static java.util.Objects.requireNonNull;

/**
 * The target's tables as a {@code clone_schema} with {@code replace} first found them. It stays until such a statement succeeds, so that
 * a later try can tell what has been written since.
 *
 * @param tables by name
 */
public record SchemaBaseline(Instant startedAt, Map<String, Version> tables)
{
    public record Version(String tableId, long version) {}

    public SchemaBaseline
    {
        requireNonNull(startedAt, "startedAt is missing");
        tables = ImmutableMap.copyOf(tables);
    }
}
