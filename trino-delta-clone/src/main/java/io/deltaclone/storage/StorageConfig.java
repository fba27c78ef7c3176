package io.deltaclone.storage;

import com.google.common.collect.ImmutableList;
import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;

import java.util.List;

public class StorageConfig
{
    private List<String> allowedLocations = ImmutableList.of();

    public List<String> getAllowedLocations()
    {
        return allowedLocations;
    }

    @Config("delta.clone.allowed-locations")
    @ConfigDescription("The only folders that a table, or a file named in a log, may lie in")
    public StorageConfig setAllowedLocations(List<String> allowedLocations)
    {
        this.allowedLocations = ImmutableList.copyOf(allowedLocations);
        return this;
    }
}
