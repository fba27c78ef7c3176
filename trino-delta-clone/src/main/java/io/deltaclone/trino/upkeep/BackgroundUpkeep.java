package io.deltaclone.trino.upkeep;

import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.deltaclone.job.progress.CloneStats;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.operation.upkeep.Maintenance;
import io.deltaclone.operation.upkeep.MaintenanceConfig;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.MaintenanceTurn;
import io.deltaclone.protect.registry.Lease;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorSession;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;

import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

import static com.google.common.collect.Comparators.min;
import static com.google.common.util.concurrent.MoreExecutors.shutdownAndAwaitTermination;
import static io.airlift.concurrent.Threads.daemonThreadsNamed;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CANCELLED;

/**
 * Runs {@code maintain_clones} on a coordinator, whenever no coordinator that shares the registry has done so within the interval.
 */
public final class BackgroundUpkeep
{
    private static final Logger log = Logger.get(BackgroundUpkeep.class);
    // Gives the server's other catalogs time to start, whose registries a cleanup consults
    private static final Duration LONGEST_FIRST_WAIT = Duration.ofMinutes(10);
    private static final Duration LONGEST_POLL = Duration.ofMinutes(1);
    private static final Duration SHUTDOWN_WAIT = Duration.ofSeconds(20);

    private final ConnectorContext context;
    private final CloneCatalog catalog;
    private final Maintenance maintenance;
    private final Operations operations;
    private final CloneStats stats;
    private final Duration interval;
    private final String user;
    private final Set<SessionPropertiesProvider> properties;
    private final ScheduledThreadPoolExecutor thread = new ScheduledThreadPoolExecutor(1, daemonThreadsNamed("delta-clone-upkeep-%s"));

    @Inject
    BackgroundUpkeep(
            ConnectorContext context,
            CloneCatalog catalog,
            Maintenance maintenance,
            Operations operations,
            CloneStats stats,
            MaintenanceConfig config,
            Set<SessionPropertiesProvider> properties)
    {
        this.context = context;
        this.catalog = catalog;
        this.maintenance = maintenance;
        this.operations = operations;
        this.stats = stats;
        this.interval = config.getInterval().toJavaTime();
        this.user = config.getUser();
        this.properties = properties;
    }

    @PostConstruct
    public void start()
    {
        thread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        if (interval.isPositive() && context.getCurrentNode().isCoordinator()) {
            pollAfter(min(interval, LONGEST_FIRST_WAIT));
        }
    }

    private synchronized void pollAfter(Duration delay)
    {
        if (!thread.isShutdown()) {
            Future<?> _ = thread.schedule(this::poll, delay.toMillis(), TimeUnit.MILLISECONDS);
        }
    }

    private void poll()
    {
        try {
            runIfDue(new BackgroundSession(user, properties));
        }
        catch (RuntimeException | Error e) {
            log.error(e, "The background upkeep of catalog %s has failed", catalog.name());
            stats.maintenanceFailed();
        }
        finally {
            // Two nodes that ask at once both step back, and must not return in step
            long longest = min(interval.dividedBy(4), LONGEST_POLL).toMillis();
            pollAfter(Duration.ofMillis(ThreadLocalRandom.current().nextLong(longest / 2, longest + 1)));
        }
    }

    private void runIfDue(ConnectorSession session)
    {
        String name = catalog.name();
        Optional<Lease<MaintenanceTurn>> taken = operations.listingFailure(session, Maintenance.OPERATION, name, name, () ->
                catalog.leases().takeMaintenanceTurn(session.getIdentity(), name, interval));
        taken.ifPresent(turn -> {
            try {
                maintenance.runUnattended(session, () -> {
                    if (thread.isShutdown()) {
                        throw new TrinoException(DELTA_CLONE_CANCELLED, "The catalog was stopped. The next run goes on from here");
                    }
                    turn.checkHeld();
                });
                stats.maintenanceFinished();
            }
            finally {
                // A run that has failed counts too, or one bad table would keep the nodes busy. One that was stopped does not
                if (!thread.isShutdown()) {
                    turn.abandon();
                }
                turn.close();
            }
        });
    }

    @PreDestroy
    public void shutdown()
    {
        synchronized (this) {
            thread.shutdown();
        }
        shutdownAndAwaitTermination(thread, SHUTDOWN_WAIT);
    }
}
