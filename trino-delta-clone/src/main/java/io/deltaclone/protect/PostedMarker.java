package io.deltaclone.protect;

import com.google.common.util.concurrent.Uninterruptibles;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.TrinoException;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BUSY;

/**
 * Another statement's marker, as it was found in a registry.
 */
record PostedMarker(Registry registry, String key, CleanupMarker marker)
{
    static final Duration POLL = Duration.ofMillis(200);

    static List<PostedMarker> inOrAround(Registry registry, Collection<StoragePath> folders)
    {
        RealPaths realPaths = new RealPaths(registry.storage());
        return registry.markers().all().entrySet().stream()
                .filter(entry -> folders.stream().anyMatch(folder -> realPaths.overlap(folder, entry.getValue().folder())))
                .map(entry -> new PostedMarker(registry, entry.getKey(), entry.getValue()))
                .toList();
    }

    /**
     * Returns once it is gone or has lapsed.
     */
    void await(Instant deadline, Runnable checkCancelled)
    {
        while (registry.markers().find(key).filter(CleanupMarker::isLive).isPresent()) {
            checkDeadline(deadline);
            checkCancelled.run();
            Uninterruptibles.sleepUninterruptibly(POLL);
        }
    }

    void checkDeadline(Instant deadline)
    {
        if (Instant.now().isAfter(deadline)) {
            throw new TrinoException(DELTA_CLONE_BUSY, "A VACUUM, DROP or rename of %s has outlasted delta.clone.cleanup-wait. Run the statement again when it has ended".formatted(marker.folder()));
        }
    }
}
