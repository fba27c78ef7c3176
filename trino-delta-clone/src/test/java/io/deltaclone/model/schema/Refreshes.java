package io.deltaclone.model.schema;

import io.deltaclone.model.schema.Content.Table;
import io.deltaclone.model.schema.Name.Base;

import java.util.List;

import static io.deltaclone.model.schema.Content.ABSENT;
import static java.util.stream.Collectors.joining;

/**
 * {@code clone_schema} with {@code mode => 'refresh'}, and either {@code merge} or {@code discard_changes}.
 */
record Refreshes(Environment environment, boolean merge)
{
    private static final String REFUSALS = "DELTA_CLONE_(HAS_CHANGES|NOT_A_CLONE|SOURCE_CHANGED|PUBLISH_CONFLICT|INCOMPLETE)";

    private enum Effect
    {
        KEEP, COPY, MERGE, REFUSE
    }

    /**
     * @return whether it succeeded
     */
    boolean refresh(List<Name> names)
    {
        String statement = "CALL system.clone_schema(source => '%s', target => '%s', mode => 'refresh', %s => true%s%s)".formatted(
                environment.source,
                environment.clone,
                merge ? "merge" : "discard_changes",
                environment.followsNames ? ", follow => 'name'" : "",
                names.equals(environment.names) ? ""
                        : names.stream().map(name -> "'" + name.text + "'").collect(joining(", ", ", include => ARRAY[", "]")));
        boolean mustRefuse = names.stream().anyMatch(name -> effect(name) == Effect.REFUSE);
        boolean done = environment.attempt(statement, names.stream().anyMatch(this::mayBeRefused), mustRefuse, REFUSALS).isPresent();
        environment.countIf(mustRefuse, Situation.REFRESH_REFUSED);
        if (done) {
            names.forEach(this::apply);
        }
        environment.check();
        return done;
    }

    private Effect effect(Name name)
    {
        Content base = name.base.content();
        if (name.source == ABSENT) {
            return Effect.KEEP;
        }
        if (name.clone == ABSENT) {
            return merge && !name.sourceHasChanged() ? Effect.KEEP : Effect.COPY;
        }
        // Both sides have made something under this name
        if (base == ABSENT && merge) {
            return Effect.REFUSE;
        }
        if (name.linked && name.source instanceof Table && !name.source.isSameTableAs(base) && !environment.followsNames) {
            return Effect.REFUSE;
        }
        if (!merge || !name.hasOwnWork()) {
            return Effect.COPY;
        }
        if (name.linked && name.source.isSameTableAs(base)) {
            return Content.merge(base, name.clone, name.source).isPresent() ? Effect.MERGE : Effect.REFUSE;
        }
        return name.sourceHasChanged() ? Effect.REFUSE : Effect.KEEP;
    }

    // Where the rules leave it open whether the clone's side counts as work of its own.
    private boolean mayBeRefused(Name name)
    {
        if (!merge || name.source == ABSENT || name.clone == ABSENT) {
            return false;
        }
        boolean mergesByRow = name.linked && name.source.isSameTableAs(name.base.content());
        return mergesByRow ? name.reverted : (name.touched || name.reverted) && (name.sourceHasChanged() || name.base.behind());
    }

    private void apply(Name name)
    {
        switch (effect(name)) {
            case KEEP -> environment.countIf(
                    name.source != ABSENT,
                    name.clone == ABSENT ? Situation.MERGE_THAT_KEEPS_A_DROP : Situation.MERGE_THAT_KEEPS_A_REBUILD);
            case COPY -> copy(name);
            case MERGE -> {
                environment.countIf(name.sourceHasChanged(), Situation.MERGE_OF_BOTH_SIDES_CHANGES);
                name.clone = ((Table) name.clone).with(Content.merge(name.base.content(), name.clone, name.source).orElseThrow());
                name.base = new Base(name.source, false);
            }
            case REFUSE -> throw new IllegalStateException("It has been refused");
        }
    }

    private void copy(Name name)
    {
        environment.countIf(name.hasOwnWork() && !merge, Situation.DISCARD_OF_OWN_WORK);
        environment.countIf(name.clone != ABSENT && name.clone.getClass() != name.source.getClass(), Situation.REFRESH_TO_ANOTHER_KIND);
        environment.countIf(
                name.linked && name.source instanceof Table && !name.source.isSameTableAs(name.base.content()),
                Situation.REFRESH_FROM_A_REBUILT_SOURCE);
        // A merge may as well keep a table that was rebuilt with the rows that it had
        if (merge && name.clone instanceof Table && !name.linked && !name.sourceHasChanged() && !isClone(name)) {
            return;
        }
        name.cloneAnew();
    }

    private boolean isClone(Name name)
    {
        String query = "SELECT key FROM %s.\"%s$properties\" WHERE key LIKE 'clone.%%'";
        return !environment.rows(query, environment.clone, name.text).isEmpty();
    }
}
