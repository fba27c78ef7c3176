package io.deltaclone.storage;

import com.google.common.collect.ImmutableList;
import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.units.DataSize;
import io.airlift.units.MaxDataSize;
import io.airlift.units.MinDataSize;

import java.util.List;

public class StorageConfig
{
    public enum LogStoreKind
    {
        /**
         * By scheme: a hard link on local disk, a conditional write on an object store.
         */
        AUTO,
        /**
         * DynamoDB for tables on S3, and by scheme for the rest.
         */
        DYNAMODB,
    }

    private List<String> allowedLocations = ImmutableList.of();
    private LogStoreKind logStore = LogStoreKind.AUTO;
    private DataSize multipartCopyThreshold = DataSize.of(5, DataSize.Unit.GIGABYTE);

    public List<String> getAllowedLocations()
    {
        return allowedLocations;
    }

    @Config("delta.clone.allowed-locations")
    @ConfigDescription("The only folders that a table, or a file named in a log, may lie in")
    public StorageConfig setAllowedLocations(List<String> allowedLocations)
    {
        this.allowedLocations = ImmutableList.copyOf(allowedLocations);
        return this;
    }

    public LogStoreKind getLogStore()
    {
        return logStore;
    }

    @Config("delta.clone.log-store")
    @ConfigDescription("How writers agree on who made a commit")
    public StorageConfig setLogStore(LogStoreKind logStore)
    {
        this.logStore = logStore;
        return this;
    }

    @MinDataSize("5MB")
    @MaxDataSize("5GB")
    public DataSize getMultipartCopyThreshold()
    {
        return multipartCopyThreshold;
    }

    @Config("delta.clone.s3.multipart-copy-threshold")
    @ConfigDescription("S3 copies a larger file in parts")
    public StorageConfig setMultipartCopyThreshold(DataSize multipartCopyThreshold)
    {
        this.multipartCopyThreshold = multipartCopyThreshold;
        return this;
    }
}
