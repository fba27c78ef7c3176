package io.deltaclone.protect;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.units.Duration;
import io.airlift.units.MinDuration;
import jakarta.validation.constraints.AssertTrue;
import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

public class RegistryConfig
{
    private Optional<String> location = Optional.empty();
    private List<String> peers = List.of();
    private Duration lease = new Duration(1, TimeUnit.MINUTES);
    private Duration cleanupWait = new Duration(10, TimeUnit.MINUTES);

    public Optional<String> getLocation()
    {
        return location;
    }

    @Config("delta.clone.registry-location")
    @ConfigDescription("Folder that records which clones need which tables' files")
    public RegistryConfig setLocation(@Nullable String location)
    {
        this.location = Optional.ofNullable(location);
        return this;
    }

    @AssertTrue(message = "delta.clone.registry-location must name a folder for this catalog's records of clones, "
            + "such as s3://bucket/clone-registry")
    public boolean isLocationSet()
    {
        return location.filter(text -> !text.isBlank()).isPresent();
    }

    public List<String> getPeers()
    {
        return peers;
    }

    @Config("delta.clone.peer-registries")
    @ConfigDescription("Other catalogs' registries, whose clones VACUUM and DROP honour too")
    public RegistryConfig setPeers(List<String> peers)
    {
        this.peers = List.copyOf(peers);
        return this;
    }

    @MinDuration("1s")
    public Duration getLease()
    {
        return lease;
    }

    @Config("delta.clone.lease-duration")
    @ConfigDescription("How long a clone or a cleanup counts as running after its last sign of life")
    public RegistryConfig setLease(Duration lease)
    {
        this.lease = lease;
        return this;
    }

    public Duration getCleanupWait()
    {
        return cleanupWait;
    }

    @Config("delta.clone.cleanup-wait")
    @ConfigDescription("How long a statement waits for a VACUUM, DROP or rename that is in its way")
    public RegistryConfig setCleanupWait(Duration cleanupWait)
    {
        this.cleanupWait = cleanupWait;
        return this;
    }
}
