package io.deltaclone.job.copy;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import jakarta.validation.constraints.Min;

import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Locale.ENGLISH;

public class CloneConfig
{
    private int copyConcurrency = 16;
    private int tableConcurrency = 4;
    private Set<String> acceptFrom = Set.of();

    @Min(1)
    public int getCopyConcurrency()
    {
        return copyConcurrency;
    }

    @Config("delta.clone.copy-concurrency")
    @ConfigDescription("Files that one node copies at a time, over all statements")
    public CloneConfig setCopyConcurrency(int copyConcurrency)
    {
        this.copyConcurrency = copyConcurrency;
        return this;
    }

    @Min(1)
    public int getTableConcurrency()
    {
        return tableConcurrency;
    }

    @Config("delta.clone.table-concurrency")
    @ConfigDescription("Tables that one clone_schema clones at a time")
    public CloneConfig setTableConcurrency(int tableConcurrency)
    {
        this.tableConcurrency = tableConcurrency;
        return this;
    }

    public Set<String> getAcceptFrom()
    {
        return acceptFrom;
    }

    @Config("delta.clone.accept-from")
    @ConfigDescription("Catalogs whose users may clone into this one")
    public CloneConfig setAcceptFrom(Set<String> acceptFrom)
    {
        this.acceptFrom = acceptFrom.stream().map(name -> name.toLowerCase(ENGLISH)).collect(toImmutableSet());
        return this;
    }
}
