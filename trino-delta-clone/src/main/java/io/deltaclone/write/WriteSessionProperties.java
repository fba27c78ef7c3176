package io.deltaclone.write;

import com.google.inject.Inject;
import io.airlift.units.DataSize;
import io.deltaclone.format.parquet.writer.ParquetFileWriter;
import io.deltaclone.write.common.Compression;
import io.deltaclone.write.common.FileOptions;
import io.deltaclone.write.expression.term.Dialect;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.plugin.hive.parquet.ParquetWriterConfig;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.session.PropertyMetadata;
import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.function.Consumer;

import static io.trino.plugin.base.session.PropertyMetadataUtil.dataSizeProperty;
import static io.trino.plugin.base.session.PropertyMetadataUtil.validateMaxDataSize;
import static io.trino.plugin.base.session.PropertyMetadataUtil.validateMinDataSize;
import static io.trino.spi.StandardErrorCode.INVALID_SESSION_PROPERTY;
import static io.trino.spi.session.PropertyMetadata.enumProperty;
import static io.trino.spi.session.PropertyMetadata.integerProperty;
import static java.util.Objects.requireNonNullElse;

public final class WriteSessionProperties
        implements SessionPropertiesProvider
{
    private static final String COMPRESSION = "compression_codec";
    private static final String TARGET_FILE_SIZE = "target_max_file_size";
    private static final String IDLE_FILE_SIZE = "idle_writer_min_file_size";
    private static final String ROW_GROUP_SIZE = "parquet_writer_row_group_size";
    // What Trino 476 calls the size of a row group
    private static final String BLOCK_SIZE = "parquet_writer_block_size";
    private static final String BATCH_SIZE = "parquet_writer_batch_size";
    private static final String ROW_GROUP_ROWS = "parquet_writer_row_group_max_row_count";
    private static final String PAGE_SIZE = "parquet_writer_page_size";
    private static final String PAGE_VALUES = "parquet_writer_page_value_count";

    private final WriteConfig config;
    private final ParquetWriterConfig parquetConfig;

    @Inject
    public WriteSessionProperties(WriteConfig config, ParquetWriterConfig parquetConfig)
    {
        this.config = config;
        this.parquetConfig = parquetConfig;
    }

    @Override
    public List<PropertyMetadata<?>> getSessionProperties()
    {
        return List.of(
                enumProperty(COMPRESSION, "Compression of new data files", Compression.class, config.getCompression(), false),
                enumProperty(
                        Dialect.SESSION_PROPERTY,
                        "Whose SQL a constraint or generated column is in, where its text could be Spark's or delta-rs's",
                        Dialect.class,
                        config.getExpressionDialect(),
                        false),
                dataSizeProperty(TARGET_FILE_SIZE, "Size at which a writer ends a data file and starts the next", config.getTargetMaxFileSize(), false),
                dataSizeProperty(IDLE_FILE_SIZE, "Size from which a data file that gets no more rows may be ended early", config.getIdleWriterMinFileSize(), false),
                size(ROW_GROUP_SIZE, "Size of a Parquet row group", parquetConfig.getRowGroupSize(), "1B", ParquetWriterConfig.PARQUET_WRITER_MAX_ROW_GROUP_SIZE),
                size(BLOCK_SIZE, "Overrides " + ROW_GROUP_SIZE, null, "1B", ParquetWriterConfig.PARQUET_WRITER_MAX_ROW_GROUP_SIZE),
                count(BATCH_SIZE, "Rows passed to the Parquet writer at once", parquetConfig.getBatchSize(), 1, Integer.MAX_VALUE),
                size(PAGE_SIZE, "Size of a Parquet page", parquetConfig.getPageSize(), ParquetWriterConfig.PARQUET_WRITER_MIN_PAGE_SIZE, ParquetWriterConfig.PARQUET_WRITER_MAX_PAGE_SIZE),
                count(ROW_GROUP_ROWS, "Most rows in a Parquet row group", parquetConfig.getRowGroupMaxRowCount(), ParquetWriterConfig.PARQUET_WRITER_MIN_ROW_GROUP_ROW_COUNT, Integer.MAX_VALUE),
                count(PAGE_VALUES, "Most values in a Parquet page", parquetConfig.getPageValueCount(), ParquetWriterConfig.PARQUET_WRITER_MIN_PAGE_VALUE_COUNT, ParquetWriterConfig.PARQUET_WRITER_MAX_PAGE_VALUE_COUNT));
    }

    FileOptions fileOptions(ConnectorSession session)
    {
        return new FileOptions(
                session.getProperty(COMPRESSION, Compression.class),
                session.getProperty(TARGET_FILE_SIZE, DataSize.class).toBytes(),
                session.getProperty(IDLE_FILE_SIZE, DataSize.class).toBytes(),
                config.getMaxPartitionsPerWriter(),
                ParquetFileWriter.portableOptions()
                        .setMaxBlockSize(requireNonNullElse(
                                session.getProperty(BLOCK_SIZE, DataSize.class),
                                session.getProperty(ROW_GROUP_SIZE, DataSize.class)))
                        .setMaxRowGroupRowCount(session.getProperty(ROW_GROUP_ROWS, Integer.class))
                        .setMaxPageSize(session.getProperty(PAGE_SIZE, DataSize.class))
                        .setMaxPageValueCount(session.getProperty(PAGE_VALUES, Integer.class))
                        .setBatchSize(session.getProperty(BATCH_SIZE, Integer.class))
                        .build());
    }

    @SuppressWarnings("NullAway") // a property is made optional by a default of null
    private static PropertyMetadata<DataSize> size(String name, String description, @Nullable DataSize defaultValue, String min, String max)
    {
        Consumer<DataSize> validation = value -> {
            validateMinDataSize(name, value, DataSize.valueOf(min));
            validateMaxDataSize(name, value, DataSize.valueOf(max));
        };
        return dataSizeProperty(name, description, defaultValue, validation, false);
    }

    private static PropertyMetadata<Integer> count(String name, String description, int defaultValue, int min, int max)
    {
        Consumer<Integer> validation = value -> {
            if (value < min || value > max) {
                throw new TrinoException(INVALID_SESSION_PROPERTY, "%s must be between %s and %s: %s".formatted(name, min, max, value));
            }
        };
        return integerProperty(name, description, defaultValue, validation, false);
    }
}
