package io.deltaclone.model;

import com.google.common.collect.Maps;
import io.trino.execution.Failure;
import io.trino.spi.ErrorCode;
import io.trino.testing.QueryFailedException;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CANNOT_FAST_FORWARD;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_BRANCH;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_PUBLISH_CONFLICT;
import static io.deltaclone.model.Contents.KEY;
import static io.deltaclone.model.QuerySteps.assertHolds;
import static io.trino.spi.StandardErrorCode.BRANCH_ALREADY_EXISTS;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A history of branches, on a deep clone of whatever table the rest of a history has arrived at. It leaves nothing behind.
 */
final class BranchSteps
{
    private static final int STEPS = Integer.getInteger("model.branchSteps", 12);
    private static final List<String> NAMES = List.of("x", "y", "z");
    private static final String MAIN = "main";

    private final Family family;
    private final Consumer<String> journal;
    private final Map<String, Branch> branches = new TreeMap<>();
    private Name table;

    private static final class Branch
    {
        final String name;
        Contents contents;
        // Statements that may have changed a file, whatever became of the rows
        int edits;
        Optional<Base> base = Optional.empty();

        Branch(String name, Contents contents)
        {
            this.name = name;
            this.contents = contents;
        }

        void equal(Branch source)
        {
            contents = source.contents;
            base = Optional.of(new Base(source, contents, source.edits, edits));
        }

        boolean isMadeFrom(Branch other)
        {
            return base.filter(known -> known.source() == other).isPresent();
        }
    }

    private record Base(Branch source, Contents contents, int sourceEdits, int edits) {}

    BranchSteps(Family family, Consumer<String> journal)
    {
        this.family = family;
        this.journal = journal;
    }

    void play(ModelTable original)
    {
        table = original.name.place().name("t8");
        branches.put(MAIN, new Branch(MAIN, original.contents()));
        take(new Step("CALL %s.system.deep_clone('%s', '%s')", table.catalog(), original, table));
        take(create("x", branches.get(MAIN)));
        take(write(branches.get("x")));
        for (int step = 0; step < STEPS; step++) {
            take(switch (family.random.nextInt(12)) {
                case 0, 1 -> create(family.pick(NAMES), any());
                case 2, 3, 4, 5 -> write(any());
                case 6, 7, 8 -> fastForward();
                case 9 -> cleanUp(any());
                case 10 -> family.oneIn(2) ? rename() : dropAndUndrop();
                default -> drop(any());
            });
        }
        execute(new Step("DROP TABLE %s", table));
    }

    private Step create(String name, Branch from)
    {
        boolean replaces = branches.containsKey(name) && from.name.equals(MAIN);
        return new Step("CREATE %sBRANCH %s IN TABLE %s FROM %s", replaces ? "OR REPLACE " : "", name, table, from.name)
                .refusedIf(branches.containsKey(name) && !replaces, BRANCH_ALREADY_EXISTS)
                .then(() -> {
                    Branch branch = branches.computeIfAbsent(name, _ -> new Branch(name, from.contents));
                    branch.edits++;
                    branch.equal(from);
                });
    }

    private Step write(Branch branch)
    {
        Contents before = branch.contents;
        String target = table + "@" + branch.name;
        String key = before.name(KEY);
        Long old = family.random.nextLong(4);
        Long next = old + 1;
        List<List<Object>> others = before.rows().stream().filter(row -> !old.equals(row.get(KEY))).toList();
        List<List<Object>> moved = before.rows().stream().filter(row -> old.equals(row.get(KEY))).map(row -> withKey(row, next)).toList();
        List<List<Object>> added = List.of(withKey(Collections.nCopies(before.columns().size(), null), old));
        return switch (family.random.nextInt(4)) {
            case 0 -> change(branch, before.plus(added), new Step("INSERT INTO %s (%s) VALUES %s", target, key, old));
            case 1 -> change(branch, before.withRows(others.stream()), new Step("DELETE FROM %s WHERE %s = %s", target, key, old));
            case 2 -> change(
                    branch,
                    before.withRows(others.stream()).plus(moved),
                    new Step("UPDATE %1$s SET %2$s = %2$s + 1 WHERE %2$s = %3$s", target, key, old));
            default -> change(
                    branch,
                    before.withRows(others.stream()).plus(moved.isEmpty() ? added : List.of()),
                    new Step("MERGE INTO %1$s t USING (VALUES %3$s) s(id) ON t.%2$s = s.id WHEN MATCHED THEN DELETE"
                            + " WHEN NOT MATCHED THEN INSERT (%2$s) VALUES (s.id)", target, key, old));
        };
    }

    private static Step change(Branch branch, Contents after, Step step)
    {
        return step.then(() -> {
            branch.edits += after.equals(branch.contents) ? 0 : 1;
            branch.contents = after;
        });
    }

    private Step fastForward()
    {
        Branch one = any();
        Branch other = one.base.map(Base::source).filter(branches::containsValue).filter(_ -> !family.oneIn(6)).orElseGet(this::any);
        if (one == other) {
            return write(one);
        }
        return family.oneIn(3) ? fastForward(one, other) : fastForward(other, one);
    }

    private Step fastForward(Branch behind, Branch ahead)
    {
        Step step = new Step("ALTER BRANCH %s IN TABLE %s FAST FORWARD TO %s", behind.name, table, ahead.name);
        if (ahead.isMadeFrom(behind)) {
            return publish(step, ahead, ahead.base.orElseThrow());
        }
        if (!behind.isMadeFrom(ahead)) {
            return step.refusedIf(true, DELTA_CLONE_CANNOT_FAST_FORWARD);
        }
        Base base = behind.base.orElseThrow();
        return step.refusedIf(!behind.contents.equals(base.contents()), DELTA_CLONE_HAS_CHANGES)
                .mayBeRefusedIf(behind.edits > base.edits(), DELTA_CLONE_HAS_CHANGES)
                .then(() -> {
                    behind.edits++;
                    behind.equal(ahead);
                });
    }

    private static Step publish(Step step, Branch branch, Base base)
    {
        Branch source = base.source();
        boolean differs = !branch.contents.equals(base.contents());
        boolean edited = branch.edits > base.edits();
        boolean sourceEdited = source.edits > base.sourceEdits();
        return step.refusedIf(differs && !source.contents.equals(base.contents()), DELTA_CLONE_PUBLISH_CONFLICT)
                .mayBeRefusedIf(edited && sourceEdited, DELTA_CLONE_PUBLISH_CONFLICT)
                // Its source has been made anew since it published there
                .mayBeRefusedIf(sourceEdited && source.base.isPresent(), DELTA_CLONE_PUBLISH_CONFLICT)
                .then(() -> {
                    source.edits += edited ? 1 : 0;
                    if (differs || !sourceEdited) {
                        source.contents = branch.contents;
                        branch.equal(source);
                    }
                });
    }

    // Only the table's: a branch's own vacuum may take its base, as a clone's may.
    private Step cleanUp(Branch branch)
    {
        if (branch.name.equals(MAIN)) {
            take(new Step("ALTER TABLE %s EXECUTE optimize", table).then(() -> branch.edits++));
        }
        return new Step("CALL %s.system.vacuum('%s', '%s', '0s')", table.catalog(), table.schema(), table.table());
    }

    private Step rename()
    {
        Name name = otherName();
        return new Step("ALTER TABLE %s RENAME TO %s", table, name).then(() -> table = name);
    }

    private Step dropAndUndrop()
    {
        Name name = family.oneIn(2) ? table : otherName();
        execute(new Step("SET SESSION %s.drop_retention = '1d'; DROP TABLE %s", table.catalog(), table));
        return new Step("CALL %s.system.undrop_table('%s', '%s')", table.catalog(), table, name).then(() -> table = name);
    }

    private Name otherName()
    {
        return family.otherSchema(table.place()).name(family.pick(List.of("t8", "t9")));
    }

    private Step drop(Branch branch)
    {
        return new Step("DROP BRANCH %s IN TABLE %s", branch.name, table)
                .refusedIf(branch.name.equals(MAIN), DELTA_CLONE_INVALID_BRANCH)
                .then(() -> branches.remove(branch.name));
    }

    private Branch any()
    {
        return family.pick(List.copyOf(branches.values()));
    }

    private void take(Step step)
    {
        execute(step);
        branches.values().forEach(branch -> assertHolds(branch.name, family.catalogs.scan(nameOf(branch)), branch.contents));
        assertThat(Maps.filterKeys(family.catalogs.clones(), name -> name.table().contains("@"))).as("branches in system.clones")
                .containsOnlyKeys(branches.values().stream().filter(branch -> branch.base.isPresent()).map(this::nameOf).toList())
                .allSatisfy((_, health) -> assertThat(health.status()).isIn("healthy", "at_risk", "independent"));
    }

    private void execute(Step step)
    {
        journal.accept(step.sql());
        try {
            step.succeeded(family.catalogs.execute(step.sql()));
        }
        catch (QueryFailedException e) {
            ErrorCode code = ((Failure) e.getCause()).getFailureInfo().errorCode();
            assertThat(step.allows(code)).withFailMessage("it was refused with %s: %s", code.getName(), e.getMessage()).isTrue();
        }
    }

    private Name nameOf(Branch branch)
    {
        return table.place().name(table.table() + "@" + branch.name);
    }

    private static List<Object> withKey(List<Object> row, Long key)
    {
        List<Object> changed = new ArrayList<>(row);
        changed.set(KEY, key);
        return changed;
    }
}
