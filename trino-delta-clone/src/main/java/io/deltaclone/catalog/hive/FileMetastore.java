package io.deltaclone.catalog.hive;

import com.google.common.base.CharMatcher;
import com.google.inject.Inject;
import com.google.inject.Provider;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StorageFactory;
import io.deltaclone.storage.StoragePath;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.metastore.HiveMetastoreFactory;
import io.trino.metastore.Partitions;
import io.trino.metastore.TableInfo;
import io.trino.plugin.hive.metastore.file.FileHiveMetastore;
import io.trino.plugin.hive.metastore.file.FileHiveMetastoreConfig;
import io.trino.spi.NodeVersion;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.ConnectorIdentity;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_METASTORE_ERROR;
import static io.trino.metastore.Partitions.unescapePathName;

/**
 * Trino's file metastore, fit for a folder that also holds table data.
 */
final class FileMetastore
        extends FileHiveMetastore
{
    private static final String LOCAL_ROOT = "local:///";
    private static final Pattern SCHEMA_FILE = Pattern.compile("\\.(.+)\\.trinoSchema");

    private final StoragePath folder;

    private FileMetastore(NodeVersion version, TrinoFileSystemFactory fileSystems, FileHiveMetastoreConfig config, StoragePath folder)
    {
        super(version, fileSystems, false, config);
        this.folder = folder;
    }

    /**
     * The inherited method walks every data file below the folder, and on a local disk fails when one of them vanishes.
     */
    @Override
    public synchronized List<String> getAllDatabases()
    {
        List<String> escaped = folder.isLocal() ? listLocalSchemas(folder) : super.getAllDatabases();
        return escaped.stream().map(Partitions::unescapePathName).collect(toImmutableList());
    }

    /**
     * The inherited method returns the names of folders, which are escaped.
     */
    @Override
    public synchronized List<TableInfo> getTables(String databaseName)
    {
        return super.getTables(databaseName).stream()
                .map(table -> new TableInfo(new SchemaTableName(databaseName, unescapePathName(table.tableName().getTableName())), table.extendedRelationType()))
                .collect(toImmutableList());
    }

    private static List<String> listLocalSchemas(StoragePath folder)
    {
        try (Stream<Path> files = Files.list(Path.of("/", folder.path()))) {
            return files.map(file -> SCHEMA_FILE.matcher(file.getFileName().toString()))
                    .filter(Matcher::matches)
                    .map(name -> name.group(1))
                    .toList();
        }
        catch (NoSuchFileException _) {
            return List.of();
        }
        catch (IOException | UncheckedIOException e) {
            throw new TrinoException(DELTA_CLONE_METASTORE_ERROR, "Can't list the schemas in %s: %s. Check hive.metastore.catalog.dir and its permissions".formatted(folder, e), e);
        }
    }

    static final class FactoryProvider
            implements Provider<HiveMetastoreFactory>
    {
        private final FileMetastore metastore;

        @Inject
        FactoryProvider(NodeVersion version, TrinoFileSystemFactory fileSystems, StorageFactory storages, FileHiveMetastoreConfig config)
        {
            Storage storage = storages.create(ConnectorIdentity.ofUser(config.getMetastoreUser()));
            FileHiveMetastoreConfig adjusted = new FileHiveMetastoreConfig()
                    .setCatalogDirectory(asListed(storage, config.getCatalogDirectory()))
                    .setVersionCompatibility(config.getVersionCompatibility())
                    .setMetastoreUser(config.getMetastoreUser())
                    // A managed table's folder is not named after its entry
                    .setDisableLocationChecks(true);
            metastore = new FileMetastore(version, fileSystems, adjusted, storage.locate(adjusted.getCatalogDirectory()));
        }

        /**
         * Trino lists local files as {@code local:} paths below {@code local.location}, and the metastore expects its own spelling in a listing.
         */
        private static String asListed(Storage storage, String directory)
        {
            StoragePath given = StoragePath.parse(directory);
            if (!given.isLocal()) {
                return directory;
            }
            // To Trino's own connectors any file: path is relative to local.location, so one that lies outside it is taken that way
            String path = storage.locate(LOCAL_ROOT).relativize(given).orElse(given.path());
            return LOCAL_ROOT + CharMatcher.is('/').trimLeadingFrom(path);
        }

        @Override
        public HiveMetastoreFactory get()
        {
            return HiveMetastoreFactory.ofInstance(metastore, false);
        }
    }
}
