package io.deltaclone;

import com.google.common.base.Splitter;
import io.deltaclone.testing.Docs;
import io.deltaclone.testing.Footers;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.SharedLakeTest;
import io.trino.Session;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LIMIT_EXCEEDED;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.UNSUPPORTED_TABLE_TYPE;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Goes through what the manual of Trino's own Delta connector names. Each thing works, or the docs say that it doesn't.
 */
final class TestCompatibility
        extends SharedLakeTest
{
    private static final Map<String, String> CATALOG_PROPERTIES = settings(
            """
            delta.checkpoint-filtering.enabled=false delta.checkpoint-processing.parallelism=2
            delta.checkpoint-row-statistics-writing.enabled=false delta.compression-codec=GZIP
            delta.default-checkpoint-writing-interval=5 delta.delete-schema-locations-fallback=true delta.deletion-vectors-enabled=true
            delta.domain-compaction-threshold=500 delta.dynamic-filtering.wait-timeout=2s delta.enable-non-concurrent-writes=true
            delta.extended-statistics.collect-on-write=false delta.extended-statistics.enabled=false
            delta.fs.cache.disable-transaction-log-caching=true delta.hide-non-delta-lake-tables=true delta.hive-catalog-name=tpch
            delta.idle-writer-min-file-size=8MB delta.load-metadata-from-checksum-file=false delta.max-outstanding-splits=500
            delta.max-partitions-per-writer=200 delta.max-split-size=64MB delta.max-splits-per-second=1000
            delta.metadata.cache-max-retained-size=10MB delta.metadata.cache-ttl=10m delta.metadata.live-files.cache-size=10MB
            delta.metadata.live-files.cache-ttl=10m delta.metadata.parallelism=4 delta.metastore.store-table-metadata=true
            delta.metastore.store-table-metadata-threads=2 delta.minimum-assigned-split-weight=0.1 delta.parquet.time-zone=UTC
            delta.per-transaction-metastore-cache-maximum-size=100 delta.projection-pushdown-enabled=false
            delta.query-partition-filter-required=true delta.register-table-procedure.enabled=false
            delta.s3.transaction-log-conditional-writes.enabled=false delta.security=SYSTEM delta.table-statistics-enabled=false
            delta.target-max-file-size=512MB delta.transaction-log.max-cached-file-size=8MB delta.unique-table-location=false
            delta.vacuum.min-retention=3d parquet.writer.batch-size=5000 parquet.writer.validation-percentage=5
            parquet.max-read-block-size=8MB parquet.writer.block-size=64MB parquet.writer.page-size=2MB
            parquet.writer.page-value-count=50000 parquet.writer.row-group-max-row-count=20000""");

    // With the values that they take from the catalog properties above
    private static final Map<String, String> SESSION_PROPERTIES = settings(
            """
            compression_codec=GZIP dynamic_filtering_wait_timeout=2.00s extended_statistics_collect_on_write=false
            extended_statistics_enabled=false hive_catalog_name=tpch idle_writer_min_file_size=8MB load_metadata_from_checksum_file=false
            max_split_size=64MB parquet_max_read_block_size=8MB parquet_writer_batch_size=5000 parquet_writer_block_size=
            parquet_writer_page_size=2MB parquet_writer_page_value_count=50000 parquet_writer_row_group_max_row_count=20000
            parquet_writer_row_group_size=64MB projection_pushdown_enabled=false query_partition_filter_required=true
            statistics_enabled=false store_table_metadata=true target_max_file_size=512MB vacuum_min_retention=3.00d""");

    @Test
    void noPropertyIsSilentlyIgnored()
    {
        String catalog = "c_" + randomNameSuffix();
        String warnings = warningsOf(() -> lake.addCatalog(catalog, CATALOG_PROPERTIES));

        // A property that nothing reads would have stopped the catalog, unless it is on the list of ignored ones
        String page = Docs.text("docs/reference/configuration.md");
        int ignoredSection = page.indexOf("## Ignored properties");
        for (String name : CATALOG_PROPERTIES.keySet()) {
            boolean ignored = IgnoredProperties.NAMES.contains(name);
            assertThat(List.of(warnings.split("[,\\s]+")).contains(name)).as("a warning on %s", name).isEqualTo(ignored);
            int place = page.lastIndexOf("`" + name + "`");
            assertThat(place).as("the place of %s in the docs", name).isPositive();
            assertThat(place > ignoredSection).as("whether the docs call %s ignored", name).isEqualTo(ignored);
        }
        assertThat(rows("SHOW SESSION LIKE '%s.%%'".formatted(catalog)).stream()
                .collect(toImmutableMap(row -> ((String) row.getFirst()).substring(catalog.length() + 1), row -> row.get(2))))
                .containsAllEntriesOf(SESSION_PROPERTIES);
    }

    @Test
    void tablePropertiesProceduresFunctionsAndMetadataTables()
    {
        String location = lake.newLocation();
        List<String> properties = List.of(
                "location = '%s'".formatted(location),
                "partitioned_by = ARRAY['p']",
                "checkpoint_interval = 5",
                "change_data_feed_enabled = true",
                "column_mapping_mode = 'NAME'",
                "deletion_vectors_enabled = true");
        run("CREATE TABLE t WITH (%s) AS SELECT 1 x, 2 p".formatted(String.join(", ", properties)), "INSERT INTO t VALUES (3, 2)");
        assertThat((String) value("SHOW CREATE TABLE t")).contains(properties);

        run("ALTER TABLE t EXECUTE optimize(file_size_threshold => '1MB') WHERE p = 2 AND \"$file_size\" > 0");
        Stream.of(
                        "unregister_table(schema_name => '%s', table_name => 't')",
                        "register_table(schema_name => '%s', table_name => 't', table_location => '%s')",
                        "flush_metadata_cache()",
                        "flush_metadata_cache(schema_name => '%s', table_name => 't')",
                        "vacuum(schema_name => '%s', table_name => 't', retention => '7d')",
                        "drop_extended_stats(schema_name => '%s', table_name => 't')")
                .forEach(call -> run("CALL system." + call.formatted(schema, location)));

        assertThat(value("SELECT x FROM TABLE(system.table_changes(schema_name => '%s', table_name => 't', since_version => 0))"
                .formatted(schema))).isEqualTo(3);
        assertThat(value("SELECT count(DISTINCT (\"$path\", \"$file_size\", \"$file_modified_time\")) FROM t")).isEqualTo(1L);
        assertThat(column("SELECT operation FROM \"t$history\"")).containsExactly("OPTIMIZE", "WRITE", "CREATE TABLE AS SELECT");
        assertThat(rows("SELECT partition.p, file_count, data.x.max FROM \"t$partitions\"")).containsExactly(row(2, 1L, 3));
        assertThat(rows("TABLE \"t$properties\"")).contains(row("location", location));
        assertThat(rows("SELECT version, json_array_length(transaction), json_extract_scalar(transaction, '$[1].add.dataChange') "
                + "FROM \"t$transactions\" WHERE version = 1")).containsExactly(row(1L, 2L, "true"));

        assertFails("ALTER SCHEMA %s RENAME TO other".formatted(schema), NOT_SUPPORTED, "renaming schemas");
        assertThat(Docs.text("docs/reference/compatibility.md").split("## What is missing")[1]).contains("`ALTER SCHEMA`");
    }

    @Test
    void aCommitThatIsTooLargeToShowCanBeLeftOut()
            throws IOException
    {
        run("CREATE TABLE t (x integer)");
        commit("t", Collections.nCopies(9, "{\"unknown\": \"%s\"}".formatted("x".repeat(1 << 20))).toArray(String[]::new));
        run("INSERT INTO t VALUES 1");
        assertFails("TABLE \"t$transactions\"", DELTA_CLONE_LIMIT_EXCEEDED, "WHERE version <> 1");
        assertThat(column("SELECT version FROM \"t$transactions\" WHERE version <> 1")).containsExactly(2L, 0L);
    }

    @Test
    void parquetWriterBlockSize()
            throws IOException
    {
        lake.execute(with("parquet_writer_block_size", "10kB"), "CREATE TABLE t AS SELECT comment FROM tpch.tiny.orders");
        Path file = path((String) value("SELECT max(\"$path\") FROM t"));
        Footers.restate(Files.readAllBytes(file), footer -> assertThat(footer.getRow_groups()).hasSizeGreaterThan(1));
    }

    @Test
    void loadMetadataFromChecksumFile()
            throws IOException
    {
        run("CREATE TABLE t (x integer) COMMENT 'from the log'");
        Path checksum = folder("t").resolve("_delta_log/%020d.crc".formatted(0));
        Files.writeString(checksum, Files.readString(checksum).replace("from the log", "from the checksum"));
        run("CALL system.flush_metadata_cache()");
        assertThat((String) value("SHOW CREATE TABLE t")).contains("from the checksum");
        assertThat((String) lake.value(with("load_metadata_from_checksum_file", "false"), "SHOW CREATE TABLE t")).contains("from the log");
    }

    @Test
    void storeTableMetadata()
    {
        lake.execute(with("store_table_metadata", "true"), "CREATE TABLE t (price integer) COMMENT 'Prices'");
        run("CREATE TABLE u (price integer)");
        Path entries = lake.folder().resolve(Lake.CATALOG).resolve(schema);
        assertThat(entries.resolve("t/.trinoSchema")).content()
                .contains("\"trino_last_transaction_version\" : \"0\"", "trino_metadata_schema_string", "price", "Prices");
        assertThat(entries.resolve("u/.trinoSchema")).content().doesNotContain("price");
    }

    @Test
    void hiveCatalogName()
    {
        lake.execute(lake.inIceberg(session), "CREATE TABLE t AS SELECT 1 x");
        assertFails("TABLE t", UNSUPPORTED_TABLE_TYPE, "not a Delta Lake table");
        Session redirecting = with("hive_catalog_name", "iceberg");
        lake.execute(redirecting, "INSERT INTO t VALUES 2");
        assertThat(lake.value(redirecting, "SELECT sum(x) FROM t")).isEqualTo(3L);
        assertThat(lake.value(redirecting, "SELECT column_name FROM information_schema.columns WHERE table_schema = '%s'"
                .formatted(schema)))
                .isEqualTo("x");
    }

    private Session with(String property, String value)
    {
        return Session.builder(session).setCatalogSessionProperty(Lake.CATALOG, property, value).build();
    }

    private static Map<String, String> settings(String text)
    {
        return Splitter.onPattern("\\s+").withKeyValueSeparator('=').split(text);
    }

    private static String warningsOf(Runnable start)
    {
        List<String> messages = new CopyOnWriteArrayList<>();
        Handler handler = new Handler()
        {
            @Override
            public void publish(LogRecord record)
            {
                messages.add(record.getMessage());
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        };
        Logger logger = Logger.getLogger(IgnoredProperties.class.getName());
        logger.addHandler(handler);
        try {
            start.run();
        }
        finally {
            logger.removeHandler(handler);
        }
        return String.join("\n", messages);
    }
}
