package io.deltaclone.catalog.hive;

import com.google.common.collect.Lists;
import com.google.inject.Inject;
import io.trino.metastore.Column;
import io.trino.metastore.HiveMetastore;
import io.trino.metastore.Partition;
import io.trino.metastore.Table;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import io.trino.spi.predicate.TupleDomain;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The entry and the partitions that the metastore has for a Hive table.
 */
public final class HivePartitions
{
    private static final int BATCH = 100;

    private final Metastores metastores;

    @Inject
    HivePartitions(Metastores metastores)
    {
        this.metastores = metastores;
    }

    public Table entry(ConnectorSession session, SchemaTableName name)
    {
        return metastores.findForeignEntry(session, name).orElseThrow(() -> new TableNotFoundException(name));
    }

    /**
     * Fetched as the stream goes. One that is dropped meanwhile is left out.
     */
    public Stream<Partition> of(ConnectorSession session, Table table)
    {
        HiveMetastore metastore = metastores.of(session);
        List<String> columns = table.getPartitionColumns().stream().map(Column::getName).toList();
        List<String> names = metastore.getPartitionNamesByFilter(table.getDatabaseName(), table.getTableName(), columns, TupleDomain.all())
                .orElseThrow(() -> new TableNotFoundException(table.getSchemaTableName()));
        return Lists.partition(names, BATCH).stream().flatMap(batch -> metastore.getPartitionsByNames(table, batch).values().stream()).flatMap(Optional::stream);
    }
}
