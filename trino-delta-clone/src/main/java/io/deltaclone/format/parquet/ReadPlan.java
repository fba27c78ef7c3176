package io.deltaclone.format.parquet;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.airlift.log.Logger;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.BloomFilterStore;
import io.trino.parquet.Column;
import io.trino.parquet.ParquetCorruptionException;
import io.trino.parquet.ParquetDataSource;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.PrimitiveField;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.parquet.metadata.ParquetMetadata;
import io.trino.parquet.metadata.PrunedBlockMetadata;
import io.trino.parquet.predicate.PredicateUtils;
import io.trino.parquet.predicate.TupleDomainParquetPredicate;
import io.trino.parquet.reader.ParquetReader;
import io.trino.parquet.reader.RowGroupInfo;
import io.trino.parquet.reader.TrinoColumnIndexStore;
import io.trino.spi.predicate.TupleDomain;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.internal.filter2.columnindex.ColumnIndexStore;
import org.joda.time.DateTimeZone;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

import static io.deltaclone.format.parquet.StoredFooter.startOf;
import static java.util.Locale.ENGLISH;

/**
 * One read of some columns, in the row groups that start in a range of bytes. Trino's reader is shown a footer with only those columns,
 * so that nothing about the others can stop it.
 *
 * @param withPositions whether each row's position in the file follows the columns
 */
record ReadPlan(
        ParquetDataSource source,
        StoredFooter footer,
        ParquetReaderOptions options,
        List<Column> columns,
        boolean withPositions,
        long start,
        long length)
{
    private static final Logger LOG = Logger.get(ReadPlan.class);
    private static final int MAX_BLOOM_FILTER_LOOKUPS = 1000;

    /**
     * Statistics, page indexes and Bloom filters only save work. If any of them can't be used, every row is read.
     */
    ParquetReader open(TupleDomain<ColumnDescriptor> filter, AggregatedMemoryContext memory, Function<Exception, RuntimeException> failures)
            throws IOException
    {
        for (PrimitiveField leaf : decodedLeaves()) {
            footer.checkReadable(leaf.getId(), source.getId());
        }
        try {
            return open(filter, true, memory, failures);
        }
        catch (IOException | RuntimeException e) {
            LOG.debug(e, "Reading %s without its statistics and indexes", source.getId());
            return open(TupleDomain.all(), false, memory, failures);
        }
    }

    private ParquetReader open(
            TupleDomain<ColumnDescriptor> filter,
            boolean withStatistics,
            AggregatedMemoryContext memory,
            Function<Exception, RuntimeException> failures)
            throws IOException
    {
        List<ColumnDescriptor> decoded = decodedLeaves().stream().map(PrimitiveField::getDescriptor).toList();
        Map<List<String>, ColumnDescriptor> leaves = Maps.uniqueIndex(
                Sets.union(ImmutableSet.copyOf(decoded), filter.getDomains().orElse(Map.of()).keySet()),
                descriptor -> List.of(descriptor.getPath()));
        NavigableMap<Long, CompressionCodec> codecs = new TreeMap<>();
        List<RowGroupInfo> rowGroups = filter.isNone()
                ? List.of()
                : matching(rowGroups(leaves.keySet(), withStatistics, codecs), filter, leaves);
        return new ParquetReader(
                Optional.ofNullable(footer.metadata().getFileMetaData().getCreatedBy()),
                columns,
                withPositions,
                rowGroups,
                new DecompressingSource(source, codecs, options.getMaxPageReadSize().toBytes()),
                DateTimeZone.UTC,
                memory,
                options,
                failures,
                // When it skips pages, the reader takes a column that it does not decode to be all null
                Optional.of(new TupleDomainParquetPredicate(filter, decoded, DateTimeZone.UTC)).filter(_ -> !rowGroups.isEmpty()),
                Optional.empty(),
                Optional.empty());
    }

    private List<PrimitiveField> decodedLeaves()
    {
        return ParquetReader.getPrimitiveFields(Lists.transform(columns, Column::field));
    }

    /**
     * @param codecs is given the real codec of each chunk
     */
    private List<BlockMetadata> rowGroups(Set<List<String>> leaves, boolean withStatistics, Map<Long, CompressionCodec> codecs)
            throws IOException
    {
        FileMetaData whole = footer.metadata().getParquetMetadata();
        long end = start + Math.min(length, Long.MAX_VALUE - start);
        List<RowGroup> groups = new ArrayList<>();
        for (RowGroup group : whole.getRow_groups()) {
            List<ColumnChunk> chunks = new ArrayList<>();
            // A row group belongs to the range in which its first column starts, whichever columns are read
            ColumnChunk first = group.getColumns().getFirst();
            long offset = startOf(first.getMeta_data());
            boolean inRange = offset >= start && offset < end;
            // No range would take it, and its rows would go missing unnoticed. The last range answers for that
            long size = source.getEstimatedSize();
            if (!inRange && group.getNum_rows() > 0 && (offset < 0 || offset >= size) && end >= size) {
                throw new ParquetCorruptionException(source.getId(), "A row group starts at byte %s of %s", offset, size);
            }
            for (ColumnChunk chunk : inRange ? group.getColumns() : List.of(first)) {
                ColumnMetaData column = chunk.getMeta_data();
                if (leaves.contains(Lists.transform(column.getPath_in_schema(), name -> name.toLowerCase(ENGLISH)))) {
                    codecs.put(startOf(column), column.getCodec());
                    chunks.add(restate(chunk, withStatistics));
                }
                else if (chunks.isEmpty()) {
                    chunks.add(restate(chunk, false).setCrypto_metadata(null));
                }
            }
            groups.add(new RowGroup(chunks, group.getTotal_byte_size(), group.getNum_rows()));
        }
        FileMetaData pruned = new FileMetaData(whole.getVersion(), whole.getSchema(), whole.getNum_rows(), groups);
        return new ParquetMetadata(pruned.setCreated_by(whole.getCreated_by()), source.getId(), Optional.empty())
                .getBlocks(start, end - start);
    }

    private static ColumnChunk restate(ColumnChunk stored, boolean withStatistics)
    {
        boolean decompressedHere = PageCodecs.CODECS.contains(stored.getMeta_data().getCodec());
        if (withStatistics && !decompressedHere) {
            return stored;
        }
        ColumnChunk chunk = stored.deepCopy();
        if (!withStatistics) {
            StoredFooter.dropStatistics(chunk);
        }
        if (decompressedHere) {
            chunk.getMeta_data().setCodec(CompressionCodec.UNCOMPRESSED);
        }
        // Each page names its own encoding. Told here of a dictionary, the reader would fetch it itself, still compressed, to filter by it
        chunk.getMeta_data().setEncodings(List.of(Encoding.PLAIN)).unsetEncoding_stats();
        return chunk;
    }

    private List<RowGroupInfo> matching(
            List<BlockMetadata> groups,
            TupleDomain<ColumnDescriptor> filter,
            Map<List<String>, ColumnDescriptor> leaves)
            throws IOException
    {
        TupleDomainParquetPredicate predicate = new TupleDomainParquetPredicate(filter, List.copyOf(leaves.values()), DateTimeZone.UTC);
        List<RowGroupInfo> matching = new ArrayList<>();
        for (BlockMetadata group : groups) {
            PrunedBlockMetadata chunks = PrunedBlockMetadata.createPrunedColumnsMetadata(group, source.getId(), leaves);
            Optional<ColumnIndexStore> index = TrinoColumnIndexStore
                    .getColumnIndexStore(source, group, leaves, filter, options, Optional.empty())
                    .map(stored -> new CheckedPageIndex(stored, group));
            Optional<BloomFilterStore> bloomFilters =
                    BloomFilterStore.getBloomFilterStore(source, group, filter, options, Optional.empty());
            if (PredicateUtils.predicateMatches(
                    predicate,
                    chunks,
                    source,
                    leaves,
                    filter,
                    index,
                    bloomFilters,
                    DateTimeZone.UTC,
                    MAX_BLOOM_FILTER_LOOKUPS,
                    Optional.empty())) {
                matching.add(new RowGroupInfo(chunks, group.fileRowCountOffset(), index));
            }
        }
        return matching;
    }
}
