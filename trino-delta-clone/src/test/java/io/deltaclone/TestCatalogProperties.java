package io.deltaclone;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Sampled;
import io.deltaclone.testing.SharedLakeTest;
import io.trino.spi.StandardErrorCode;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;

import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.UNSUPPORTED_TABLE_TYPE;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

@Sampled(oneIn = 2)
class TestCatalogProperties
        extends SharedLakeTest
{
    @Test
    void catalogFileOfTrinosOwnConnectorStarts()
            throws IOException
    {
        Properties file = new Properties();
        file.load(new StringReader(
                """
                delta.checkpoint-filtering.enabled=true
                delta.checkpoint-processing.parallelism=2
                delta.checkpoint-row-statistics-writing.enabled=true
                delta.compression-codec=GZIP
                delta.default-checkpoint-writing-interval=5
                delta.delete-schema-locations-fallback=true
                delta.deletion-vectors-enabled=true
                delta.domain-compaction-threshold=500
                delta.dynamic-filtering.wait-timeout=1s
                delta.enable-non-concurrent-writes=true
                delta.extended-statistics.collect-on-write=false
                delta.extended-statistics.enabled=false
                delta.fs.cache.disable-transaction-log-caching=true
                delta.hide-non-delta-lake-tables=true
                delta.hive-catalog-name=hive
                delta.idle-writer-min-file-size=8MB
                delta.max-outstanding-splits=500
                delta.max-partitions-per-writer=200
                delta.max-split-size=64MB
                delta.max-splits-per-second=1000
                delta.metadata.cache-max-retained-size=10MB
                delta.metadata.cache-ttl=10m
                delta.metadata.live-files.cache-size=10MB
                delta.metadata.live-files.cache-ttl=10m
                delta.metadata.parallelism=4
                delta.metastore.store-table-metadata=true
                delta.metastore.store-table-metadata-threads=2
                delta.minimum-assigned-split-weight=0.1
                delta.parquet.time-zone=UTC
                delta.per-transaction-metastore-cache-maximum-size=100
                delta.projection-pushdown-enabled=true
                delta.query-partition-filter-required=false
                delta.register-table-procedure.enabled=false
                delta.s3.transaction-log-conditional-writes.enabled=true
                delta.security=ALLOW_ALL
                delta.table-statistics-enabled=true
                delta.target-max-file-size=512MB
                delta.transaction-log.max-cached-file-size=8MB
                delta.unique-table-location=false
                delta.vacuum.min-retention=3d
                fs.cache.directories=%s
                fs.cache.enabled=true
                fs.cache.max-sizes=1GB
                fs.hadoop.enabled=false
                hive.metastore-cache-ttl=0s
                parquet.experimental.vectorized-decoding.enabled=true
                parquet.ignore-statistics=false
                parquet.max-buffer-size=4MB
                parquet.max-footer-read-size=10MB
                parquet.max-merge-distance=1MB
                parquet.max-read-block-row-count=4096
                parquet.max-read-block-size=8MB
                parquet.small-file-threshold=1MB
                parquet.use-bloom-filter=true
                parquet.use-column-index=true
                parquet.writer.batch-size=5000
                parquet.writer.block-size=64MB
                parquet.writer.page-size=1MB
                parquet.writer.page-value-count=50000
                parquet.writer.validation-percentage=5
                """.formatted(lake.folder().resolve("cache-" + schema))));
        String catalog = addCatalog(Maps.fromProperties(file));

        run("CREATE SCHEMA %s.s".formatted(catalog), "CREATE TABLE %s.s.t AS SELECT 1 x".formatted(catalog));

        assertThat((String) value("SHOW CREATE TABLE %s.s.t".formatted(catalog))).contains("deletion_vectors_enabled = true");
        assertFails("CALL %s.system.register_table('s', 'u', '%s')".formatted(catalog, lake.location(session, catalog + ".s.t")), PERMISSION_DENIED, "delta.register-table-procedure.enabled");
    }

    @Test
    void badPropertyStopsTheCatalog()
    {
        assertThatThrownBy(() -> addCatalog(Map.of("delta.securty", "read-only"))).hasStackTraceContaining("'delta.securty' was not used");
        assertThatThrownBy(() -> addCatalog(Map.of("fs.hadoop.enabled", "true"))).hasMessageContaining("this connector has no Hadoop");
    }

    @Test
    void docsListEveryIgnoredProperty()
            throws IOException
    {
        String page = Files.readString(Path.of("../docs/reference/configuration.md"));
        assertThat(page.substring(page.indexOf("## Ignored properties"))).contains(IgnoredProperties.NAMES.stream().map(name -> "`" + name + "`").toList());
    }

    @Test
    void fileMetastoreInAnySpelling()
    {
        String root = lake.folder().toString();
        List<String> catalogs = Stream.of("file://%s/%s".formatted(root, schema), "%s/%s/".formatted(root, schema), "local:///" + schema, "file:///" + schema)
                .map(folder -> addCatalog(Map.of("local.location", root, "hive.metastore.catalog.dir", folder)))
                .toList();
        run("CREATE SCHEMA %s.s".formatted(catalogs.getFirst()), "CREATE TABLE %s.s.t AS SELECT 1 x".formatted(catalogs.getFirst()));

        assertThat(folder(catalogs.getFirst() + ".s.t").getParent()).isEqualTo(lake.folder().resolve(schema).resolve("s"));
        for (String catalog : catalogs) {
            assertThat(column("SELECT table_name FROM %s.information_schema.tables WHERE table_schema LIKE 's'".formatted(catalog))).containsExactly("t");
        }
    }

    @Test
    void readOnlySecurity()
    {
        run("CREATE TABLE t AS SELECT 1 x");
        String catalog = addCatalogOnSameMetastore(Map.of("delta.security", "read-only"));
        String table = "%s.%s.t".formatted(catalog, schema);

        assertThat(value("SELECT x FROM " + table)).isEqualTo(1);
        for (String statement : List.of("INSERT INTO %s VALUES 2", "DROP TABLE %s", "ALTER TABLE %s ADD COLUMN y integer", "CREATE TABLE %s_2 (x integer)", "ALTER TABLE %s EXECUTE optimize")) {
            assertFails(statement.formatted(table), PERMISSION_DENIED, "Access Denied");
        }
        assertFails("CALL %s.system.unregister_table('%s', 't')".formatted(catalog, schema), PERMISSION_DENIED, "Access Denied");
    }

    @Test
    void fileSecurityAlsoGuardsProcedures()
            throws IOException
    {
        run("CREATE TABLE open AS SELECT 1 x", "CREATE TABLE secret AS SELECT 2 x");
        Path rules = Files.writeString(lake.folder().resolve(schema + ".json"),
                """
                {"schemas": [], "tables": [{"table": "open", "privileges": ["SELECT"]}], "procedures": [{"privileges": ["EXECUTE"]}]}""");
        String catalog = addCatalogOnSameMetastore(Map.of("delta.security", "file", "security.config-file", rules.toString()));

        assertThat(column("SHOW TABLES FROM %s.%s".formatted(catalog, schema))).containsExactly("open");
        assertFails("SELECT * FROM %s.%s.secret".formatted(catalog, schema), PERMISSION_DENIED, "Cannot select");
        assertFails("CALL %s.system.unregister_table('%s', 'open')".formatted(catalog, schema), PERMISSION_DENIED, "Cannot drop table");
        assertFails("CALL %s.system.register_table('%s', 'mine', '%s')".formatted(catalog, schema, lake.location(session, "secret")), PERMISSION_DENIED, "Cannot create table");
    }

    @Test
    void systemSecurityRecordsNoOwner()
    {
        String catalog = addCatalog(Map.of("delta.security", "system"));
        run("CREATE SCHEMA %s.s".formatted(catalog), "CREATE TABLE %s.s.t AS SELECT 1 x".formatted(catalog), "CREATE VIEW %s.s.v SECURITY INVOKER AS SELECT * FROM %1$s.s.t".formatted(catalog));

        assertThat(value("SELECT x FROM %s.s.v".formatted(catalog))).isEqualTo(1);
        assertThat(lake.folder().resolve(catalog).resolve("s/t/.trinoSchema")).content().doesNotContain("\"owner\"");
    }

    @Test
    void otherFormatsAreNamedHiddenOrRedirected()
            throws IOException
    {
        String plain = addCatalog(Map.of());
        Path metastore = lake.folder().resolve(plain);
        run("CREATE SCHEMA %s.tiny".formatted(plain), "CREATE TABLE %s.tiny.delta (x integer)".formatted(plain), "CREATE TABLE %s.tiny.region (x integer)".formatted(plain));
        Path entry = metastore.resolve("tiny/region/.trinoSchema");
        Files.writeString(entry, Files.readString(entry).replace("\"DELTA\"", "\"orc\""));
        String hiding = addCatalog(Map.of("hive.metastore.catalog.dir", metastore.toString(), "delta.hide-non-delta-lake-tables", "true"));
        String redirecting = addCatalog(Map.of("hive.metastore.catalog.dir", metastore.toString(), "delta.hive-catalog-name", "tpch"));

        for (String statement : List.of("SELECT * FROM %s.tiny.region", "DROP TABLE %s.tiny.region", "DROP SCHEMA %s.tiny CASCADE")) {
            assertFails(statement.formatted(plain), UNSUPPORTED_TABLE_TYPE, "tiny.region is not a Delta Lake table", "orc");
        }
        assertThat(column("SHOW TABLES FROM %s.tiny".formatted(plain))).containsExactly("delta", "region");
        assertThat(column("SHOW TABLES FROM %s.tiny".formatted(hiding))).containsExactly("delta");
        assertThat(column("SELECT DISTINCT table_name FROM %s.information_schema.columns WHERE table_schema = 'tiny'".formatted(plain))).containsExactly("delta");
        assertThat(value("SELECT count(*) FROM %s.tiny.region".formatted(redirecting))).isEqualTo(5L);
        assertThat(column("SELECT column_name FROM %s.information_schema.columns WHERE table_schema = 'tiny'".formatted(redirecting))).containsExactlyInAnyOrder("x", "regionkey", "name", "comment");

        run("DROP TABLE %s.tiny.delta".formatted(hiding));
        assertFails("DROP SCHEMA %s.tiny".formatted(hiding), StandardErrorCode.SCHEMA_NOT_EMPTY, "tiny");
    }

    @Test
    void flushShowsWhatAnotherCatalogChanged()
    {
        run("CREATE TABLE t AS SELECT 1 x");
        String catalog = addCatalogOnSameMetastore(Map.of("hive.metastore-cache-ttl", "1h"));
        String select = "SELECT x FROM %s.%s.t".formatted(catalog, schema);
        assertThat(value(select)).isEqualTo(1);

        run("ALTER TABLE t RENAME TO old", "CREATE TABLE t AS SELECT 2 x");
        assertThat(value(select)).isEqualTo(1);
        // A stale entry must not cost the renamed table its files
        run("DROP TABLE %s.%s.t".formatted(catalog, schema));
        assertThat(value("SELECT x FROM old")).isEqualTo(1);

        assertFails(select, TABLE_NOT_FOUND, "does not exist");
        run("CREATE TABLE t AS SELECT 3 x", "CALL %s.system.flush_metadata_cache(schema_name => '%s', table_name => 't')".formatted(catalog, schema));
        assertThat(value(select)).isEqualTo(3);
    }

    private String addCatalogOnSameMetastore(Map<String, String> properties)
    {
        return addCatalog(ImmutableMap.<String, String>builder().putAll(properties).put("hive.metastore.catalog.dir", lake.folder().resolve(Lake.CATALOG).toString()).buildOrThrow());
    }

    private String addCatalog(Map<String, String> properties)
    {
        String name = "c_" + randomNameSuffix();
        lake.addCatalog(name, properties);
        return name;
    }
}
