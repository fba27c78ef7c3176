package io.deltaclone.trino.publish;

import com.google.common.collect.Streams;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.lineage.CloneBase;
import io.deltaclone.operation.lineage.Publications;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.scan.diff.Comparison;
import io.deltaclone.table.TableName;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.trino.common.QueryTables;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.ConnectorViewDefinition.ViewColumn;
import io.trino.spi.connector.SchemaTableName;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_CLONE;
import static java.util.stream.Collectors.joining;

/**
 * {@code "t$diff"}: a view over {@code changed_rows} that runs as the caller, in which the engine cancels out the rows that only moved.
 */
public final class DiffViews
{
    private static final Logger log = Logger.get(DiffViews.class);
    private static final String SUFFIX = "$diff";

    // A row is repeated in three steps, because a sequence holds 10,000 values at most
    private static final String NETTING =
            """
            SELECT %1$s
            FROM (
                SELECT %2$s, sum(IF(change = 'insert', 1, -1)) AS net
                FROM TABLE(%3$s.system.changed_rows(%4$s, %4$s, %5$s, %6$s)) AS changed (%2$s, change)
                GROUP BY %2$s
                HAVING sum(IF(change = 'insert', 1, -1)) <> 0)
            CROSS JOIN UNNEST(sequence(0, abs(net) - 1, 100000000)) AS coarse (i)
            CROSS JOIN UNNEST(sequence(i, least(i + 100000000, abs(net)) - 1, 10000)) AS medium (j)
            CROSS JOIN UNNEST(sequence(j, least(j + 10000, abs(net)) - 1, 1)) AS fine (k)""";

    private final CloneCatalog catalog;

    @Inject
    DiffViews(CloneCatalog catalog)
    {
        this.catalog = catalog;
    }

    public Optional<ConnectorViewDefinition> find(ConnectorSession session, QueryTables tables, SchemaTableName name)
    {
        String view = name.getTableName();
        if (!view.endsWith(SUFFIX) || view.equals(SUFFIX)) {
            return Optional.empty();
        }
        SchemaTableName table = new SchemaTableName(name.getSchemaName(), view.substring(0, view.length() - SUFFIX.length()));
        if (!catalog.tables().isDeltaTable(session, table) || catalog.tables().exists(session, name)) {
            return Optional.empty();
        }
        return tables.find(session, table).map(clone -> define(session, catalog.qualify(table), clone.snapshot()));
    }

    private ConnectorViewDefinition define(ConnectorSession session, TableName name, Snapshot clone)
    {
        Lineage lineage = Lineage.of(clone).orElseThrow(() -> new TrinoException(DELTA_CLONE_NOT_A_CLONE, "%s is not a clone, so it has no $diff. Compare two of its versions with changed_rows".formatted(name)));
        Snapshot base = CloneBase.load(clone, Math.min(baseVersion(session, clone, lineage), clone.version()), name);

        // Checked here as well, because an error from within a view loses its code
        List<ColumnMetadata> columns = ChangedRowsFunction.columns(Comparison.of(name.inCatalog(), base, name.inCatalog(), clone).other().definition());
        List<String> aliases = IntStream.range(1, columns.size()).mapToObj(index -> "c" + index).toList();
        String output = Streams.zip(Stream.concat(aliases.stream(), Stream.of("CAST(IF(net > 0, 'insert', 'delete') AS varchar)")), columns.stream(), (value, column) -> value + " AS " + quote(column.getName(), "\""))
                .collect(joining(", "));
        return new ConnectorViewDefinition(
                NETTING.formatted(output, String.join(", ", aliases), quote(name.catalog(), "\""), quote(name.toString(), "'"), base.version(), clone.version()),
                Optional.empty(),
                Optional.empty(),
                columns.stream().map(column -> new ViewColumn(column.getName(), column.getType().getTypeId(), Optional.empty())).toList(),
                Optional.of("The rows gained and lost since version " + base.version()),
                Optional.empty(),
                true,
                List.of());
    }

    // A deep or detached clone must answer with its source gone or out of reach.
    private long baseVersion(ConnectorSession session, Snapshot clone, Lineage lineage)
    {
        try {
            return catalog.log(session, lineage.sourceLocation()).findLatest()
                    .filter(source -> source.tableId().equals(lineage.sourceTableId()))
                    .map(source -> Publications.of(clone, lineage, source).baseVersion())
                    .orElse(lineage.baseVersion());
        }
        catch (TrinoException e) {
            log.debug(e, "Can't look for a publish in %s", lineage.sourceLocation());
            return lineage.baseVersion();
        }
    }

    private static String quote(String text, String mark)
    {
        return mark + text.replace(mark, mark + mark) + mark;
    }
}
