package io.deltaclone.trino.clone;

import com.google.inject.Inject;
import io.deltaclone.operation.clone.CloneCatalog;
import io.deltaclone.operation.clone.CloneRights;
import io.deltaclone.protect.CloneEntry;
import io.deltaclone.protect.Descendants;
import io.deltaclone.scan.WholeTableAccess;
import io.deltaclone.table.TableName;
import io.deltaclone.trino.common.OpenTable;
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
 * {@code "t$clones"}: every known Delta table that holds or borrows a table's data.
 */
final class DescendantsTable
        implements MetadataTable
{
    private static final List<ColumnMetadata> COLUMNS = Stream.of("catalog_name", "schema_name", "table_name", "kind", "source", "location")
            .map(name -> new ColumnMetadata(name, VARCHAR))
            .toList();

    private final CloneCatalog catalog;

    @Inject
    DescendantsTable(CloneCatalog catalog)
    {
        this.catalog = catalog;
    }

    @Override
    public String suffix()
    {
        return "clones";
    }

    @Override
    public SystemTable open(ConnectorSession session, OpenTable table)
    {
        return new RowStreamTable(new ConnectorTableMetadata(nameFor(table), COLUMNS), (reader, _, accessControl) -> {
            WholeTableAccess.check(accessControl, table.table().name(), table.snapshot().definition(), "list the clones of");
            return Descendants.of(table.snapshot(), catalog.registries().concerning(reader.getIdentity(), table.snapshot().root())).stream().flatMap(entry -> rows(entry, new CloneRights(accessControl)));
        });
    }

    private Stream<List<?>> rows(CloneEntry entry, CloneRights rights)
    {
        // A dropped external clone has no name left, but still has the data
        Stream<Optional<TableName>> names = entry.names().isEmpty()
                ? Stream.of(Optional.empty())
                : entry.names().stream().filter(name -> !name.catalog().equals(catalog.name()) || !rights.visible(List.of(name.inCatalog())).isEmpty()).map(Optional::of);
        return names.map(name -> List.of(name.map(TableName::catalog), name.map(TableName::schema), name.map(TableName::table), entry.kind().depth(), entry.source(), entry.location().toString()));
    }
}
