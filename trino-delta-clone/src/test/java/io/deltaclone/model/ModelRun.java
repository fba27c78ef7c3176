package io.deltaclone.model;

import io.airlift.log.Logger;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

/**
 * Plays the histories of the given seeds, or of the system property {@code model.seed}, and of those that follow, until they have
 * {@code model.steps} steps.
 */
public final class ModelRun
{
    private static final Logger log = Logger.get(ModelRun.class);
    private static final int MAX_STEPS_FOR_EVERY_KIND = 2000;
    private static final int MAX_FAILURES = 50;

    private final Tally tally = new Tally();
    private final List<Long> firstSeeds;
    private final int steps;

    /**
     * A table, with the rows that it should hold. Its numbers are Long.
     */
    public record Sample(Path folder, List<List<Object>> rows) {}

    public ModelRun(List<Long> defaultSeeds, int defaultSteps)
    {
        this.firstSeeds = Optional.ofNullable(Long.getLong("model.seed")).map(List::of).orElse(defaultSeeds);
        this.steps = Integer.getInteger("model.steps", defaultSteps);
    }

    /**
     * @param witness is shown one of the living Delta tables at this interval of steps
     */
    public void play(int interval, Consumer<Sample> witness)
    {
        List<Long> seeds = new ArrayList<>();
        List<AssertionError> failures = new ArrayList<>();
        ModelCatalogs catalogs = ModelCatalogs.create();
        do {
            seeds.add(seeds.size() < firstSeeds.size() ? firstSeeds.get(seeds.size()) : seeds.getLast() + 1);
            try {
                new History(catalogs, seeds.getLast(), tally, living -> sample(living, interval).ifPresent(witness)).play();
                log.info("Seed %s has passed; %s steps so far", seeds.getLast(), tally.steps());
            }
            catch (AssertionError e) {
                // A run of hours should not end at its first finding. What the history has left would fail the next one
                log.error(e, "Seed %s has failed; %s steps so far", seeds.getLast(), tally.steps());
                failures.add(e);
                catalogs.drop();
                catalogs = ModelCatalogs.create();
            }
        }
        while (failures.size() < MAX_FAILURES && needsMoreSteps());
        log.info("Seeds %s: %s", seeds, tally);
        assertAll(failures.stream().map(failure -> () -> {
            throw failure;
        }));
        if (isThorough()) {
            assertThat(tally.neverMet()).as("kinds of step that never succeeded, and cases that never arose").isEmpty();
        }
    }

    private Optional<Sample> sample(List<ModelTable> living, int interval)
    {
        List<ModelTable> tables = living.stream().filter(ModelTable::isDelta).toList();
        if (tally.steps() % interval != 0 || tables.isEmpty()) {
            return Optional.empty();
        }
        ModelTable table = tables.get(tally.steps() / interval % tables.size());
        return Optional.of(new Sample(table.folder(), List.copyOf(table.contents().rows())));
    }

    private boolean needsMoreSteps()
    {
        return tally.steps() < steps || (isThorough() && !tally.neverMet().isEmpty() && tally.steps() < MAX_STEPS_FOR_EVERY_KIND);
    }

    // Fewer steps ask for one history, which need not hold every kind.
    private boolean isThorough()
    {
        return steps > Move.DECK_SIZE;
    }
}
