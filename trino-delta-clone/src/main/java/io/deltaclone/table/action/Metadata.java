package io.deltaclone.table.action;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSortedMap;
import io.deltaclone.table.schema.DeltaStruct;
import io.trino.spi.TrinoException;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static java.util.UUID.randomUUID;

/**
 * @param schemaString kept as its writer spelled it
 * @param partitionColumns logical names
 */
public record Metadata(
        String id,
        Optional<String> name,
        Optional<String> description,
        String formatProvider,
        Map<String, String> formatOptions,
        String schemaString,
        List<String> partitionColumns,
        Map<String, String> configuration,
        OptionalLong createdTime)
        implements Action
{
    public Metadata
    {
        formatOptions = ImmutableMap.copyOf(formatOptions);
        partitionColumns = ImmutableList.copyOf(partitionColumns);
        configuration = ImmutableSortedMap.copyOf(configuration);
    }

    public static Metadata newTable(DeltaStruct schema, List<String> partitionColumns, Map<String, String> configuration, Optional<String> description)
    {
        return new Metadata(randomUUID().toString(), Optional.empty(), description, "parquet", Map.of(), schema.toJson(), partitionColumns, configuration, OptionalLong.of(System.currentTimeMillis()));
    }

    public Metadata withIdentity(String id, Optional<String> name)
    {
        return new Metadata(id, name, description, formatProvider, formatOptions, schemaString, partitionColumns, configuration, createdTime);
    }

    public Metadata withDescription(Optional<String> description)
    {
        return new Metadata(id, name, description, formatProvider, formatOptions, schemaString, partitionColumns, configuration, createdTime);
    }

    public Metadata withSchema(DeltaStruct schema, List<String> partitionColumns)
    {
        // We read such a type as the SQL type that stores it, and would write only that back
        if (schemaString.contains("\"type\":\"udt\"")) {
            throw new TrinoException(DELTA_CLONE_UNSUPPORTED_FEATURE, "The table has a column of a Spark user-defined type, which a change to its schema here would lose. Make the change with Spark");
        }
        return new Metadata(id, name, description, formatProvider, formatOptions, schema.toJson(), partitionColumns, configuration, createdTime);
    }

    public Metadata withConfiguration(Map<String, String> configuration)
    {
        return new Metadata(id, name, description, formatProvider, formatOptions, schemaString, partitionColumns, configuration, createdTime);
    }
}
