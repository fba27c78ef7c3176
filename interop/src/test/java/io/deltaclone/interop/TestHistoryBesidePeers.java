package io.deltaclone.interop;

import io.deltaclone.testing.Client;
import io.deltaclone.testing.Folders;
import io.deltaclone.testing.Lake;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

import static io.deltaclone.interop.Rows.row;
import static io.deltaclone.testing.Statements.HISTORY;
import static io.deltaclone.testing.Statements.at;
import static io.deltaclone.testing.Statements.deep;
import static io.deltaclone.testing.Statements.refresh;
import static io.deltaclone.testing.Statements.register;
import static io.deltaclone.testing.Statements.shallow;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Spark and delta-rs judge the clones that have their source's history.
 */
final class TestHistoryBesidePeers
{
    private final Spark spark = Spark.shared();
    private final Lake lake = Lake.shared();
    private final Client client = new Client(Lake.CATALOG);
    private final String schema = lake.newSchema().getSchema().orElseThrow();
    private final String src = schema + ".src";
    private final String rep = schema + ".rep";

    @Test
    void aStreamGoesOnWhereTheSourcesStopped()
            throws IOException
    {
        client.run("CREATE TABLE %s WITH (checkpoint_interval = 2, change_data_feed_enabled = true) AS SELECT 0 id".formatted(src));
        insert(src, 1, 2);
        Folders.expireLogBefore(client.folder(src), 2);
        client.run(deep(src, rep, HISTORY));
        insert(src, 3, 4);
        client.run(refresh(rep), "DROP TABLE " + src);
        insert(rep, 5);

        String replica = client.location(rep);
        assertThat(spark.stream(replica, Map.of("startingVersion", "4"))).containsExactlyInAnyOrder(row(4), row(5));
        assertThat(DeltaRs.shared().changesFrom(replica, 2, "id")).containsExactlyInAnyOrder(row(2), row(3), row(4), row(5));
    }

    @Tag("slow")
    @ParameterizedTest
    @CsvSource({"true, 0", "true, 2", "false, 2"})
    void sparkFindsItsOwnHistory(boolean isDeep, int first)
            throws IOException
    {
        String location = lake.newLocation();
        String source = Spark.table(location);
        spark.sql(("CREATE TABLE %s (id int, note string) USING delta CLUSTER BY (id) TBLPROPERTIES (delta.enableChangeDataFeed = true, "
                + "delta.enableDeletionVectors = true, delta.enableRowTracking = true, delta.columnMapping.mode = 'name', "
                + "delta.checkpointInterval = 2)").formatted(source));
        spark.sql("INSERT INTO %s VALUES (1, 'a'), (2, 'b'), (3, 'c')".formatted(source));
        spark.sql("UPDATE %s SET note = 'changed' WHERE id = 1".formatted(source));
        client.run(register(src, location));
        Folders.expireLogBefore(client.folder(src), first);
        client.run(isDeep ? deep(src, rep, HISTORY) : shallow(src, rep, HISTORY));
        spark.sql("DELETE FROM %s WHERE id = 2".formatted(source));
        spark.sql("OPTIMIZE " + source);
        spark.sql("RESTORE TABLE %s TO VERSION AS OF 2".formatted(source));
        client.run(refresh(rep));
        spark.forgetLogs();

        String replica = Spark.table(client.location(rep));
        assertThat(history(replica)).hasSize(6 - first).isEqualTo(history(source));
        for (String query : List.of(
                "SELECT * FROM %s VERSION AS OF 3",
                "SELECT * FROM %%s TIMESTAMP AS OF '%s'".formatted(client.value(
                        "SELECT to_iso8601(timestamp) FROM %s.\"src$history\" WHERE version = 3".formatted(schema))),
                "SELECT * FROM table_changes('%%s', %s)".formatted(first))) {
            assertThat(spark.sql(query.formatted(replica))).as(query).isNotEmpty()
                    .containsExactlyInAnyOrderElementsOf(spark.sql(query.formatted(source)));
        }
        Map<String, String> feed = Map.of("startingVersion", "3", "readChangeFeed", "true");
        assertThat(spark.stream(client.location(rep), feed)).isNotEmpty().containsExactlyInAnyOrderElementsOf(spark.stream(location, feed));

        spark.sql("INSERT INTO %s VALUES (4, 'd')".formatted(replica));
        assertThat(spark.sql("SELECT count(DISTINCT _metadata.row_id) FROM " + replica)).containsExactly(row(4));
        assertThat(client.ids(rep)).containsExactly(1, 2, 3, 4);
    }

    @Tag("slow")
    @Test
    void aLogBeginsLateWithTheDynamoDbStore()
            throws IOException
    {
        String bucket = Minio.shared().createBucket();
        String catalog = "replica_" + randomNameSuffix();
        try (FaultyProxy dynamoDb = FaultyProxy.beforeMoto()) {
            Map<String, String> properties = new HashMap<>(Minio.shared().catalogProperties());
            properties.putAll(Map.of("delta.clone.log-store", "dynamodb", "delta.clone.dynamodb.endpoint", dynamoDb.endpoint()));
            lake.addCatalog(catalog, properties);
            Client onS3 = new Client(catalog);
            onS3.run("CREATE SCHEMA main", "CREATE TABLE src WITH (checkpoint_interval = 2) AS SELECT 0 id");
            onS3.run("INSERT INTO src VALUES 1", "INSERT INTO src VALUES 2", "INSERT INTO src VALUES 3");
            Folders.expireLogBefore(onS3.folder("src"), 2);
            onS3.run(deep("src", "rep", HISTORY, at("s3://%s/rep".formatted(bucket))), "INSERT INTO src VALUES 4", refresh("rep"));

            assertThat(onS3.column("SELECT version FROM \"rep$history\" ORDER BY 1")).containsExactly(2L, 3L, 4L);
            assertThat(DeltaRs.shared().read("s3://%s/rep".formatted(bucket))).hasSize(5);
        }
    }

    private List<List<Object>> history(String table)
    {
        return spark.sql("DESCRIBE HISTORY " + table).stream().map(commit -> row(commit.get(0), commit.get(1), commit.get(4))).toList();
    }

    private void insert(String table, int... ids)
    {
        IntStream.of(ids).forEach(id -> client.run("INSERT INTO %s VALUES %s".formatted(table, id)));
    }
}
