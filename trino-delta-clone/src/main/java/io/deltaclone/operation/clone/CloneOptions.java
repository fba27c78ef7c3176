package io.deltaclone.operation.clone;

import com.google.common.collect.ImmutableSortedMap;
import io.deltaclone.table.lineage.CloneKind;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/**
 * What the user asked of a clone, apart from its source and target. Stored attempts are known by a digest of {@link #toString}, so a
 * change to the components keeps a statement from going on where it was cut off.
 */
public record CloneOptions(CloneKind kind, CloneMode mode, Map<String, String> properties, Optional<Duration> expiresAfter, boolean readOnly, boolean pinSnapshot)
{
    public CloneOptions
    {
        properties = ImmutableSortedMap.copyOf(properties);
    }

    public static CloneOptions of(CloneKind kind, CloneMode mode)
    {
        return new CloneOptions(kind, mode, Map.of(), Optional.empty(), false, false);
    }

    public CloneOptions withPinSnapshot(boolean pinSnapshot)
    {
        return new CloneOptions(kind, mode, properties, expiresAfter, readOnly, pinSnapshot);
    }

    public CloneOptions with(CloneMode otherMode, Optional<Duration> expiry)
    {
        return new CloneOptions(kind, otherMode, properties, expiry, readOnly, pinSnapshot);
    }
}
