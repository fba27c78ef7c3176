package io.deltaclone.model;

import io.deltaclone.model.ModelTable.Change;
import io.deltaclone.model.ModelTable.Format;
import io.deltaclone.model.ModelTable.Lineage;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static io.deltaclone.model.ModelTable.NO_VERSION;

/**
 * Expiry and prune: the two ways in which the connector drops a table that no one has named. Neither may destroy an only copy.
 */
record ExpirySteps(Family family)
{
    Optional<Step> expire()
    {
        return family.anyDelta(table -> table.lineage.isPresent()).flatMap(table -> expire(table).map(step -> step
                .followedBy(Move.MAINTAIN, () -> Optional.of(maintain(table.name.place())).filter(_ -> family.oneIn(2)))));
    }

    /**
     * An Iceberg clone gets its expiry only when it is made.
     */
    Optional<Step> expire(ModelTable table)
    {
        return Optional.of(new Step("ALTER TABLE %s SET PROPERTIES expires_at = '2020-01-01'", table)).filter(_ -> table.isDelta())
                .map(step -> step.then(() -> {
                    table.expired = true;
                    table.commit(Change.NOTHING);
                }));
    }

    static void clearExpiry(ModelTable table)
    {
        if (table.expired) {
            table.expired = false;
            table.commit(Change.NOTHING);
        }
    }

    Optional<Step> maintain()
    {
        Place place = family.any(table -> table.expired).orElseGet(family::any).name.place();
        return Optional.of(family.oneIn(2) ? maintain(place) : maintain(place.catalog()));
    }

    Step maintain(Place place)
    {
        return maintain(
                new Step("CALL %s.system.maintain_clones('%s')", place.catalog(), place.schema()),
                family.tables().stream().filter(table -> table.name.place().equals(place)).toList());
    }

    Step maintain(String catalog)
    {
        return maintain(
                new Step("CALL %s.system.maintain_clones()", catalog),
                family.tables().stream().filter(table -> table.name.catalog().equals(catalog)).toList());
    }

    private Step maintain(Step step, List<ModelTable> tables)
    {
        for (ModelTable table : tables) {
            step.countedIf(table.expired && table.hasNameOfItsSource(), Case.EXPIRY_IGNORED_UNDER_SOURCES_NAME);
            expectDrop(step, table, expires(table), "expire");
            // Files at risk are copied into it
            step.then(() -> Optional.of(table).filter(family::isLiving).filter(ModelTable::isDelta)
                    .filter(ModelTable::hasUnrecordedCommit)
                    .ifPresent(UpkeepSteps::recordCopies));
        }
        return step;
    }

    private Certainty expires(ModelTable table)
    {
        // An Iceberg clone stays for as long as another borrows from it
        boolean mayBeHeld = family.livingAndRecoverable()
                .anyMatch(other -> !other.isDelta() && other.lendersOfAllVersions().contains(table));
        return Certainty.of(table.expired && !table.hasNameOfItsSource())
                .and(Certainty.between(!mayBeHeld && !table.hasStrayed(), true));
    }

    Optional<Step> prune()
    {
        return family.anyDelta(ExpirySteps::looksLikeSchemaClone).map(this::prune);
    }

    Optional<Step> dropSourceAndPrune()
    {
        return family.anyDelta(clone -> looksLikeSchemaClone(clone) && family.reachesSource(clone) && clone.source().isDelta())
                .map(clone -> new DropSteps(family).drop(clone.source()).followedBy(Move.PRUNE, () -> Optional.of(prune(clone))));
    }

    private Step prune(ModelTable clone)
    {
        boolean deep = (clone.depth == Depth.DEEP) != family.oneIn(6);
        return cloneSchema(clone.lineage.orElseThrow().sourceName().place(), clone.name.place(), deep);
    }

    private static boolean looksLikeSchemaClone(ModelTable clone)
    {
        return clone.lineage.filter(lineage -> lineage.sourceName().table().equals(clone.name.table())).isPresent()
                && !clone.hasNameOfItsSource();
    }

    // It also clones the tables that the target lacks, as far as the family has room.
    private Step cloneSchema(Place from, Place to, boolean deep)
    {
        List<ModelTable> missing = family.tables().stream()
                .filter(table -> table.isDelta() && table.name.place().equals(from) && family.named(to.name(table.name.table())).isEmpty())
                .toList();
        List<ModelTable> cloned = missing.stream().limit(family.isFull() ? 0 : 1).toList();
        List<String> excluded = missing.stream().skip(cloned.size()).map(table -> "'" + table.name.table() + "'").toList();
        Step step = new Step(
                "CALL %s.system.clone_schema(source => '%s', target => '%s', deep => %s, mode => 'if_not_exists', prune => true%s)",
                from.catalog(),
                from.schema(),
                to,
                deep,
                excluded.isEmpty() ? "" : ", exclude => ARRAY" + excluded);
        family.tables().stream()
                .filter(table -> table.name.place().equals(to))
                .forEach(table -> expectDrop(step, table, isPruned(table, from.name(table.name.table()), deep), "prune"));
        cloned.forEach(source -> step.then(() -> {
            ModelTable clone = family.add(to.name(source.name.table()), Format.DELTA);
            clone.depth = deep ? Depth.DEEP : Depth.SHALLOW;
            clone.deep = Certainty.of(deep);
            CloneSteps.follow(clone, source, source.version(), source.contents(), NO_VERSION);
        }));
        return step;
    }

    private Certainty isPruned(ModelTable table, Name sourceName, boolean deep)
    {
        Optional<Lineage> lineage = table.lineage.filter(known -> known.sourceName().equals(sourceName));
        if (!table.isDelta() || lineage.isEmpty() || family.named(sourceName).isPresent()) {
            return Certainty.NO;
        }
        boolean untouched = !table.wasEditedSince(lineage.get().baseVersion()) && !table.baseIsInSource;
        return Certainty.between(untouched, table.contents().equals(table.base()) || table.baseIsInSource)
                .and(deep ? table.deep : table.deep.not());
    }

    private void expectDrop(Step step, ModelTable table, Certainty dropped, String operation)
    {
        if (dropped == Certainty.NO) {
            return;
        }
        Certainty recoverable = staysRecoverable(table);
        step.then(() -> {
            if (dropped.settle(!family.catalogs.exists(table.name), "whether %s was dropped", table.name)) {
                boolean listed = family.catalogs.recoverableTables().stream().anyMatch(row -> row.folder().equals(table.folder()));
                if (recoverable.settle(listed, "whether %s can be brought back", table.name)) {
                    family.keepRecoverable(table, operation);
                }
                family.remove(table);
            }
        });
        step.followedBy(Move.UNDROP, () -> new DropSteps(family).undrop(table).filter(_ -> !family.oneIn(3)));
    }

    private Certainty staysRecoverable(ModelTable table)
    {
        // The same statement may drop its source first
        boolean sourceStays = family.reachesSource(table) && !table.source().expired;
        return Certainty.between(table.hasRowOfItsOwn() || !family.isLiving(table.source()), !sourceStays || !holdsOnlyMetadata(table));
    }

    private static boolean holdsOnlyMetadata(ModelTable table)
    {
        try (Stream<Path> files = Files.walk(table.folder())) {
            return files.filter(file -> !Files.isDirectory(file))
                    .allMatch(file -> Set.of("_delta_log", "metadata").contains(table.folder().relativize(file).getName(0).toString()));
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
