package io.deltaclone.model;

import com.google.common.collect.HashMultiset;
import io.deltaclone.model.Contents.Column;
import io.deltaclone.model.ModelTable.Change;
import io.deltaclone.model.ModelTable.Format;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

import static io.deltaclone.model.Contents.FIRST_NUMBER;
import static io.deltaclone.model.Contents.KEY;
import static io.deltaclone.model.Contents.TEXT;
import static java.util.stream.Collectors.joining;

/**
 * Statements that write rows. Their constants are few, so that Trino compiles each expression once.
 */
record RowSteps(Family family)
{
    private static final int KEYS = 5;
    private static final List<String> TEXTS = Arrays.asList("a", "b c", "5%", null);

    Optional<Step> create()
    {
        return create(Format.DELTA, family.pick(List.of("none", "none", "name", "name", "id")));
    }

    Optional<Step> createUnmapped()
    {
        return create(Format.DELTA, "none");
    }

    Optional<Step> createIceberg()
    {
        return create(Format.ICEBERG, "id");
    }

    private Optional<Step> create(Format format, String mapping)
    {
        if (family.isFull()) {
            return Optional.empty();
        }
        Name name = family.freeName(family.tables().isEmpty() ? family.home() : family.any().name.place());
        Contents contents = newContents(format, mapping);
        return Optional.of(define("CREATE", name, format, contents)
                .then(() -> family.add(name, format).commit(Change.EVERYTHING, contents)));
    }

    Optional<Step> createOrReplace()
    {
        return Optional.of(createOrReplace(family.any()));
    }

    Step createOrReplace(ModelTable table)
    {
        Contents contents = newContents(table.format(), table.contents().mapping());
        return define("CREATE OR REPLACE", table.name, table.format(), contents).then(() -> {
            table.lineage = Optional.empty();
            table.publication = Optional.empty();
            table.lenders = Set.of();
            table.pinned = Certainty.NO;
            table.expired = false;
            table.commit(Change.EVERYTHING, contents);
        });
    }

    // Every Iceberg table gives these columns the same field ids.
    private Contents newContents(Format format, String mapping)
    {
        String suffix = mapping.equals("none") ? "" : "-" + (format == Format.ICEBERG ? "iceberg" : family.nextSerial());
        List<Column> columns = List.of(new Column("k" + suffix, "k", "integer"), new Column("p" + suffix, "p", "varchar"), new Column("a" + suffix, "a", "integer"));
        return new Contents(mapping, columns, HashMultiset.create(newRows(columns.size(), 6)));
    }

    private Step define(String verb, Name name, Format format, Contents contents)
    {
        return new Step(
                "%s TABLE %s WITH (%s) AS SELECT k, CAST(p AS varchar) p, a FROM (VALUES %s) t(k, p, a)",
                verb,
                format.nameForQueries(name),
                format == Format.DELTA ? deltaProperties(verb, contents) : icebergProperties(verb),
                values(contents.rows()));
    }

    private String icebergProperties(String verb)
    {
        // A replace can't lower the format version
        int formatVersion = verb.equals("CREATE") && family.oneIn(2) ? 2 : 3;
        return "partitioning = ARRAY[%s], format_version = %s".formatted(family.oneIn(2) ? "'p'" : "", formatVersion);
    }

    private String deltaProperties(String verb, Contents contents)
    {
        boolean partitioned = family.oneIn(2);
        boolean vectors = !family.oneIn(3);
        boolean feed = family.oneIn(2);
        boolean rowTracking = verb.equals("CREATE") && family.oneIn(2);
        String template = "column_mapping_mode = '%s', partitioned_by = ARRAY[%s], deletion_vectors_enabled = %s,"
                + " change_data_feed_enabled = %s, checkpoint_interval = %s%s";
        return template.formatted(
                contents.mapping(),
                partitioned ? "'p'" : "",
                vectors,
                feed,
                family.pick(List.of(1, 2, 3, 10)),
                rowTracking ? ", extra_properties = MAP(ARRAY['delta.enableRowTracking'], ARRAY['true'])" : "");
    }

    Optional<Step> insert()
    {
        return insert(writable());
    }

    Optional<Step> insert(ModelTable table)
    {
        List<List<Object>> rows = newRows(table.contents().columns().size(), 1 + family.random.nextInt(4));
        if (family.oneIn(4) && !table.contents().rows().isEmpty()) {
            rows.add(family.pick(List.copyOf(table.contents().rows())));
        }
        return change(table, table.contents().plus(rows), new Step("INSERT INTO %s VALUES %s", table, values(rows)));
    }

    Optional<Step> delete()
    {
        int column = family.oneIn(4) ? TEXT : KEY;
        return delete(writable(), column, column == KEY ? key() : family.pick(TEXTS));
    }

    Optional<Step> deleteSomeRow(ModelTable table)
    {
        return family.anyOf(List.copyOf(table.contents().rows())).flatMap(row -> delete(table, KEY, row.get(KEY)));
    }

    private Optional<Step> delete(ModelTable table, int column, Object value)
    {
        Contents before = table.contents();
        return change(
                table,
                before.withRows(before.rows().stream().filter(row -> !Objects.equals(row.get(column), value))),
                new Step("DELETE FROM %s WHERE %s %s", table, before.name(column), value == null ? "IS NULL" : "= " + literal(value)));
    }

    Optional<Step> update()
    {
        ModelTable table = writable();
        Contents before = table.contents();
        Long key = key();
        int column = family.oneIn(3) ? TEXT : before.columns().size() - 1;
        String value = column == TEXT ? "'a'" : "coalesce(%s, 0) + 1000".formatted(before.name(column));
        UnaryOperator<Object> assign = old -> column == TEXT ? "a" : (Object) (old == null ? 1000L : (long) old + 1000);
        return change(
                table,
                before.withRows(before.rows().stream().map(row -> key.equals(row.get(KEY)) ? with(row, column, assign.apply(row.get(column))) : row)),
                new Step("UPDATE %s SET %s = %s WHERE %s = %s", table, before.name(column), value, before.name(KEY), key));
    }

    Optional<Step> merge()
    {
        ModelTable table = writable();
        Contents before = table.contents();
        long deleted = key();
        long upserted = (deleted + 1) % KEYS;
        long number = family.nextSerial();
        Contents after = before.withRows(before.rows().stream()
                .filter(row -> !row.get(KEY).equals(deleted))
                .map(row -> row.get(KEY).equals(upserted) ? with(row, FIRST_NUMBER, number) : row));
        if (before.rows().stream().noneMatch(row -> row.get(KEY).equals(upserted))) {
            after = after.plus(List.of(with(with(Collections.nCopies(before.columns().size(), null), KEY, upserted), FIRST_NUMBER, number)));
        }
        return change(table, after, new Step(
                "MERGE INTO %1$s t USING (VALUES (%4$s, NULL), (%5$s, %6$s)) s(id, n) ON t.%2$s = s.id WHEN MATCHED AND s.n IS NULL THEN DELETE"
                        + " WHEN MATCHED THEN UPDATE SET %3$s = s.n WHEN NOT MATCHED AND s.n IS NOT NULL THEN INSERT (%2$s, %3$s) VALUES (s.id, s.n)",
                table,
                before.name(KEY),
                before.name(FIRST_NUMBER),
                deleted,
                upserted,
                number));
    }

    Optional<Step> truncate()
    {
        ModelTable table = family.any();
        return change(table, table.contents().withRows(Stream.empty()), new Step("TRUNCATE TABLE %s", table));
    }

    // A branch and its source get more than their share, so that there is something to publish and to merge.
    // So does an Iceberg table that lends, so that it has snapshots to expire.
    private ModelTable writable()
    {
        return family.any(family::isOpenBranch)
                .filter(_ -> !family.oneIn(3))
                .map(clone -> !clone.contents().equals(clone.base()) && family.oneIn(2) ? clone.source() : clone)
                .or(() -> family.any(lender -> !lender.isDelta() && family.hasBorrower(lender)).filter(_ -> family.oneIn(2)))
                .orElseGet(family::any);
    }

    // A feed over a random range of versions is mostly refused, so it is also asked for right after some writes.
    private Optional<Step> change(ModelTable table, Contents after, Step step)
    {
        int before = table.version();
        return Optional.of(step.then(() -> table.commit(Change.ROWS, after)).followedBy(Move.CHANGE_FEED, () ->
                table.isDelta() && before % 2 == 0 ? new QuerySteps(family).changeFeed(table, before) : Optional.empty()));
    }

    private List<List<Object>> newRows(int width, int count)
    {
        List<List<Object>> rows = new ArrayList<>();
        List<String> texts = Arrays.asList(family.pick(TEXTS), family.pick(TEXTS));
        while (rows.size() < count) {
            List<Object> row = new ArrayList<>(Arrays.asList(key(), family.pick(texts)));
            while (row.size() < width) {
                row.add(family.nextSerial());
            }
            rows.add(row);
        }
        return rows;
    }

    private long key()
    {
        return family.random.nextInt(KEYS);
    }

    private static List<Object> with(List<Object> row, int column, Object value)
    {
        List<Object> changed = new ArrayList<>(row);
        changed.set(column, value);
        return changed;
    }

    private static String values(Collection<List<Object>> rows)
    {
        return rows.stream().map(row -> row.stream().map(RowSteps::literal).collect(joining(", ", "(", ")"))).collect(joining(", "));
    }

    private static String literal(Object value)
    {
        return value instanceof String text ? "'" + text + "'" : String.valueOf(value);
    }
}
