package io.deltaclone.catalog;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;

public class MetadataConfig
{
    private boolean loadFromChecksumFile = true;
    private boolean storeInMetastore;

    public boolean isLoadFromChecksumFile()
    {
        return loadFromChecksumFile;
    }

    @Config("delta.load-metadata-from-checksum-file")
    @ConfigDescription("Take a table's columns and properties from its checksum file, where it has one")
    public MetadataConfig setLoadFromChecksumFile(boolean loadFromChecksumFile)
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
    public MetadataConfig setStoreInMetastore(boolean storeInMetastore)
    {
        this.storeInMetastore = storeInMetastore;
        return this;
    }
}
