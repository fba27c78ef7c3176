package io.deltaclone.trino.publish;

import com.google.inject.Inject;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.operation.merge.row.Conflicts;
import io.deltaclone.operation.publish.Publisher;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.TrinoTypes;
import io.deltaclone.trino.common.Calls;
import io.deltaclone.trino.read.MetadataTable;
import io.deltaclone.trino.read.RowStreamTable;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.type.TypeUtils;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_COMPARABLE;

/**
 * {@code "t$conflicts"}: the rows that stop a clone's merge with its source.
 */
record ConflictsTable(Calls calls, Publisher publisher)
        implements MetadataTable
{
    private static final String SIDE = "_side";

    @Inject
    ConflictsTable {}

    @Override
    public String suffix()
    {
        return "conflicts";
    }

    @Override
    public SystemTable open(ConnectorSession session, OpenDeltaTable table)
    {
        DeltaStruct schema = table.snapshot().definition().schema();
        if (schema.field(SIDE).isPresent()) {
            throw new TrinoException(DELTA_CLONE_NOT_COMPARABLE, "Table %s has a column %s, a name that the result needs. Rename the column"
                    .formatted(table.name(), SIDE));
        }
        List<ColumnMetadata> columns = Stream.concat(schema.fields().stream(), Stream.of(DeltaField.of(SIDE, DeltaType.Primitive.STRING)))
                .map(field -> new ColumnMetadata(field.name(), TrinoTypes.toTrino(field.type())))
                .toList();
        // The session that comes with the read lacks the catalog's session properties
        return new RowStreamTable(new ConnectorTableMetadata(nameFor(table), columns), (_, _, accessControl) -> calls
                .get(session, accessControl, call -> publisher.conflicts(call, table.name(), table.snapshot()))
                .map(row -> values(row, columns)));
    }

    private static List<Object> values(Conflicts.Row row, List<ColumnMetadata> columns)
    {
        Page page = row.page();
        Stream<Object> values = IntStream.range(0, page.getChannelCount()).mapToObj(channel ->
                Optional.ofNullable(TypeUtils.readNativeValue(columns.get(channel).getType(), page.getBlock(channel), row.position())));
        return Stream.concat(values, Stream.of(row.side())).toList();
    }
}
