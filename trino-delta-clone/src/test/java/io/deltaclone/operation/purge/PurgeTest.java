package io.deltaclone.operation.purge;

import io.deltaclone.testing.Secrets;
import io.deltaclone.testing.SharedLakeTest;
import io.trino.spi.ErrorCodeSupplier;

import java.io.IOException;
import java.util.List;
import java.util.Map;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;

abstract class PurgeTest
        extends SharedLakeTest
{
    static final String SECRET = "Zq7secret";

    /**
     * The row with id 2 has the secret, which is also its file's least value.
     */
    void createPeople(String properties)
    {
        run("CREATE TABLE src %s AS SELECT * FROM (VALUES (1, varchar 'ann'), (2, '%s'), (3, 'cy')) t(id, name)"
                .formatted(properties.isEmpty() ? "" : "WITH (" + properties + ")", SECRET));
    }

    Map<Object, Object> purge(String table)
    {
        return purge(table, "fail");
    }

    Map<Object, Object> purge(String table, String onClones)
    {
        return rows("ALTER TABLE %s EXECUTE purge(on_clones => '%s')".formatted(table, onClones)).stream()
                .collect(toImmutableMap(List::getFirst, List::getLast));
    }

    /**
     * {@code #} stands for the test's schema.
     */
    String call(String procedure)
    {
        return "CALL system." + procedure.replace("#", schema);
    }

    void assertFails(String sql, ErrorCodeSupplier code)
    {
        assertTrinoExceptionThrownBy(() -> run(sql)).hasErrorCode(code);
    }

    List<String> leaks(String table)
            throws IOException
    {
        return Secrets.find(folder(table), SECRET);
    }

    List<Object> ids(String table)
    {
        return column("SELECT id FROM %s ORDER BY id".formatted(table));
    }

    long version(String table)
    {
        return (long) value("SELECT max(version) FROM \"%s$history\"".formatted(table));
    }
}
