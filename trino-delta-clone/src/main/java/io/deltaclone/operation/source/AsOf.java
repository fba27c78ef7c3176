package io.deltaclone.operation.source;

import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.Snapshot;

import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * The version of a source that the user asked for. At most one of version and timestamp is present.
 *
 * @param ref the branch or tag of an Iceberg table, in whose history the other two count
 */
public record AsOf(OptionalLong version, Optional<Instant> timestamp, Optional<String> ref)
{
    public static final AsOf LATEST = new AsOf(OptionalLong.empty(), Optional.empty(), Optional.empty());

    public static AsOf ofVersion(long version)
    {
        return new AsOf(OptionalLong.of(version), Optional.empty(), Optional.empty());
    }

    public static AsOf ofTimestamp(Instant timestamp)
    {
        return new AsOf(OptionalLong.empty(), Optional.of(timestamp), Optional.empty());
    }

    public AsOf on(Optional<String> otherRef)
    {
        return new AsOf(version, timestamp, otherRef);
    }

    public boolean isLatest()
    {
        return version.isEmpty() && timestamp.isEmpty();
    }

    Snapshot pick(DeltaLog log)
    {
        if (version.isEmpty()) {
            return timestamp.map(log::atTimestamp).orElseGet(log::latest);
        }
        return log.atVersion(version.getAsLong());
    }
}
