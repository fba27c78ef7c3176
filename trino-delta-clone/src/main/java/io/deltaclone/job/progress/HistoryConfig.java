package io.deltaclone.job.progress;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.units.Duration;
import io.airlift.units.MaxDuration;

import java.util.concurrent.TimeUnit;

public class HistoryConfig
{
    private Duration retention = new Duration(7, TimeUnit.DAYS);

    @MaxDuration("36500d")
    public Duration getRetention()
    {
        return retention;
    }

    @Config("delta.clone.operations-retention")
    @ConfigDescription("How long the registry keeps the rows of system.clone_operations; with 0s they stay in the coordinator's memory")
    public HistoryConfig setRetention(Duration retention)
    {
        this.retention = retention;
        return this;
    }
}
