package io.deltaclone.testing;

import io.trino.Session;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.security.Identity;
import io.trino.testing.MaterializedRow;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.deltaclone.testing.Statements.qualified;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static java.util.stream.Collectors.joining;

/**
 * One user of one catalog of the shared cluster. A table name without a schema is in {@code main}.
 */
public final class Client
{
    private final Lake lake = Lake.shared();
    private final Session session;

    public Client(String catalog)
    {
        this(Session.builder(Lake.shared().runner().getDefaultSession()).setCatalog(catalog).build());
    }

    private Client(Session session)
    {
        this.session = session;
    }

    public Client as(String user)
    {
        return new Client(Session.builder(session).setIdentity(Identity.ofUser(user)).setOriginalIdentity(Identity.ofUser(user)).build());
    }

    public Client with(String sessionProperty, String value)
    {
        return new Client(Session.builder(session).setCatalogSessionProperty(catalog(), sessionProperty, value).build());
    }

    public String catalog()
    {
        return session.getCatalog().orElseThrow();
    }

    public void run(String... statements)
    {
        List.of(statements).forEach(this::rows);
    }

    public List<List<Object>> rows(String sql)
    {
        return new FrugalClient(lake, session).execute(sql).getMaterializedRows().stream().map(MaterializedRow::getFields).toList();
    }

    public List<Object> column(String sql)
    {
        return rows(sql).stream().map(List::getFirst).toList();
    }

    public Object value(String sql)
    {
        return getOnlyElement(column(sql));
    }

    public void assertFails(String sql, ErrorCodeSupplier code, String... messageParts)
    {
        assertTrinoExceptionThrownBy(() -> run(sql)).hasErrorCode(code).hasMessageContainingAll(messageParts);
    }

    /**
     * A table with the one column {@code id}, in one file.
     */
    public void create(String table, int... ids)
    {
        String values = IntStream.of(ids).mapToObj(String::valueOf).collect(joining(", "));
        run("CREATE TABLE %s AS SELECT * FROM (VALUES %s) t(id)".formatted(table, values));
    }

    public List<Object> ids(String table)
    {
        return column("SELECT id FROM %s ORDER BY id".formatted(table));
    }

    public List<Object> tables(String schema)
    {
        return column("SHOW TABLES FROM " + schema);
    }

    /**
     * Leaves the table with no data file but those that clones need.
     */
    public void emptyAndVacuum(String table)
    {
        run("TRUNCATE TABLE " + table, Statements.vacuum(table));
    }

    public String location(String table)
    {
        return lake.location(session, table);
    }

    public Path folder(String table)
    {
        return lake.tableFolder(session, table);
    }

    public Object status(String clone)
    {
        return state(clone, "status");
    }

    public Object state(String clone, String column)
    {
        String[] name = qualified(clone).split("\\.");
        return value("SELECT %s FROM system.clones WHERE schema_name = '%s' AND table_name = '%s'".formatted(column, name[0], name[1]));
    }
}
