package io.deltaclone.operation.source.parquet;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.CharMatcher;
import com.google.common.collect.Streams;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.TrinoTypes;
import io.trino.metastore.Column;
import io.trino.metastore.Storage;
import io.trino.metastore.Table;
import io.trino.metastore.type.CharTypeInfo;
import io.trino.plugin.hive.HiveStorageFormat;
import io.trino.plugin.hive.HiveTimestampPrecision;
import io.trino.plugin.hive.util.AcidTables;
import io.trino.plugin.hive.util.HiveTypeUtil;
import io.trino.spi.TrinoException;
import io.trino.spi.type.TypeManager;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_METASTORE_ERROR;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_PARQUET;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static io.trino.metastore.Partitions.HIVE_DEFAULT_DYNAMIC_PARTITION;
import static io.trino.plugin.hive.util.HiveUtil.isHudiTable;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

/**
 * What a metastore's entry says about a Parquet table. Making one refuses every other kind of table.
 */
record HiveEntry(Table table)
{
    private static final String SPARK_PROVIDER = "spark.sql.sources.provider";
    private static final String SPARK_SCHEMA = "spark.sql.sources.schema";
    private static final String COPY_ROWS = "Copy its rows with CREATE TABLE AS";
    private static final Set<String> PARQUET_INPUTS = Set.of(HiveStorageFormat.PARQUET.getInputFormat(), "parquet.hive.DeprecatedParquetInputFormat", "parquet.hive.MapredParquetInputFormat");

    HiveEntry
    {
        Map<String, String> parameters = table.getParameters();
        String provider = parameters.getOrDefault(SPARK_PROVIDER, "hive");
        if (AcidTables.isTransactionalTable(parameters)) {
            throw refusal(table, "it is a transactional Hive table, where not every file counts", COPY_ROWS);
        }
        if (isHudiTable(table) || !Set.of("hive", "parquet").contains(provider.toLowerCase(ENGLISH))) {
            throw refusal(table, "its format is " + (isHudiTable(table) ? "Hudi" : provider), COPY_ROWS);
        }
        checkParquet(table, table.getStorage(), "its format");
        if (Boolean.parseBoolean(parameters.get("parquet.column.index.access")) || Boolean.parseBoolean(table.getStorage().getSerdeParameters().get("parquet.column.index.access"))) {
            throw refusal(table, "it finds columns by position (parquet.column.index.access), and Delta does by name", COPY_ROWS);
        }
        if (Boolean.parseBoolean(parameters.get("projection.enabled"))
                || (parameters.containsKey(SPARK_SCHEMA + ".numPartCols") && isSparks(table) && !"catalog".equals(parameters.get("spark.sql.partitionProvider")))) {
            throw refusal(table, "the metastore does not list its partitions", "Give its folder as the source");
        }
    }

    String location()
    {
        // Spark may put a placeholder in the location field
        return Optional.ofNullable(table.getStorage().getSerdeParameters().get("path")).filter(_ -> isSparks(table))
                .or(table.getStorage()::getOptionalLocation)
                .filter(location -> !location.isEmpty())
                .orElseThrow(() -> new TrinoException(DELTA_CLONE_METASTORE_ERROR, "The metastore has no location for %s. Give its folder as the source".formatted(table.getSchemaTableName())));
    }

    void checkParquet(Storage partition, String name)
    {
        checkParquet(table, partition, "the format of its partition " + name);
    }

    /**
     * Hive's timestamps have no zone; Spark's own tables say which kind each column is.
     */
    DeltaStruct schema(TypeManager types)
    {
        DeltaStruct schema = sparkSchema().orElseGet(() -> new DeltaStruct(Stream.concat(table.getDataColumns().stream(), table.getPartitionColumns().stream()).map(column -> field(column, types)).toList()));
        // Refuses the types that we don't know
        TrinoTypes.toTrino(schema);
        return new DeltaStruct(schema.fields().stream()
                .map(field -> table.getPartitionColumns().stream().anyMatch(column -> column.getName().equalsIgnoreCase(field.name())) ? ParquetTable.asPartitionColumn(field) : field)
                .toList());
    }

    boolean hasHiveTimestamps()
    {
        return !isSparks(table);
    }

    List<String> partitionValues(List<String> stored)
    {
        return Streams.zip(table.getPartitionColumns().stream(), stored.stream(), (column, value) -> {
            if (value.equals(HIVE_DEFAULT_DYNAMIC_PARTITION) || value.equals("\\N")) {
                return "";
            }
            return column.getType().getTypeInfo() instanceof CharTypeInfo ? CharMatcher.is(' ').trimTrailingFrom(value) : value;
        }).toList();
    }

    private Optional<DeltaStruct> sparkSchema()
    {
        Map<String, String> parameters = table.getParameters();
        String parts = Stream.iterate(0, part -> part + 1).map(part -> parameters.getOrDefault(SPARK_SCHEMA + ".part." + part, "")).takeWhile(part -> !part.isEmpty()).collect(joining());
        return Optional.of(parameters.getOrDefault(SPARK_SCHEMA, parts)).filter(json -> isSparks(table) && !json.isEmpty()).map(DeltaStruct::fromJson);
    }

    private DeltaField field(Column column, TypeManager types)
    {
        // Trino shows a union as a row, which is not how Parquet would store it
        if (!HiveTypeUtil.typeSupported(column.getType().getTypeInfo(), table.getStorage().getStorageFormat())) {
            throw new TrinoException(DELTA_CLONE_UNSUPPORTED_FEATURE, "Can't clone %s: column %s is a %s, which Delta has no type for. %s and a cast".formatted(table.getSchemaTableName(), column.getName(), column.getType(), COPY_ROWS));
        }
        DeltaField field = DeltaField.of(column.getName(), TrinoTypes.toDelta(HiveTypeUtil.getType(column.getType(), types, HiveTimestampPrecision.MICROSECONDS)));
        return column.getComment().map(comment -> field.with(DeltaField.COMMENT, TextNode.valueOf(comment))).orElse(field);
    }

    // Spark gives a table that Hive could not read a placeholder format, and its partitions too.
    private static void checkParquet(Table table, Storage storage, String subject)
    {
        String input = requireNonNullElse(storage.getStorageFormat().getInputFormatNullable(), "unknown");
        if (!isSparks(table) && !PARQUET_INPUTS.contains(input)) {
            String format = HiveStorageFormat.getHiveStorageFormat(storage.getStorageFormat()).map(Enum::name).orElse(input);
            throw refusal(table, "%s is %s".formatted(subject, format), COPY_ROWS);
        }
    }

    private static boolean isSparks(Table table)
    {
        return "parquet".equalsIgnoreCase(table.getParameters().get(SPARK_PROVIDER));
    }

    private static TrinoException refusal(Table table, String reason, String remedy)
    {
        return new TrinoException(DELTA_CLONE_NOT_PARQUET, "Can't clone %s as a Parquet table: %s. %s".formatted(table.getSchemaTableName(), reason, remedy));
    }
}
