package io.deltaclone.model.schema;

import com.google.common.collect.Multisets;
import io.deltaclone.model.schema.Content.Table;
import io.deltaclone.model.schema.Content.View;
import io.deltaclone.model.schema.Name.Base;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static io.deltaclone.model.schema.Content.ABSENT;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * {@code diff_schema} and {@code publish_schema}.
 */
record Publishes(Environment environment, boolean merge, boolean prune)
{
    /**
     * What a publish has done to a name in the source, and to its base.
     */
    record Change(Name name, Content before, Content after, Base baseBefore, Base baseAfter) {}

    record Published(String queryId, List<Change> changes) {}

    record Plan(String id, Map<Name, String> actions)
    {
        List<Name> conflicts()
        {
            return actions.keySet().stream().filter(name -> actions.get(name).equals("conflict")).toList();
        }
    }

    Plan diff()
    {
        List<List<Object>> rows = environment.rows(
                "SELECT table_name, action, rows_added, rows_removed, plan_id, reason FROM TABLE(system.diff_schema(%s))", arguments());
        Map<Name, String> actions = new LinkedHashMap<>();
        for (Name name : environment.names) {
            Optional<List<Object>> row = rows.stream().filter(found -> found.getFirst().equals(name.text)).findFirst();
            assertThat(row.isPresent() || name.clone == ABSENT).withFailMessage("%s is missing from the plan", name.text).isTrue();
            String action = row.map(found -> (String) found.get(1)).orElse("none");
            assertThat(action).as("the action in %s", row).isIn(allowedActions(name));
            if (!action.matches("none|conflict") && (name.clone instanceof Table || name.source instanceof Table)) {
                Content from = action.equals("publish") ? name.base.content() : name.source;
                assertThat(row.orElseThrow().subList(2, 4)).as("the rows added and removed in %s", row).containsExactly(
                        (long) Multisets.difference(name.clone.rows(), from.rows()).size(),
                        (long) Multisets.difference(from.rows(), name.clone.rows()).size());
            }
            actions.put(name, action);
        }
        return new Plan((String) rows.getFirst().get(4), actions);
    }

    /**
     * More than one where the rules leave it open. Each of them loses no change.
     */
    private Set<String> allowedActions(Name name)
    {
        if (name.clone == ABSENT) {
            if (!prune || name.source == ABSENT || name.base.content() == ABSENT) {
                return Set.of("none");
            }
            return takingWhole(name, "drop");
        }
        if (name.linked && !name.reverted) {
            return Set.of(actionForClone(name));
        }
        if (name.clone.looksLike(name.source)) {
            return Set.of("none");
        }
        if (!name.hasOwnWork()) {
            // Made again just as it was. The source may have been rebuilt, and then has no version to compare it with
            boolean comparable = name.clone instanceof View || (name.source.isSameTableAs(name.base.content()) && !name.base.behind());
            return comparable || !(name.touched || name.reverted) ? Set.of("none") : Set.of("none", "conflict");
        }
        // Nothing tells a view whose publish was reverted from one that the source has changed after a publish
        if (name.clone instanceof View && name.reverted && !name.touched && name.sourceHasChanged()) {
            return Set.of("none", "conflict");
        }
        if (name.clone instanceof View && name.source instanceof Table && !prune) {
            return Set.of("conflict");
        }
        return takingWhole(name, name.source == ABSENT ? "create" : "replace");
    }

    private static Set<String> takingWhole(Name name, String action)
    {
        if (name.sourceHasChanged()) {
            return Set.of("conflict");
        }
        return name.base.behind() ? Set.of(action, "conflict") : Set.of(action);
    }

    private String actionForClone(Name name)
    {
        if (!name.hasOwnWork()) {
            return "none";
        }
        boolean merges = merge
                && name.source.isSameTableAs(name.base.content())
                && Content.merge(name.base.content(), name.clone, name.source).isPresent();
        return !name.sourceHasChanged() || merges ? "publish" : "conflict";
    }

    /**
     * Empty if it is refused, or has nothing to do.
     */
    Optional<Published> publish(Plan plan)
    {
        String reviewed = environment.oneIn(2) ? ", expected_plan => '%s'".formatted(plan.id()) : "";
        String statement = "CALL system.publish_schema(%s%s)".formatted(arguments(), reviewed);
        Optional<String> query = environment.attempt(statement, false, !plan.conflicts().isEmpty(), "DELTA_CLONE_PUBLISH_CONFLICT");
        environment.countIf(query.isEmpty() && plan.actions().values().stream().anyMatch(action -> !action.matches("none|conflict")),
                Situation.PUBLISH_REFUSED);
        List<Change> changes = new ArrayList<>();
        query.ifPresent(_ -> plan.actions().forEach((name, action) -> {
            if (action.equals("none")) {
                boolean dropped = name.clone == ABSENT && name.hasOwnWork();
                environment.countIf(dropped && name.source != ABSENT, Situation.PUBLISH_THAT_LEAVES_A_DROP);
            }
            else {
                count(name, action);
                changes.add(apply(name, action));
            }
        }));
        environment.countIf(changes.size() > 2, Situation.PUBLISH_OF_SEVERAL_NAMES);
        environment.check();
        return query.filter(_ -> !changes.isEmpty()).map(id -> new Published(id, changes));
    }

    private Change apply(Name name, String action)
    {
        Content before = name.source;
        Base base = name.base;
        Content brought = name.clone;
        if (name.clone instanceof Table table) {
            brought = before instanceof Table kept ? kept.with(table.rows()) : new Table(environment.next(), table.rows());
        }
        name.source = action.equals("publish")
                ? ((Table) before).with(Content.merge(base.content(), name.clone, before).orElseThrow())
                : brought;
        name.base = new Base(brought, !brought.equals(name.source));
        name.touched = false;
        return new Change(name, before, name.source, base, name.base);
    }

    private void count(Name name, String action)
    {
        environment.countIf(name.reverted, Situation.PUBLISH_AFTER_A_REVERT);
        environment.met.add(switch (action) {
            case "publish" -> name.sourceHasChanged() ? Situation.PUBLISH_OF_BOTH_SIDES_CHANGES : Situation.PUBLISH_OF_A_CLONE;
            case "drop" -> Situation.PUBLISH_OF_A_DROP;
            case "create" -> name.clone instanceof Table ? Situation.PUBLISH_OF_A_NEW_TABLE : Situation.PUBLISH_OF_A_VIEW;
            default -> name.clone.getClass() != name.source.getClass() ? Situation.PUBLISH_OF_ANOTHER_KIND
                    : name.clone instanceof Table ? Situation.PUBLISH_OF_A_REBUILT_TABLE : Situation.PUBLISH_OF_A_VIEW;
        });
    }

    private String arguments()
    {
        return "clone => '%s', merge => %s, prune => %s".formatted(environment.clone, merge, prune);
    }
}
