package io.deltaclone.storage.stores;

import com.google.common.collect.Comparators;
import io.airlift.log.Logger;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.TrinoException;
import org.jspecify.annotations.Nullable;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/**
 * A catalog's credentials for one folder. They are fetched at first use, and again once half of their remaining life has passed.
 * Thread-safe.
 */
public final class Grant
{
    private static final Logger log = Logger.get(Grant.class);
    private static final Duration WITHOUT_EXPIRY = Duration.ofMinutes(5);
    // Otherwise credentials that have expired by this node's clock would be fetched for every request
    private static final Duration SHORTEST_USE = Duration.ofSeconds(1);

    private final StoragePath folder;
    private final Supplier<VendedCredentials> source;
    private final InstantSource clock;
    private final Lock renewal = new ReentrantLock();
    private volatile @Nullable VendedCredentials held;
    private Instant renewAt = Instant.MIN;

    /**
     * @param source asks the catalog, and fails with a {@link TrinoException} that holds no secret
     */
    public Grant(StoragePath folder, Supplier<VendedCredentials> source)
    {
        this(folder, source, InstantSource.system());
    }

    Grant(StoragePath folder, Supplier<VendedCredentials> source, InstantSource clock)
    {
        this.folder = folder;
        this.source = source;
        this.clock = clock;
    }

    public VendedCredentials current()
    {
        if (!renewal.tryLock()) {
            // A catalog that hangs must not hold up those whose credentials still serve, such as the renewal of a lease
            Optional<VendedCredentials> valid = unexpired();
            if (valid.isPresent()) {
                return valid.get();
            }
            renewal.lock();
        }
        try {
            return renewIfDue();
        }
        finally {
            renewal.unlock();
        }
    }

    private VendedCredentials renewIfDue()
    {
        VendedCredentials credentials = held;
        if (credentials == null || !clock.instant().isBefore(renewAt)) {
            credentials = renewed();
            Instant now = clock.instant();
            Duration use = credentials.expiry().map(expiry -> Duration.between(now, expiry).dividedBy(2)).orElse(WITHOUT_EXPIRY);
            renewAt = now.plus(Comparators.max(use, SHORTEST_USE));
            held = credentials;
        }
        return credentials;
    }

    private VendedCredentials renewed()
    {
        try {
            return source.get();
        }
        catch (TrinoException e) {
            // A long job outlives a restart of the catalog
            VendedCredentials valid = unexpired().orElseThrow(() -> e);
            log.warn("Could not renew the credentials for %s, which are still valid: %s", folder, e.getMessage());
            return valid;
        }
    }

    private Optional<VendedCredentials> unexpired()
    {
        return Optional.ofNullable(held).filter(credentials -> credentials.expiry().filter(clock.instant()::isBefore).isPresent());
    }
}
