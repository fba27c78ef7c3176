package io.deltaclone.operation.clone;

import io.trino.Session;
import io.trino.filesystem.local.LocalFileSystem;
import io.trino.plugin.iceberg.fileio.ForwardingFileIo;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

import static io.trino.testing.TestingNames.randomNameSuffix;
import static java.util.UUID.randomUUID;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Shorthands for tests whose sources Trino's own Iceberg connector makes.
 */
abstract class IcebergCloneTest
        extends CloneTest
{
    static final String AS_ICEBERG = "format => 'iceberg'";
    static final String PINNED = "pin_snapshot => true";

    final Session iceberg = Session.builder(lake.inIceberg(session)).setCatalogSessionProperty("iceberg", "collect_extended_statistics_on_write", "false").build();

    void inIceberg(String... statements)
    {
        for (String sql : statements) {
            lake.execute(iceberg, sql);
        }
    }

    /**
     * Ids 1 to 4 in two files, one a partition.
     */
    void createIceberg(String name, String properties)
    {
        inIceberg("CREATE TABLE %s WITH (partitioning = ARRAY['p']%s) AS SELECT * FROM (VALUES (1, 'a b'), (2, 'a b'), (3, '5%%'), (4, '5%%')) t(id, p)".formatted(name, properties.isEmpty() ? "" : ", " + properties));
    }

    /**
     * The name of an Iceberg table, for a query that starts in {@code lake}.
     */
    String ice(String table)
    {
        return "iceberg.%s.\"%s\"".formatted(schema, table);
    }

    void assertSameRows(String actual, String expected)
    {
        assertThat(rows("(SELECT * FROM %s EXCEPT ALL SELECT * FROM %s) UNION ALL (SELECT * FROM %2$s EXCEPT ALL SELECT * FROM %1$s)".formatted(actual, expected))).isEmpty();
    }

    long snapshotId(String table)
    {
        return (long) value("SELECT snapshot_id FROM %s WHERE name = 'main'".formatted(ice(table + "$refs")));
    }

    List<Object> taggedSnapshots(String table)
    {
        return column("SELECT snapshot_id FROM %s WHERE type = 'TAG'".formatted(ice(table + "$refs")));
    }

    String metadataFile(String table)
    {
        return (String) value("SELECT file FROM %s ORDER BY timestamp DESC LIMIT 1".formatted(ice(table + "$metadata_log_entries")));
    }

    Path icebergFolder(String table)
    {
        return lake.tableFolder(iceberg, table);
    }

    void expireSnapshots(String table)
    {
        inIceberg("ALTER TABLE %s EXECUTE expire_snapshots(retention_threshold => '0s')".formatted(table));
    }

    /**
     * Commits what Trino's connector can't, through Iceberg's library.
     */
    void edit(String table, Consumer<Table> change)
    {
        EditingOperations operations = new EditingOperations(metadataFile(table), new ForwardingFileIo(new LocalFileSystem(Path.of("/")), true));
        change.accept(new BaseTable(operations, table));
        inIceberg(
                "CALL system.unregister_table('%s', '%s')".formatted(schema, table),
                "CALL system.register_table('%s', '%s', '%s')".formatted(schema, table, operations.current().location()));
    }

    /**
     * A Parquet file with the query's rows. Its columns have the field ids 1, 2 and so on, or none.
     */
    Path parquetFile(String query, boolean withIds)
            throws IOException
    {
        String table = "file_" + randomNameSuffix();
        run("CREATE TABLE %s WITH (column_mapping_mode = '%s') AS %s".formatted(table, withIds ? "id" : "none", query));
        return dataFiles(folder(table)).getFirst();
    }

    void addEqualityDelete(String table, int id)
            throws IOException
    {
        Path file = parquetFile("SELECT %s id".formatted(id), true);
        edit(table, edited -> edited.newRowDelta().addDeletes(FileMetadata.deleteFileBuilder(edited.spec())
                .ofEqualityDeletes(1)
                .withPath("file://" + file)
                .withFileSizeInBytes(file.toFile().length())
                .withRecordCount(1)
                .build()).commit());
    }

    private static final class EditingOperations
            extends StaticTableOperations
    {
        private TableMetadata current;

        EditingOperations(String metadataFile, FileIO io)
        {
            super(metadataFile, io);
            current = super.current();
        }

        @Override
        public TableMetadata current()
        {
            return current;
        }

        @Override
        public void commit(TableMetadata base, TableMetadata next)
        {
            String file = metadataFileLocation("%05d-%s.metadata.json".formatted(base.previousFiles().size() + 1, randomUUID()));
            TableMetadataParser.write(next, io().newOutputFile(file));
            current = TableMetadataParser.read(io(), file);
        }

        @Override
        public LocationProvider locationProvider()
        {
            return LocationProviders.locationsFor(current.location(), current.properties());
        }

        @Override
        public String metadataFileLocation(String name)
        {
            return current.location() + "/metadata/" + name;
        }
    }
}
