package io.deltaclone.model.schema;

import io.airlift.log.Logger;
import io.deltaclone.model.schema.Publishes.Plan;
import io.deltaclone.model.schema.Publishes.Published;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

import static java.util.stream.Collectors.joining;

/**
 * One random history: rounds of edits on both sides, each followed by a statement on the whole schema.
 */
final class History
{
    private final Environment environment;
    private Optional<Published> lastPublish = Optional.empty();

    History(Environment environment)
    {
        this.environment = environment;
    }

    void play()
    {
        try {
            begin();
            List<Runnable> deck = new ArrayList<>(Collections.nCopies(3, this::publish));
            deck.addAll(Collections.nCopies(2, this::publishAndRevert));
            deck.addAll(Collections.nCopies(2, () -> refresh(true)));
            deck.add(() -> refresh(false));
            deck.add(this::revert);
            Collections.shuffle(deck, environment.random);
            for (Runnable statement : deck) {
                edit();
                statement.run();
            }
            finish();
        }
        catch (AssertionError | RuntimeException e) {
            String report = "The history of %s failed at its last statement: %s\n\n%s\n\n%s".formatted(
                    environment.source,
                    e.getMessage(),
                    environment.names.stream().map(Name::toString).collect(joining("\n")),
                    String.join(";\n", environment.statements));
            Logger.get(History.class).error("%s", report);
            throw new AssertionError(report, e);
        }
    }

    private void begin()
    {
        environment.run("CREATE SCHEMA %s", environment.source);
        environment.run("CREATE TABLE %s.anchor AS SELECT 0 id", environment.source);
        environment.names.subList(0, 3).forEach(name -> new Edits(environment, name, false).createTable());
        new Edits(environment, environment.names.get(3), false).defineView();
        environment.run(
                "CALL system.clone_schema(source => '%s', target => '%s', deep => %s, follow => '%s')",
                environment.source,
                environment.clone,
                environment.oneIn(4),
                environment.followsNames ? "name" : "table");
        environment.names.forEach(Name::cloneAnew);
    }

    private void edit()
    {
        for (int left = environment.random.nextInt(2, 5); left > 0; left--) {
            new Edits(environment, environment.pick(environment.names), !environment.oneIn(4)).any();
        }
        if (environment.oneIn(2)) {
            Name name = environment.pick(environment.names);
            if (name.linked) {
                new Edits(environment, name, true).write();
                new Edits(environment, name, false).write();
            }
        }
    }

    private void publish()
    {
        Publishes publishes = new Publishes(environment, !environment.oneIn(4), !environment.oneIn(4));
        Plan plan = publishes.diff();
        if (!plan.conflicts().isEmpty()) {
            publishes.publish(plan);
            plan.conflicts().forEach(this::giveUp);
            plan = publishes.diff();
        }
        publishes.publish(plan).ifPresent(published -> {
            lastPublish = Optional.of(published);
            environment.names.forEach(name -> name.replacedSincePublish = false);
        });
    }

    // As the conflict's message advises. A clone whose source has gone must be dropped by hand.
    private void giveUp(Name name)
    {
        if (name.source == Content.ABSENT) {
            new Edits(environment, name, true).drop();
        }
        else if (!new Refreshes(environment, false).refresh(List.of(name))) {
            new Edits(environment, name, true).drop();
            new Refreshes(environment, false).refresh(List.of(name));
        }
    }

    private void publishAndRevert()
    {
        publish();
        if (environment.oneIn(2)) {
            lastPublish.ifPresent(published -> new Edits(environment, environment.pick(published.changes()).name(), false).write());
        }
        revert();
    }

    private void revert()
    {
        lastPublish.ifPresent(new Reverts(environment)::revert);
        lastPublish = Optional.empty();
    }

    private void refresh(boolean merge)
    {
        Refreshes refreshes = new Refreshes(environment, merge);
        if (!refreshes.refresh(environment.names)) {
            environment.names.stream().filter(name -> name.source != Content.ABSENT).forEach(name -> refreshes.refresh(List.of(name)));
        }
    }

    // Production never borrows from its clone, and the clone outlives production's cleanups.
    private void finish()
    {
        environment.names.stream().filter(name -> name.source instanceof Content.Table)
                .forEach(name -> environment.run("CALL system.vacuum('%s', '%s', '0s')", environment.source, name.text));
        environment.check();
        environment.run("DROP SCHEMA %s CASCADE", environment.clone);
        environment.run("CALL system.maintain_clones('%s')", environment.source);
        environment.check(environment.source, name -> name.source);
    }
}
