package io.deltaclone.trino.read;

import com.google.common.collect.Sets;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.table.action.Protocol;
import io.deltaclone.table.definition.TableDefinition;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.SystemTable;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * {@code "t$properties"}: the Delta table properties and the location, with the protocol spelled as Spark shows it.
 */
final class PropertiesTable
        implements MetadataTable
{
    private static final List<ColumnMetadata> COLUMNS = List.of(new ColumnMetadata("key", VARCHAR), new ColumnMetadata("value", VARCHAR));

    @Override
    public String suffix()
    {
        return "properties";
    }

    @Override
    public SystemTable open(ConnectorSession session, OpenDeltaTable table)
    {
        return new RowStreamTable(new ConnectorTableMetadata(nameFor(table), COLUMNS), (_, _, _) -> rows(table.snapshot()));
    }

    private static Stream<List<String>> rows(Snapshot snapshot)
    {
        TableDefinition table = snapshot.definition();
        Protocol protocol = table.protocol();
        Map<String, String> properties = new TreeMap<>(table.metadata().configuration());
        properties.put("location", snapshot.root().toString());
        properties.put("delta.minReaderVersion", String.valueOf(protocol.minReaderVersion()));
        properties.put("delta.minWriterVersion", String.valueOf(protocol.minWriterVersion()));
        Sets.union(protocol.readerFeatures(), protocol.writerFeatures()).forEach(feature -> properties.put("delta.feature." + feature, "supported"));
        return properties.entrySet().stream().map(entry -> List.of(entry.getKey(), entry.getValue()));
    }
}
