package io.deltaclone.model.schema;

import io.deltaclone.model.schema.Content.Table;
import io.deltaclone.model.schema.Content.View;
import io.deltaclone.model.schema.Publishes.Change;
import io.deltaclone.model.schema.Publishes.Published;

import java.util.Optional;

import static io.deltaclone.model.schema.Content.ABSENT;

/**
 * The {@code revert} of a {@code publish_schema}.
 */
record Reverts(Environment environment)
{
    void revert(Published published)
    {
        String statement = "CALL system.revert(target => '%s', query_id => '%s')".formatted(environment.source, published.queryId());
        boolean conflicts = published.changes().stream().anyMatch(change -> result(change).isEmpty());
        // A table that was replaced since may have had the publish undone already.
        boolean replaced = published.changes().stream().anyMatch(change -> change.name().replacedSincePublish);
        environment.countIf(conflicts, Situation.REVERT_REFUSED);
        if (environment.attempt(statement, replaced, conflicts, "DELTA_CLONE_REVERT_CONFLICT").isPresent()) {
            published.changes().forEach(this::apply);
            if (environment.oneIn(3)) {
                environment.run("%s", statement);
            }
        }
        environment.check();
    }

    /**
     * Empty if a later change is in the way.
     */
    private static Optional<Content> result(Change change)
    {
        Content now = change.name().source;
        if (change.before().isSameTableAs(change.after())) {
            return now instanceof Table table && now.isSameTableAs(change.after())
                    ? Content.merge(change.after(), change.before(), now).map(table::with)
                    : Optional.empty();
        }
        if (now.equals(change.after()) || now.equals(change.before())) {
            return Optional.of(change.before());
        }
        if (now == ABSENT) {
            // A view that was redefined and then dropped has a later change of its own
            return Optional.of(change.before()).filter(before -> !(before instanceof View && change.after() instanceof View));
        }
        boolean isChangedCreation = now.isSameTableAs(change.after()) || (now instanceof View && change.after() instanceof View);
        return Optional.of(now).filter(_ -> change.before() == ABSENT && !isChangedCreation);
    }

    private void apply(Change change)
    {
        Name name = change.name();
        Content result = result(change).orElseThrow();
        if (!result.equals(name.source)) {
            boolean byRow = result.isSameTableAs(name.source);
            boolean untouched = name.source.equals(change.after());
            environment.countIf(byRow, untouched ? Situation.REVERT_OF_ROWS : Situation.REVERT_UNDER_LATER_CHANGES);
            environment.countIf(!byRow && name.source instanceof Table, Situation.REVERT_OF_A_CREATION);
            environment.countIf(!byRow && result instanceof Table, Situation.REVERT_OF_A_DROP);
            environment.countIf(result instanceof View, Situation.REVERT_OF_A_VIEW);
            // Unless a refresh has given it another since
            if (name.base == change.baseAfter()) {
                name.base = change.baseBefore();
                name.reverted = true;
            }
        }
        name.source = result;
    }
}
