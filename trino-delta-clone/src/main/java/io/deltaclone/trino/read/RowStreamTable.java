package io.deltaclone.trino.read;

import io.deltaclone.scan.skipping.LoggedTimes;
import io.deltaclone.scan.skipping.RoundedTimes;
import io.trino.spi.PageBuilder;
import io.trino.spi.block.ArrayBlockBuilder;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.MapBlockBuilder;
import io.trino.spi.block.RowBlockBuilder;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.metrics.Distribution;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.TimeZoneKey;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import org.jspecify.annotations.Nullable;

import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;

/**
 * A system table whose rows the coordinator streams. A row is a list of values: Trino's native ones, or a string,
 * an {@link Instant}, a {@link Map}, a {@link List} for an array or a row, null, or an optional holding one of these.
 */
public record RowStreamTable(ConnectorTableMetadata metadata, Rows rows)
        implements SystemTable
{
    public interface Rows
    {
        /**
         * @param filter by column position; the engine applies it again. The stream is closed after use
         */
        Stream<? extends List<?>> stream(ConnectorSession session, TupleDomain<Integer> filter, ConnectorAccessControl accessControl);
    }

    @Override
    public Distribution getDistribution()
    {
        return Distribution.SINGLE_COORDINATOR;
    }

    @Override
    public ConnectorTableMetadata getTableMetadata()
    {
        return metadata;
    }

    @Override
    public ConnectorPageSource pageSource(ConnectorTransactionHandle transaction, ConnectorSession session, TupleDomain<Integer> filter, ConnectorAccessControl accessControl)
    {
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            return pages(session, metadata.getColumns(), rows.stream(session, filter, accessControl));
        }
    }

    public static ConnectorPageSource pages(ConnectorSession session, List<ColumnMetadata> columns, Stream<? extends List<?>> rows)
    {
        return new Pages(columns.stream().map(ColumnMetadata::getType).toList(), rows, session.getTimeZoneKey());
    }

    private static final class Pages
            implements ConnectorPageSource
    {
        private static final int MAX_PAGE_ROWS = 1024;

        private final List<Type> types;
        private final Stream<? extends List<?>> stream;
        private final Iterator<? extends List<?>> rows;
        private final TimeZoneKey zone;
        // Pages start small, so that a LIMIT pays for few rows
        private int pageRows = 1;
        private boolean finished;

        Pages(List<Type> types, Stream<? extends List<?>> stream, TimeZoneKey zone)
        {
            this.types = types;
            this.stream = stream;
            this.rows = stream.iterator();
            this.zone = zone;
        }

        @Override
        public @Nullable SourcePage getNextSourcePage()
        {
            try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
                PageBuilder page = new PageBuilder(types);
                while (page.getPositionCount() < pageRows && !page.isFull() && rows.hasNext()) {
                    List<?> row = rows.next();
                    page.declarePosition();
                    for (int column = 0; column < types.size(); column++) {
                        write(types.get(column), page.getBlockBuilder(column), row.get(column));
                    }
                }
                pageRows = Math.min(2 * pageRows, MAX_PAGE_ROWS);
                finished = page.isEmpty();
                return finished ? null : SourcePage.create(page.build());
            }
        }

        private void write(Type type, BlockBuilder out, @Nullable Object value)
        {
            switch (value) {
                case null -> out.appendNull();
                case Optional<?> optional -> write(type, out, optional.orElse(null));
                case OptionalLong optional -> write(type, out, optional.isPresent() ? optional.getAsLong() : null);
                case String text -> type.writeSlice(out, utf8Slice(text));
                case Instant instant -> write(type, out, LoggedTimes.toNative(instant.toEpochMilli(), zone));
                case LongTimestampWithTimeZone time when type.equals(TIMESTAMP_TZ_MILLIS) -> type.writeLong(out, RoundedTimes.show(time));
                case Map<?, ?> map -> ((MapBlockBuilder) out).buildEntry((keys, values) -> map.forEach((key, entry) -> {
                    write(((MapType) type).getKeyType(), keys, key);
                    write(((MapType) type).getValueType(), values, entry);
                }));
                case List<?> elements when type instanceof ArrayType array -> ((ArrayBlockBuilder) out).buildEntry(builder -> elements.forEach(element -> write(array.getElementType(), builder, element)));
                case List<?> fields -> ((RowBlockBuilder) out).buildEntry(builders -> {
                    for (int field = 0; field < fields.size(); field++) {
                        write(((RowType) type).getFields().get(field).getType(), builders.get(field), fields.get(field));
                    }
                });
                default -> TypeUtils.writeNativeValue(type, out, value);
            }
        }

        @Override
        public boolean isFinished()
        {
            return finished;
        }

        @Override
        public long getCompletedBytes()
        {
            return 0;
        }

        @Override
        public long getReadTimeNanos()
        {
            return 0;
        }

        @Override
        public void close()
        {
            finished = true;
            stream.close();
        }
    }
}
