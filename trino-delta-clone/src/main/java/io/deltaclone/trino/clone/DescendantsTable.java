package io.deltaclone.trino.clone;

import com.google.inject.Inject;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.operation.call.CloneRights;
import io.deltaclone.operation.health.Descendants;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.CloneRecord;
import io.deltaclone.scan.WholeTableAccess;
import io.deltaclone.table.TableName;
import io.deltaclone.trino.read.MetadataTable;
import io.deltaclone.trino.read.RowStreamTable;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.SystemTable;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * {@code "t$clones"}: every known table that holds or borrows a table's data.
 */
final class DescendantsTable
        implements MetadataTable
{
    private static final List<ColumnMetadata> COLUMNS = Stream.of("catalog_name", "schema_name", "table_name", "kind", "source", "location")
            .map(name -> new ColumnMetadata(name, VARCHAR))
            .toList();

    private final CloneCatalog catalog;
    private final Descendants descendants;

    @Inject
    DescendantsTable(CloneCatalog catalog, Descendants descendants)
    {
        this.catalog = catalog;
        this.descendants = descendants;
    }

    @Override
    public String suffix()
    {
        return "clones";
    }

    @Override
    public SystemTable open(ConnectorSession session, OpenDeltaTable table)
    {
        return new RowStreamTable(new ConnectorTableMetadata(nameFor(table), COLUMNS), (reader, _, accessControl) -> {
            WholeTableAccess.check(accessControl, table.table().name(), table.snapshot().definition(), "list the clones of");
            return descendants.of(reader, table).stream().flatMap(entry -> rows(entry, new CloneRights(accessControl)));
        });
    }

    private Stream<List<?>> rows(Descendants.Descendant descendant, CloneRights rights)
    {
        CloneRecord entry = descendant.record();
        // A dropped external clone has no name left, but still has the data
        Stream<Optional<TableName>> names = descendant.names().isEmpty()
                ? Stream.of(Optional.empty())
                : descendant.visibleNames(catalog, rights).map(Optional::of);
        return names.map(name -> List.of(name.map(TableName::catalog), name.map(TableName::schema), name.map(TableName::table), entry.kind().depth(), entry.source(), entry.location().toString()));
    }
}
