package io.deltaclone.model.schema;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import io.deltaclone.model.schema.Content.Table;
import io.deltaclone.model.schema.Content.View;

import java.util.List;

import static io.deltaclone.model.schema.Content.ABSENT;

/**
 * What people and dbt do to one name on one side.
 */
record Edits(Environment environment, Name name, boolean inClone)
{
    void any()
    {
        switch (content()) {
            case Table table -> change(table);
            case View _ -> environment.pick(List.<Runnable>of(this::defineView, this::defineView, this::createTable, this::drop)).run();
            case Content.Absent _ -> environment.pick(List.<Runnable>of(this::createTable, this::createTable, this::defineView)).run();
        }
    }

    private void change(Table table)
    {
        // Production is rebuilt less often, or most histories would be conflicts
        switch (environment.random.nextInt(inClone ? 16 : 12)) {
            case 0, 1, 2 -> insert(table);
            case 3, 4 -> delete(table);
            case 5 -> update(table);
            case 6 -> environment.run("ALTER TABLE %s EXECUTE optimize", this);
            case 7 -> writeToNoEffect(table);
            case 8, 12, 13 -> rebuild(table);
            case 9, 14 -> environment.pick(List.<Runnable>of(this::drop, this::defineView)).run();
            case 15 -> drop();
            default -> write();
        }
    }

    /**
     * Does nothing unless the name is a table's.
     */
    void write()
    {
        if (content() instanceof Table table) {
            environment.pick(List.<Runnable>of(() -> insert(table), () -> insert(table), () -> update(table))).run();
        }
    }

    private void insert(Table table)
    {
        int id = environment.oneIn(4) ? someId(table) : environment.next();
        environment.run("INSERT INTO %s VALUES %s", this, id);
        set(table.with(Multisets.sum(table.rows(), ImmutableMultiset.of(id))));
    }

    private void delete(Table table)
    {
        int id = someId(table);
        environment.run("DELETE FROM %s WHERE id = %s", this, id);
        set(table.with(Multisets.filter(table.rows(), row -> row != id)));
    }

    private void update(Table table)
    {
        int from = someId(table);
        int to = environment.next();
        environment.run("UPDATE %s SET id = %s WHERE id = %s", this, to, from);
        set(table.with(ImmutableMultiset.copyOf(table.rows().stream().map(row -> row == from ? to : row).toList())));
    }

    private void writeToNoEffect(Table table)
    {
        environment.run("UPDATE %s SET id = id", this);
        set(table);
    }

    // As dbt does it for each value of on_table_exists. Often the model that it runs has not changed.
    private void rebuild(Table table)
    {
        Multiset<Integer> rows = HashMultiset.create(table.rows());
        if (!environment.oneIn(4)) {
            rows.remove(someId(table));
            rows.add(environment.next());
        }
        int identity = environment.next();
        switch (environment.random.nextInt(3)) {
            case 0 -> {
                create("TABLE %s__dbt_tmp".formatted(this), rows);
                environment.run("ALTER TABLE %1$s RENAME TO %1$s__dbt_backup", this);
                environment.run("ALTER TABLE %1$s__dbt_tmp RENAME TO %1$s", this);
                environment.run("DROP TABLE %s__dbt_backup", this);
            }
            case 1 -> {
                drop();
                create("TABLE " + this, rows);
            }
            default -> {
                create("OR REPLACE TABLE " + this, rows);
                identity = table.identity();
                name.replacedSincePublish |= !inClone;
            }
        }
        name.linked &= !inClone;
        set(new Table(identity, rows));
    }

    void createTable()
    {
        drop();
        int twice = environment.next();
        Multiset<Integer> rows = ImmutableMultiset.of(twice, twice, environment.next(), environment.next());
        create("TABLE " + this, rows);
        set(new Table(environment.next(), rows));
    }

    void defineView()
    {
        if (content() instanceof Table) {
            drop();
        }
        View view = content() instanceof View same && environment.oneIn(4) ? same : new View(environment.next());
        environment.run("CREATE OR REPLACE VIEW %s SECURITY INVOKER AS %s", this, environment.viewText(schema(), view));
        set(view);
    }

    void drop()
    {
        if (content() != ABSENT) {
            environment.run("DROP %s %s", content() instanceof Table ? "TABLE" : "VIEW", this);
            name.linked &= !inClone;
            set(ABSENT);
        }
    }

    private int someId(Table table)
    {
        return table.rows().isEmpty() ? environment.next() : environment.pick(table.rows().stream().sorted().toList());
    }

    // A name always has the same properties, since the model knows only changes of rows.
    private void create(String what, Multiset<Integer> rows)
    {
        environment.run(
                "CREATE %s WITH (deletion_vectors_enabled = %s) AS SELECT * FROM UNNEST(CAST(ARRAY%s AS array(integer))) t(id)",
                what,
                environment.names.indexOf(name) % 2 == 0,
                rows.stream().sorted().toList());
    }

    private Content content()
    {
        return inClone ? name.clone : name.source;
    }

    private void set(Content content)
    {
        if (inClone) {
            name.clone = content;
            name.touched = true;
        }
        else {
            name.source = content;
        }
    }

    private String schema()
    {
        return inClone ? environment.clone : environment.source;
    }

    @Override
    public String toString()
    {
        return schema() + "." + name.text;
    }
}
