package io.deltaclone.catalog;

import com.google.inject.Inject;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.session.PropertyMetadata;

import java.util.List;
import java.util.Optional;

import static io.trino.spi.session.PropertyMetadata.booleanProperty;
import static io.trino.spi.session.PropertyMetadata.stringProperty;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNullElse;

/**
 * The session properties on how tables are found and entered.
 */
public record CatalogSession(CatalogConfig catalog)
        implements SessionPropertiesProvider
{
    private static final String HIVE_CATALOG = "hive_catalog_name";
    private static final String FROM_CHECKSUM = "load_metadata_from_checksum_file";
    private static final String STORE_METADATA = "store_table_metadata";

    @Inject
    public CatalogSession {}

    @Override
    public List<PropertyMetadata<?>> getSessionProperties()
    {
        return List.of(
                stringProperty(
                        HIVE_CATALOG,
                        "Catalog that serves the metastore's tables of other formats; empty for none",
                        catalog.getHiveCatalogName().orElse(""),
                        false),
                booleanProperty(
                        FROM_CHECKSUM,
                        "Take a table's columns and properties from its checksum file, where it has one",
                        catalog.isLoadFromChecksumFile(),
                        false),
                booleanProperty(
                        STORE_METADATA,
                        "Copy a new table's columns and comment into its metastore entry",
                        catalog.isStoreInMetastore(),
                        false));
    }

    public Optional<String> otherFormatsCatalog(ConnectorSession session)
    {
        String name = get(session, HIVE_CATALOG, String.class, catalog.getHiveCatalogName().orElse(""));
        return Optional.of(name.strip().toLowerCase(ENGLISH)).filter(given -> !given.isEmpty());
    }

    public boolean loadsFromChecksums(ConnectorSession session)
    {
        return get(session, FROM_CHECKSUM, Boolean.class, catalog.isLoadFromChecksumFile());
    }

    public boolean storesMetadata(ConnectorSession session)
    {
        return get(session, STORE_METADATA, Boolean.class, catalog.isStoreInMetastore());
    }

    private static <T> T get(ConnectorSession session, String name, Class<T> type, T configured)
    {
        try {
            return requireNonNullElse(session.getProperty(name, type), configured);
        }
        catch (TrinoException _) {
            // The session that a system table is read with has no catalog's properties
            return configured;
        }
    }
}
