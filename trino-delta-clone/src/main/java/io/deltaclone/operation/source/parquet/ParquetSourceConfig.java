package io.deltaclone.operation.source.parquet;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import org.jspecify.annotations.Nullable;

import java.util.Optional;

public class ParquetSourceConfig
{
    private Optional<Boolean> recursiveDirectories = Optional.empty();

    public Optional<Boolean> getRecursiveDirectories()
    {
        return recursiveDirectories;
    }

    @Config("hive.recursive-directories")
    @ConfigDescription("Whether files in subfolders belong to a Hive table that is cloned. If unset, such a table is refused")
    public ParquetSourceConfig setRecursiveDirectories(@Nullable Boolean recursiveDirectories)
    {
        this.recursiveDirectories = Optional.ofNullable(recursiveDirectories);
        return this;
    }
}
