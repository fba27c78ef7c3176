package io.deltaclone.operation.upkeep;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.units.Duration;

import java.util.concurrent.TimeUnit;

public class VacuumConfig
{
    private Duration minRetention = new Duration(7, TimeUnit.DAYS);

    public Duration getMinRetention()
    {
        return minRetention;
    }

    @Config("delta.vacuum.min-retention")
    @ConfigDescription("Shortest retention that vacuum accepts")
    public VacuumConfig setMinRetention(Duration minRetention)
    {
        this.minRetention = minRetention;
        return this;
    }
}
