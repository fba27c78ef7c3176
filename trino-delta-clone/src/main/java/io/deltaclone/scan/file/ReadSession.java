package io.deltaclone.scan.file;

import com.google.common.collect.ImmutableList;
import com.google.inject.Inject;
import io.airlift.units.DataSize;
import io.airlift.units.Duration;
import io.deltaclone.format.parquet.ParquetFiles;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.session.PropertyMetadata;

import java.util.List;

import static io.trino.plugin.base.session.PropertyMetadataUtil.dataSizeProperty;
import static io.trino.plugin.base.session.PropertyMetadataUtil.durationProperty;
import static io.trino.spi.StandardErrorCode.INVALID_SESSION_PROPERTY;
import static io.trino.spi.session.PropertyMetadata.booleanProperty;
import static io.trino.spi.session.PropertyMetadata.integerProperty;

/**
 * The session properties of scans.
 */
public final class ReadSession
        implements SessionPropertiesProvider
{
    private static final String DATA_SKIPPING = "data_skipping_enabled";
    private static final String MAX_SPLIT_SIZE = "max_split_size";
    private static final String DYNAMIC_FILTERING_WAIT = "dynamic_filtering_wait_timeout";
    private static final String STATISTICS = "statistics_enabled";
    private static final String PROJECTION_PUSHDOWN = "projection_pushdown_enabled";
    private static final String PARTITION_FILTER_REQUIRED = "query_partition_filter_required";
    private static final String BLOCK_SIZE = "parquet_max_read_block_size";
    private static final String BLOCK_ROWS = "parquet_max_read_block_row_count";
    private static final String SMALL_FILE_THRESHOLD = "parquet_small_file_threshold";
    private static final String COLUMN_INDEX = "parquet_use_column_index";
    private static final String IGNORE_STATISTICS = "parquet_ignore_statistics";
    private static final String VECTORIZED_DECODING = "parquet_vectorized_decoding_enabled";

    private final List<PropertyMetadata<?>> properties;

    @Inject
    public ReadSession(ReadConfig config, ParquetFiles files)
    {
        ParquetReaderOptions parquet = files.options();
        properties = ImmutableList.of(
                booleanProperty(DATA_SKIPPING, "Skip partitions, files, row groups and pages that a query can't need, and count rows from the log", true, false),
                dataSizeProperty(MAX_SPLIT_SIZE, "Larger files are read by several workers", config.getMaxSplitSize(), size -> checkRange(MAX_SPLIT_SIZE, size.toBytes() >= 1024, "at least 1kB"), false),
                durationProperty(DYNAMIC_FILTERING_WAIT, "How long a scan waits for a join's dynamic filter", config.getDynamicFilteringWaitTimeout(), false),
                booleanProperty(STATISTICS, "Give the optimizer statistics from the log", config.isTableStatisticsEnabled(), false),
                booleanProperty(PROJECTION_PUSHDOWN, "Read only those fields of a row that a query uses", config.isProjectionPushdownEnabled(), false),
                booleanProperty(PARTITION_FILTER_REQUIRED, "Refuse to scan a partitioned table without a condition on a partition column", config.isQueryPartitionFilterRequired(), false),
                dataSizeProperty(BLOCK_SIZE, "Most bytes decoded at once", parquet.getMaxReadBlockSize(), false),
                integerProperty(BLOCK_ROWS, "Most rows decoded at once", parquet.getMaxReadBlockRowCount(), rows -> checkRange(BLOCK_ROWS, rows >= 128 && rows <= 65_536, "between 128 and 65536"), false),
                dataSizeProperty(SMALL_FILE_THRESHOLD, "Smaller files are fetched in one request", parquet.getSmallFileThreshold(), size -> checkRange(SMALL_FILE_THRESHOLD, size.toBytes() <= 15 << 20, "at most 15MB"), false),
                booleanProperty(COLUMN_INDEX, "Skip pages by Parquet's column indexes", parquet.isUseColumnIndex(), false),
                booleanProperty(IGNORE_STATISTICS, "Skip nothing by the statistics within Parquet files", parquet.isIgnoreStatistics(), false),
                booleanProperty(VECTORIZED_DECODING, "Decode with the processor's vector instructions", parquet.isVectorizedDecodingEnabled(), false));
    }

    @Override
    public List<PropertyMetadata<?>> getSessionProperties()
    {
        return properties;
    }

    public static boolean skipsData(ConnectorSession session)
    {
        return session.getProperty(DATA_SKIPPING, Boolean.class);
    }

    public static long maxSplitBytes(ConnectorSession session)
    {
        return session.getProperty(MAX_SPLIT_SIZE, DataSize.class).toBytes();
    }

    public static long dynamicFilterWaitMillis(ConnectorSession session)
    {
        return session.getProperty(DYNAMIC_FILTERING_WAIT, Duration.class).toMillis();
    }

    public static boolean givesStatistics(ConnectorSession session)
    {
        return session.getProperty(STATISTICS, Boolean.class);
    }

    public static boolean prunesFields(ConnectorSession session)
    {
        return session.getProperty(PROJECTION_PUSHDOWN, Boolean.class);
    }

    public static boolean requiresPartitionFilter(ConnectorSession session)
    {
        return session.getProperty(PARTITION_FILTER_REQUIRED, Boolean.class);
    }

    static ParquetReaderOptions parquetOptions(ConnectorSession session, ParquetReaderOptions defaults)
    {
        return ParquetReaderOptions.builder(defaults)
                .withMaxReadBlockSize(session.getProperty(BLOCK_SIZE, DataSize.class))
                .withMaxReadBlockRowCount(session.getProperty(BLOCK_ROWS, Integer.class))
                .withSmallFileThreshold(session.getProperty(SMALL_FILE_THRESHOLD, DataSize.class))
                .withUseColumnIndex(session.getProperty(COLUMN_INDEX, Boolean.class))
                .withIgnoreStatistics(session.getProperty(IGNORE_STATISTICS, Boolean.class))
                .withVectorizedDecodingEnabled(session.getProperty(VECTORIZED_DECODING, Boolean.class))
                .build();
    }

    private static void checkRange(String property, boolean valid, String range)
    {
        if (!valid) {
            throw new TrinoException(INVALID_SESSION_PROPERTY, "%s must be %s".formatted(property, range));
        }
    }
}
