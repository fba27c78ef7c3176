package io.deltaclone.operation.clone.races;

import io.deltaclone.testing.Lake;
import io.deltaclone.testing.StorageSpy;
import io.deltaclone.testing.StorageSpy.Event;
import io.trino.spi.ErrorCodeSupplier;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Holds a statement up before each of its storage and metastore calls in turn, and lets a rival run as far as it can there.
 *
 * @param methods the calls that count
 * @param thenFails whether the call that was held up fails
 */
record Interleavings(Lake lake, StorageSpy spy, ExecutorService threads, Set<String> methods, boolean thenFails)
{
    Interleavings(Lake lake, StorageSpy spy, ExecutorService threads, Set<String> methods)
    {
        this(lake, spy, threads, methods, false);
    }

    /**
     * @param refusals what it may fail with for the other side's sake
     */
    record Side(List<String> statements, List<ErrorCodeSupplier> refusals)
    {
        static Side of(String... statements)
        {
            return new Side(List.of(statements), List.of());
        }

        Side orRefusedWith(ErrorCodeSupplier... codes)
        {
            return new Side(statements, List.of(codes));
        }
    }

    record Outcome(boolean heldWon, boolean rivalWon) {}

    /**
     * @return the outcomes that were seen
     */
    Set<Outcome> tryAll(List<String> setUp, Side held, Side rival, BiConsumer<Race, Outcome> check)
    {
        Set<Outcome> outcomes = new HashSet<>();
        for (int point = 1; ; point++) {
            Race race = new Race(lake).setUp(setUp);
            Pause pause = new Pause(point, () -> race.attempt(rival.statements(), rival.refusals()));
            try {
                spy.listen(pause::on);
                boolean heldWon = race.attempt(held.statements(), held.refusals());
                if (pause.place.isEmpty()) {
                    return outcomes;
                }
                Outcome outcome = new Outcome(heldWon, pause.rivalWon.join());
                assertThat(outcome).isNotEqualTo(new Outcome(false, false));
                check.accept(race, outcome);
                outcomes.add(outcome);
            }
            catch (AssertionError | RuntimeException e) {
                throw new AssertionError("%s held up by %s before %s: %s".formatted(held.statements(), rival.statements(), pause.place, e.getMessage()), e);
            }
            finally {
                spy.reset();
            }
        }
    }

    private final class Pause
    {
        private final AtomicInteger countdown;
        private final Supplier<Boolean> rival;
        private final CompletableFuture<Boolean> rivalWon = new CompletableFuture<>();
        private final CompletableFuture<Void> rivalWaits = new CompletableFuture<>();
        private final Set<String> markersRead = ConcurrentHashMap.newKeySet();
        private volatile String place = "";

        Pause(int point, Supplier<Boolean> rival)
        {
            this.countdown = new AtomicInteger(point);
            this.rival = rival;
        }

        void on(Event event)
                throws IOException
        {
            if (!event.done() && methods.contains(event.method()) && countdown.decrementAndGet() == 0) {
                place = event.method() + " " + event.subject();
                CompletableFuture.anyOf(rivalWon.completeAsync(rival, threads), rivalWaits).handle((_, _) -> null).join();
                if (thenFails) {
                    throw new IOException("injected fault");
                }
            }
            // It reads a cleanup's marker once to find it, and then polls it
            if (!place.isEmpty() && event.done() && event.method().equals("newStream") && event.subject().contains("/cleanups/") && !markersRead.add(event.subject())) {
                rivalWaits.complete(null);
            }
        }
    }
}
