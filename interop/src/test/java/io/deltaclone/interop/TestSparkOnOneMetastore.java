package io.deltaclone.interop;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.sql.SQLException;
import java.util.List;

import static io.deltaclone.interop.RealServer.S3_CATALOG;
import static io.deltaclone.interop.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Spark and the real server share a Hive metastore and S3, and know each other's tables by name.
 */
@Tag("slow")
final class TestSparkOnOneMetastore
{
    @Test
    void testEachSeesTheOthersTablesAndClones()
            throws SQLException
    {
        try (Spark spark = Spark.startOn(HiveMetastore.shared())) {
            RealServer trino = RealServer.shared();
            String bucket = Minio.shared().createBucket();
            spark.sql("CREATE DATABASE spark_made LOCATION 's3a://%s/spark_made'".formatted(bucket));
            spark.sql("CREATE TABLE spark_made.cities USING delta PARTITIONED BY (city) AS SELECT * FROM VALUES (1, 'new york'), (2, 'Zürich') t(id, city)");
            List<List<Object>> cities = List.of(row(1, "new york"), row(2, "Zürich"));
            assertThat(trino.sql(S3_CATALOG, "SHOW TABLES FROM spark_made")).containsExactly(row("cities"));
            assertThat(trino.sql(S3_CATALOG, "SELECT * FROM spark_made.cities ORDER BY id")).isEqualTo(cities);

            trino.sql(S3_CATALOG, "CREATE SCHEMA trino_made WITH (location = 's3://%s/trino_made')".formatted(bucket));
            trino.sql(S3_CATALOG, "CALL system.shallow_clone('spark_made.cities', 'trino_made.shallow')");
            trino.sql(S3_CATALOG, "CALL system.deep_clone('spark_made.cities', 'trino_made.deep', 's3://%s/external')".formatted(bucket));
            assertThat(spark.sql("SELECT * FROM trino_made.shallow ORDER BY id")).isEqualTo(cities);
            assertThat(spark.sql("SELECT * FROM trino_made.deep ORDER BY id")).isEqualTo(cities);

            spark.sql("UPDATE trino_made.shallow SET id = 3 WHERE id = 1");
            spark.sql("CREATE TABLE spark_made.second SHALLOW CLONE trino_made.deep");
            assertThat(trino.sql(S3_CATALOG, "SELECT * FROM trino_made.shallow ORDER BY id")).containsExactly(row(2, "Zürich"), row(3, "new york"));
            assertThat(trino.sql(S3_CATALOG, "SELECT * FROM spark_made.second ORDER BY id")).isEqualTo(cities);
            assertThat(spark.sql("SELECT * FROM spark_made.cities ORDER BY id")).isEqualTo(cities);

            spark.sql("CREATE TABLE spark_made.plain (Id int, city string) USING parquet PARTITIONED BY (city)");
            spark.sql("ALTER TABLE spark_made.plain ADD PARTITION (city = 'new york') LOCATION 's3a://%s/elsewhere'".formatted(bucket));
            spark.sql("INSERT INTO spark_made.plain VALUES (1, 'new york'), (2, 'Zürich')");
            trino.sql(S3_CATALOG, "CALL system.shallow_clone('spark_made.plain', 'trino_made.of_parquet')");
            trino.sql(S3_CATALOG, "CALL system.deep_clone('spark_made.plain', 'trino_made.copy_of_parquet')");
            assertThat(trino.sql(S3_CATALOG, "SELECT * FROM trino_made.of_parquet ORDER BY id")).isEqualTo(cities);
            assertThat(spark.sql("SELECT * FROM trino_made.copy_of_parquet ORDER BY id")).isEqualTo(cities);
        }
    }
}
