package io.deltaclone.catalog;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.units.Duration;
import io.airlift.units.MaxDuration;
import jakarta.validation.constraints.Min;

import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Locale.ENGLISH;

public class CloneConfig
{
    public static final String LONGEST_DROP_RETENTION = "36500d";

    private int copyConcurrency = 16;
    private int tableConcurrency = 4;
    private Set<String> acceptFrom = Set.of();
    private Set<String> administrators = Set.of();
    private Duration dropRetention = Duration.ZERO;
    private boolean fastForwardEnabled;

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

    public Set<String> getAdministrators()
    {
        return administrators;
    }

    @Config("delta.clone.administrators")
    @ConfigDescription("Users who may undrop others' tables, and declare a clone's folder gone")
    public CloneConfig setAdministrators(Set<String> administrators)
    {
        this.administrators = Set.copyOf(administrators);
        return this;
    }

    @MaxDuration(LONGEST_DROP_RETENTION)
    public Duration getDropRetention()
    {
        return dropRetention;
    }

    @Config("delta.clone.drop-retention")
    @ConfigDescription("How long a dropped table can be undropped")
    public CloneConfig setDropRetention(Duration dropRetention)
    {
        this.dropRetention = dropRetention;
        return this;
    }

    public boolean isFastForwardEnabled()
    {
        return fastForwardEnabled;
    }

    @Config("delta.clone.fast-forward-enabled")
    @ConfigDescription("Allow ALTER BRANCH ... FAST FORWARD, for which the engine checks no right to write to the table")
    public CloneConfig setFastForwardEnabled(boolean fastForwardEnabled)
    {
        this.fastForwardEnabled = fastForwardEnabled;
        return this;
    }
}
