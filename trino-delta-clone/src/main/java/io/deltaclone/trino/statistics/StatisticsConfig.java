package io.deltaclone.trino.statistics;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;

public class StatisticsConfig
{
    static final String ENABLED = "delta.extended-statistics.enabled";

    private boolean enabled = true;
    private boolean collectOnWrite = true;

    public boolean isEnabled()
    {
        return enabled;
    }

    @Config(ENABLED)
    @ConfigDescription("Allow ANALYZE, and give the optimizer what it has found")
    public StatisticsConfig setEnabled(boolean enabled)
    {
        this.enabled = enabled;
        return this;
    }

    public boolean isCollectOnWrite()
    {
        return collectOnWrite;
    }

    @Config("delta.extended-statistics.collect-on-write")
    @ConfigDescription("Collect extended statistics in CREATE TABLE AS and INSERT")
    public StatisticsConfig setCollectOnWrite(boolean collectOnWrite)
    {
        this.collectOnWrite = collectOnWrite;
        return this;
    }
}
