package io.deltaclone.model;

import io.deltaclone.model.ModelCatalogs.Health;
import io.deltaclone.model.ModelCatalogs.Recoverable;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static io.deltaclone.model.QuerySteps.assertHolds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchRuntimeException;
import static org.assertj.core.api.Assertions.tuple;

/**
 * Compares the catalogs with the model: the tables' rows, and what the system tables say of them.
 */
record Audit(Family family)
{
    void checkTables()
    {
        Map<Name, Health> clones = family.catalogs.clones();
        assertThat(clones.keySet()).as("system.clones").isSubsetOf(family.tables().stream().map(table -> table.name).toList());
        for (ModelTable table : family.tables()) {
            Optional<Health> health = Optional.ofNullable(clones.get(table.name));
            boolean mustBeListed = table.lineage.isPresent() && (health.isPresent() || !table.hasStrayed());
            table.status = health.map(Health::status);
            boolean wasExposed = table.broken == Certainty.MAYBE;
            if (wasExposed) {
                table.broken = Certainty.of(hasBroken(table, mustBeListed));
            }
            if (table.broken == Certainty.NO) {
                assertHolds(table.toString(), family.catalogs.scan(table.nameForQueries()), table.contents());
                if (mustBeListed) {
                    assertThat(health).as("row of %s in system.clones", table).isPresent();
                    checkHealth(table, health.get());
                }
                else if (wasExposed) {
                    // Only system.clones could say that no file is missing, so the history gives the table up
                    table.broken = Certainty.YES;
                }
            }
        }
        checkRecoverableTables();
    }

    void checkOldestVersions()
    {
        for (ModelTable table : family.tables()) {
            int oldest = table.oldestSafeVersion;
            if (table.isDelta() && table.broken == Certainty.NO && oldest < table.version()) {
                assertHolds(table + " at version " + oldest, family.catalogs.scan(table.name, oldest), table.at(oldest).contents());
            }
        }
    }

    // A scan may pass over a lost file whose rows are all deleted, so system.clones can know more, but never less.
    private boolean hasBroken(ModelTable table, boolean listed)
    {
        boolean unreadable = catchRuntimeException(() -> family.catalogs.scan(table.nameForQueries())) != null;
        if (unreadable && listed) {
            assertThat(table.status).as("status of %s, which can't be read", table).contains("broken");
        }
        return unreadable || table.status.equals(Optional.of("broken"));
    }

    private void checkHealth(ModelTable clone, Health health)
    {
        assertThat(health.status()).as("status of %s (%s)", clone, health.reason().orElse("no reason")).isIn(possibleStatuses(clone));
        boolean fine = Set.of("healthy", "independent").contains(health.status());
        boolean expiryIsIgnored = clone.expired && clone.hasNameOfItsSource();
        assertThat(health.reason().isPresent())
                .as("whether there is a reason in %s of %s", health, clone)
                .isEqualTo(!fine || expiryIsIgnored);
    }

    private Set<String> possibleStatuses(ModelTable clone)
    {
        Set<String> statuses = new HashSet<>(Set.of("independent"));
        if (clone.lenders.stream().anyMatch(ModelTable::isDelta)) {
            statuses.addAll(List.of("healthy", "at_risk"));
        }
        if (!clone.lenders.stream().allMatch(ModelTable::isDelta)) {
            if (clone.pinned != Certainty.NO) {
                statuses.add("healthy");
            }
            if (clone.pinned != Certainty.YES || !clone.lenders.equals(Set.of(clone.source())) || !family.isLiving(clone.source())) {
                statuses.addAll(List.of("unprotected", "at_risk"));
            }
        }
        return statuses;
    }

    private void checkRecoverableTables()
    {
        List<Recoverable> listed = family.catalogs.recoverableTables();
        assertThat(listed).as("system.dropped_tables")
                .allMatch(row -> row.period().compareTo(Duration.ofDays(1)) >= 0, "is recoverable for a day")
                .extracting(Recoverable::name, Recoverable::folder, Recoverable::operation)
                .containsExactlyInAnyOrderElementsOf(family.recoverable().stream()
                        .map(dropped -> tuple(dropped.table().name, dropped.table().folder(), dropped.operation()))
                        .toList());
    }
}
