package io.deltaclone.operation.clone.iceberg;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import jakarta.validation.constraints.Min;

public class DeltaAsIcebergConfig
{
    private boolean shallowEnabled;
    private int sampledFooters = 1000;

    public boolean isShallowEnabled()
    {
        return shallowEnabled;
    }

    @Config("delta.clone.as-iceberg.shallow-enabled")
    @ConfigDescription("Allow shallow Iceberg clones of Delta tables, whose DROP from an older engine can delete the source's files")
    public DeltaAsIcebergConfig setShallowEnabled(boolean shallowEnabled)
    {
        this.shallowEnabled = shallowEnabled;
        return this;
    }

    @Min(1)
    public int getSampledFooters()
    {
        return sampledFooters;
    }

    @Config("delta.clone.as-iceberg.sampled-footers")
    @ConfigDescription("Footers that a shallow Iceberg clone of a Delta table reads by chance, and at most to have one of each write")
    public DeltaAsIcebergConfig setSampledFooters(int sampledFooters)
    {
        this.sampledFooters = sampledFooters;
        return this;
    }
}
