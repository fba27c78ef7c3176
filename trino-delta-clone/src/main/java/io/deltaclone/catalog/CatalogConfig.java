package io.deltaclone.catalog;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import jakarta.validation.constraints.Min;
import org.jspecify.annotations.Nullable;

import java.util.Optional;

public class CatalogConfig
{
    public enum Security
    {
        ALLOW_ALL,
        READ_ONLY,
        FILE,
        SYSTEM,
    }

    private boolean registerTableProcedureEnabled;
    private Optional<String> hiveCatalogName = Optional.empty();
    private boolean hideOtherFormats;
    private int metadataParallelism = 8;
    private Security security = Security.ALLOW_ALL;
    private boolean loadFromChecksumFile = true;
    private boolean storeInMetastore;

    public boolean isRegisterTableProcedureEnabled()
    {
        return registerTableProcedureEnabled;
    }

    @Config("delta.register-table-procedure.enabled")
    @ConfigDescription("Let users reach tables by location: register_table, and a clone's source")
    public CatalogConfig setRegisterTableProcedureEnabled(boolean registerTableProcedureEnabled)
    {
        this.registerTableProcedureEnabled = registerTableProcedureEnabled;
        return this;
    }

    public Optional<String> getHiveCatalogName()
    {
        return hiveCatalogName;
    }

    @Config("delta.hive-catalog-name")
    @ConfigDescription("Catalog that serves the metastore's tables of other formats")
    public CatalogConfig setHiveCatalogName(@Nullable String hiveCatalogName)
    {
        this.hiveCatalogName = Optional.ofNullable(hiveCatalogName);
        return this;
    }

    public boolean isHideOtherFormats()
    {
        return hideOtherFormats;
    }

    @Config("delta.hide-non-delta-lake-tables")
    @ConfigDescription("Leave tables of other formats out of listings")
    public CatalogConfig setHideOtherFormats(boolean hideOtherFormats)
    {
        this.hideOtherFormats = hideOtherFormats;
        return this;
    }

    @Min(1)
    public int getMetadataParallelism()
    {
        return metadataParallelism;
    }

    @Config("delta.metadata.parallelism")
    @ConfigDescription("Logs read at once for a listing of columns or comments")
    public CatalogConfig setMetadataParallelism(int metadataParallelism)
    {
        this.metadataParallelism = metadataParallelism;
        return this;
    }

    public Security getSecurity()
    {
        return security;
    }

    @Config("delta.security")
    @ConfigDescription("The catalog's own access control")
    public CatalogConfig setSecurity(Security security)
    {
        this.security = security;
        return this;
    }

    public boolean isLoadFromChecksumFile()
    {
        return loadFromChecksumFile;
    }

    @Config("delta.load-metadata-from-checksum-file")
    @ConfigDescription("Take a table's columns and properties from its checksum file, where it has one")
    public CatalogConfig setLoadFromChecksumFile(boolean loadFromChecksumFile)
    {
        this.loadFromChecksumFile = loadFromChecksumFile;
        return this;
    }

    public boolean isStoreInMetastore()
    {
        return storeInMetastore;
    }

    @Config("delta.metastore.store-table-metadata")
    @ConfigDescription("Copy a new table's columns and comment into its metastore entry")
    public CatalogConfig setStoreInMetastore(boolean storeInMetastore)
    {
        this.storeInMetastore = storeInMetastore;
        return this;
    }
}
