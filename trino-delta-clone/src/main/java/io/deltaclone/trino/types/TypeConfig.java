package io.deltaclone.trino.types;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;

public class TypeConfig
{
    public enum Mapping
    {
        EXACT,
        COMPATIBLE,
    }

    private Mapping mapping = Mapping.EXACT;

    public Mapping getMapping()
    {
        return mapping;
    }

    @Config("delta.clone.type-mapping")
    @ConfigDescription("COMPATIBLE shows timestamps with 3 digits and variants as json, like Trino's own Delta connector")
    public TypeConfig setMapping(Mapping mapping)
    {
        this.mapping = mapping;
        return this;
    }
}
