package io.deltaclone.operation.replica;

import io.deltaclone.testing.Client;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.SharedLakeTest;

import java.util.List;
import java.util.stream.LongStream;

import static io.deltaclone.testing.Statements.HISTORY;
import static io.deltaclone.testing.Statements.deep;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A source {@code src} and its replica {@code rep}, in a schema of the test's own.
 */
abstract class ReplicaTest
        extends SharedLakeTest
{
    final Client client = new Client(Lake.CATALOG).with("vacuum_min_retention", "0s");
    final String src = schema + ".src";
    final String rep = schema + ".rep";

    /**
     * Versions 0 to 3, with a checkpoint at 2, a deletion vector and change files.
     */
    void createSource()
    {
        run("CREATE TABLE src WITH (change_data_feed_enabled = true, deletion_vectors_enabled = true, checkpoint_interval = 2, "
                        + "partitioned_by = ARRAY['p']) AS SELECT * FROM (VALUES (1, 'a b'), (2, 'a b'), (3, '5%')) t(id, p)",
                "INSERT INTO src VALUES (4, 'a b'), (5, 'a b')",
                "DELETE FROM src WHERE id = 2",
                "UPDATE src SET id = 6 WHERE id = 4");
    }

    void createReplica()
    {
        createSource();
        run(deep(src, rep, HISTORY));
    }

    long version(String table)
    {
        return (long) value("SELECT max(version) FROM \"%s$history\"".formatted(table));
    }

    List<Object> ids(String table)
    {
        return column("SELECT id FROM %s ORDER BY id".formatted(table));
    }

    List<List<Object>> changes(String table, long since)
    {
        return rows("SELECT * FROM TABLE(system.table_changes('%s', '%s', %s))".formatted(schema, table, since));
    }

    void assertSameHistory(String source, String replica, long first)
    {
        String history = "SELECT version, timestamp, operation FROM \"%s$history\" WHERE version >= %s ORDER BY 1";
        assertThat(rows(history.formatted(replica, first))).isNotEmpty().isEqualTo(rows(history.formatted(source, first)));
        String versions = LongStream.rangeClosed(first, version(source))
                .mapToObj("SELECT %1$s, id FROM %%1$s FOR VERSION AS OF %1$s"::formatted)
                .collect(joining(" UNION ALL "));
        assertThat(rows(versions.formatted(replica))).containsExactlyInAnyOrderElementsOf(rows(versions.formatted(source)));
        long since = Math.max(0, first - 1);
        assertThat(changes(replica, since)).isNotEmpty().containsExactlyInAnyOrderElementsOf(changes(source, since));
    }
}
