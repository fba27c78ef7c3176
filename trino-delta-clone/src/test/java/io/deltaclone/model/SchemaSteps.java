package io.deltaclone.model;

import io.deltaclone.model.Contents.Column;
import io.deltaclone.model.ModelTable.Change;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_SCHEMA_CHANGE;
import static io.deltaclone.model.Contents.FIRST_NUMBER;
import static io.deltaclone.model.Contents.MAX_COLUMNS;

/**
 * Changes of columns and properties.
 */
record SchemaSteps(Family family)
{
    private static final List<String> NAMES = List.of("a", "b", "c", "d", "e", "f");

    Optional<Step> addColumn()
    {
        return family.anyDelta().flatMap(this::addColumn);
    }

    private Optional<Step> addColumn(ModelTable candidate)
    {
        return Optional.of(candidate).filter(table -> table.contents().columns().size() < MAX_COLUMNS).map(table -> {
            String name = freeName(table);
            Column column = new Column(table.contents().mapped() ? name + "-" + family.nextSerial() : name, name, "integer");
            return alter(table, "ADD COLUMN %s integer".formatted(name), columns -> columns.add(column));
        });
    }

    Optional<Step> dropColumn()
    {
        Predicate<ModelTable> hasSpareColumn = table -> table.contents().columns().size() > FIRST_NUMBER + 1;
        return family.anyDelta(hasSpareColumn.and(table -> table.contents().mapped() || family.oneIn(4))).map(table -> {
            int column = someNumber(table);
            return alter(table, "DROP COLUMN " + table.contents().name(column), columns -> columns.remove(column)).refusedIf(!table.contents().mapped(), DELTA_CLONE_INVALID_SCHEMA_CHANGE);
        });
    }

    Optional<Step> renameColumn()
    {
        return family.mostly(table -> table.isDelta() && table.contents().mapped()).map(table -> {
            int column = family.random.nextInt(table.contents().columns().size());
            Column old = table.contents().columns().get(column);
            String name = freeName(table);
            return alter(table, "RENAME COLUMN %s TO %s".formatted(old.name(), name), columns -> columns.set(column, new Column(old.identity(), name, old.type())))
                    .refusedIf(!table.contents().mapped(), DELTA_CLONE_INVALID_SCHEMA_CHANGE);
        });
    }

    Optional<Step> widenColumn()
    {
        return family.anyDelta().map(table -> {
            int column = someNumber(table);
            Column old = table.contents().columns().get(column);
            Column wide = new Column(old.identity(), old.name(), "bigint");
            return alter(table, "ALTER COLUMN %s SET DATA TYPE bigint".formatted(old.name()), columns -> columns.set(column, wide));
        });
    }

    Optional<Step> setProperty()
    {
        return family.anyDelta().map(table -> {
            String property = family.pick(List.of("deletion_vectors_enabled", "change_data_feed_enabled"));
            return new Step("ALTER TABLE %s SET PROPERTIES %s = %s", table, property, !family.oneIn(3))
                    .then(() -> table.commit(Change.DEFINITION));
        });
    }

    /**
     * Mostly the table is then restored to how it was before.
     */
    Optional<Step> switchMappingOn()
    {
        return switchExistingTable()
                .or(() -> new RowSteps(family).createUnmapped()
                        .map(step -> step.followedBy(Move.SWITCH_MAPPING_ON, this::switchExistingTable)));
    }

    private Optional<Step> switchExistingTable()
    {
        return family.anyDelta(table -> !table.contents().mapped()).map(table -> {
            Contents before = table.contents();
            int version = table.version();
            return new Step("ALTER TABLE %s SET PROPERTIES column_mapping_mode = 'name'", table)
                    .then(() -> table.commit(Change.DEFINITION, new Contents("name", before.columns(), before.rows())))
                    .followedBy(Move.ADD_COLUMN, () -> addColumn(table))
                    .followedBy(Move.DROP_COLUMN, this::dropColumn)
                    .followedBy(Move.RESTORE_VERSION, () ->
                            Optional.of(new CloneSteps(family).replace(table, table, version)).filter(_ -> !family.oneIn(4)));
        });
    }

    private static Step alter(ModelTable table, String clause, Consumer<List<Column>> change)
    {
        List<Column> columns = new ArrayList<>(table.contents().columns());
        change.accept(columns);
        return new Step("ALTER TABLE %s %s", table.name, clause).then(() -> table.commit(Change.DEFINITION, table.contents().withColumns(columns)));
    }

    private int someNumber(ModelTable table)
    {
        return family.random.nextInt(FIRST_NUMBER, table.contents().columns().size());
    }

    // From the first two that are free, so that a name comes back after a drop, and relatives choose the same.
    private String freeName(ModelTable table)
    {
        return family.pick(NAMES.stream().filter(name -> table.contents().columns().stream().noneMatch(column -> column.name().equals(name))).limit(2).toList());
    }
}
