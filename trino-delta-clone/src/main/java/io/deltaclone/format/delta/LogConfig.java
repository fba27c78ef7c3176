package io.deltaclone.format.delta;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.units.DataSize;
import io.airlift.units.Duration;
import io.deltaclone.table.definition.TableSetting;
import jakarta.validation.constraints.Min;

import java.util.concurrent.TimeUnit;

public class LogConfig
{
    private DataSize cacheSize = DataSize.ofBytes(Runtime.getRuntime().maxMemory() / 20);
    private Duration cacheTtl = new Duration(30, TimeUnit.MINUTES);
    private DataSize maxCachedFileSize = DataSize.of(16, DataSize.Unit.MEGABYTE);
    private boolean verifyChecksums = true;
    private long defaultCheckpointInterval = TableSetting.CHECKPOINT_INTERVAL.defaultValue();

    public boolean isVerifyChecksums()
    {
        return verifyChecksums;
    }

    @Config("delta.clone.verify-checksums")
    @ConfigDescription("Compare a version's files with its checksum file")
    public LogConfig setVerifyChecksums(boolean verifyChecksums)
    {
        this.verifyChecksums = verifyChecksums;
        return this;
    }

    public DataSize getCacheSize()
    {
        return cacheSize;
    }

    @Config("delta.metadata.cache-max-retained-size")
    @ConfigDescription("Most memory for parsed log files")
    public LogConfig setCacheSize(DataSize cacheSize)
    {
        this.cacheSize = cacheSize;
        return this;
    }

    public Duration getCacheTtl()
    {
        return cacheTtl;
    }

    @Config("delta.metadata.cache-ttl")
    @ConfigDescription("How long an unused log file stays cached")
    public LogConfig setCacheTtl(Duration cacheTtl)
    {
        this.cacheTtl = cacheTtl;
        return this;
    }

    public DataSize getMaxCachedFileSize()
    {
        return maxCachedFileSize;
    }

    @Config("delta.transaction-log.max-cached-file-size")
    @ConfigDescription("Larger log files are streamed, not cached")
    public LogConfig setMaxCachedFileSize(DataSize maxCachedFileSize)
    {
        this.maxCachedFileSize = maxCachedFileSize;
        return this;
    }

    @Min(1)
    public long getDefaultCheckpointInterval()
    {
        return defaultCheckpointInterval;
    }

    @Config("delta.default-checkpoint-writing-interval")
    @ConfigDescription("Commits between checkpoints, for tables that don't set it")
    public LogConfig setDefaultCheckpointInterval(long defaultCheckpointInterval)
    {
        this.defaultCheckpointInterval = defaultCheckpointInterval;
        return this;
    }
}
