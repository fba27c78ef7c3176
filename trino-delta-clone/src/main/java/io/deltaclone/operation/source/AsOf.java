package io.deltaclone.operation.source;

import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.Snapshot;

import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * The version of a source that the user asked for. At most one part is present.
 */
public record AsOf(OptionalLong version, Optional<Instant> timestamp)
{
    public static final AsOf LATEST = new AsOf(OptionalLong.empty(), Optional.empty());

    public static AsOf ofVersion(long version)
    {
        return new AsOf(OptionalLong.of(version), Optional.empty());
    }

    public static AsOf ofTimestamp(Instant timestamp)
    {
        return new AsOf(OptionalLong.empty(), Optional.of(timestamp));
    }

    public boolean isLatest()
    {
        return equals(LATEST);
    }

    Snapshot pick(DeltaLog log)
    {
        if (version.isEmpty()) {
            return timestamp.map(log::atTimestamp).orElseGet(log::latest);
        }
        return log.atVersion(version.getAsLong());
    }
}
