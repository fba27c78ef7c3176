package io.deltaclone.operation.upkeep;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.units.Duration;
import io.airlift.units.MaxDuration;
import jakarta.validation.constraints.NotBlank;

public class MaintenanceConfig
{
    private Duration interval = Duration.ZERO;
    private String user = "delta-clone";

    @MaxDuration("365d")
    public Duration getInterval()
    {
        return interval;
    }

    @Config("delta.clone.maintenance-interval")
    @ConfigDescription("How often maintain_clones runs in the background; with 0s it never does")
    public MaintenanceConfig setInterval(Duration interval)
    {
        this.interval = interval;
        return this;
    }

    @NotBlank
    public String getUser()
    {
        return user;
    }

    @Config("delta.clone.maintenance-user")
    @ConfigDescription("User as whom background upkeep reaches the storage and the metastore")
    public MaintenanceConfig setUser(String user)
    {
        this.user = user;
        return this;
    }
}
