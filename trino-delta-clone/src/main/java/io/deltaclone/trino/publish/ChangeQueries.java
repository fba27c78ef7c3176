package io.deltaclone.trino.publish;

import com.google.common.collect.Lists;
import io.deltaclone.scan.diff.ChangedRows;
import io.deltaclone.table.TableName;
import io.deltaclone.table.definition.RowKey;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.schema.TrinoTypes;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.ConnectorViewDefinition.ViewColumn;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NO_ROW_KEY;
import static io.deltaclone.table.TableName.quote;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;
import static java.util.stream.Collectors.joining;

/**
 * The queries that show a clone's changes. In both, the engine cancels out the rows that only moved.
 */
record ChangeQueries(TableName name, TableDefinition table)
{
    private static final String NET_ROWS =
            """
            SELECT %1$s, sum(IF(change = 'insert', 1, -1)) AS net
            FROM TABLE(%2$s.system.changed_rows(other => %3$s)) AS changed (%1$s, change)
            GROUP BY %1$s
            HAVING sum(IF(change = 'insert', 1, -1)) <> 0""";
    // A row is repeated in three steps, because a sequence holds 10,000 values at most
    private static final String DIFF =
            """
            SELECT %1$s
            FROM (%2$s)
            CROSS JOIN UNNEST(sequence(0, abs(net) - 1, 100000000)) AS coarse (i)
            CROSS JOIN UNNEST(sequence(i, least(i + 100000000, abs(net)) - 1, 10000)) AS medium (j)
            CROSS JOIN UNNEST(sequence(j, least(j + 10000, abs(net)) - 1, 1)) AS fine (k)""";
    private static final String CHANGES =
            """
            SELECT %1$s
            FROM (
                SELECT %2$s,
                    sum(greatest(-net, 0)) AS lost,
                    sum(greatest(net, 0)) AS gained,
                    any_value(whole) FILTER (WHERE net < 0) AS was,
                    any_value(whole) FILTER (WHERE net > 0) AS now
                FROM (SELECT *, ROW(%3$s) AS whole FROM (%4$s))
                GROUP BY %2$s)
            WHERE IF(lost > 1 OR gained > 1, %5$s(%6$s, %7$s), true)""";
    private static final int COLUMNS_IN_ONE_ARRAY = 100;

    ConnectorViewDefinition diff()
    {
        Map<ViewColumn, String> columns = new LinkedHashMap<>();
        fields().forEach(field -> columns.put(column(field), alias(field)));
        columns.put(column(ChangedRows.CHANGE_TYPE, VARCHAR), "CAST(IF(net > 0, 'insert', 'delete') AS varchar)");
        return view(columns, output -> DIFF.formatted(output, netRows()), "The rows gained and lost since the clone's base");
    }

    ConnectorViewDefinition changes()
    {
        List<DeltaField> key = RowKey.columns(table);
        if (key.isEmpty()) {
            throw new TrinoException(DELTA_CLONE_NO_ROW_KEY, ("%1$s has no row_key, so its changes can't be paired up. Read its $diff, "
                    + "or first run ALTER TABLE %1$s SET PROPERTIES row_key = ARRAY['%2$s']").formatted(name, fields().getFirst().name()));
        }
        Type row = RowType.from(fields().stream()
                .map(field -> RowType.field(field.name().toLowerCase(ENGLISH), TrinoTypes.toTrino(field.type())))
                .toList());
        Map<ViewColumn, String> columns = new LinkedHashMap<>();
        key.forEach(field -> columns.put(column(field), alias(field)));
        columns.put(
                column(ChangedRows.CHANGE_TYPE, VARCHAR),
                "CAST(IF(lost = 0, 'insert', IF(gained = 0, 'delete', 'update')) AS varchar)");
        columns.put(column("_changed_columns", new ArrayType(VARCHAR)), changedColumns());
        columns.put(column("_before", row), "was");
        columns.put(column("_after", row), "now");
        String shownKey = key.stream()
                .map(field -> "format('%%s = %%s', %s, %s)".formatted(literal(field.name()), printable(field)))
                .collect(joining(" || ', ' || "));
        return view(
                columns,
                output -> CHANGES.formatted(
                        output, aliases(key), aliases(fields()), netRows(), DuplicateKeyFunction.NAME, literal(name.toString()), shownKey),
                "The keys that have changed since the clone's base");
    }

    private String netRows()
    {
        return NET_ROWS.formatted(aliases(fields()), quote(name.catalog()), literal(name.toString()));
    }

    private String changedColumns()
    {
        String names = Lists.partition(fields(), COLUMNS_IN_ONE_ARRAY).stream()
                .map(some -> some.stream()
                        .map(field -> "IF(was[%1$s] IS DISTINCT FROM now[%1$s], %2$s)"
                                .formatted(ordinal(field), literal(field.name().toLowerCase(ENGLISH))))
                        .collect(joining(", ", "ARRAY[", "]")))
                .collect(joining(" || "));
        return "filter(CAST(%s AS array(varchar)), name -> name IS NOT NULL AND lost > 0 AND gained > 0)".formatted(names);
    }

    private String printable(DeltaField field)
    {
        return field.type() instanceof DeltaType.Decimal || (field.type() instanceof Primitive && field.type() != Primitive.VARIANT)
                ? alias(field)
                : "'...'";
    }

    private static ConnectorViewDefinition view(Map<ViewColumn, String> columns, UnaryOperator<String> query, String comment)
    {
        String output = columns.entrySet().stream()
                .map(column -> column.getValue() + " AS " + quote(column.getKey().getName()))
                .collect(joining(", "));
        return new ConnectorViewDefinition(
                query.apply(output),
                Optional.empty(),
                Optional.empty(),
                List.copyOf(columns.keySet()),
                Optional.of(comment),
                Optional.empty(),
                true,
                List.of());
    }

    private static ViewColumn column(DeltaField field)
    {
        return column(field.name().toLowerCase(ENGLISH), TrinoTypes.toTrino(field.type()));
    }

    private static ViewColumn column(String name, Type type)
    {
        return new ViewColumn(name, type.getTypeId(), Optional.empty());
    }

    private List<DeltaField> fields()
    {
        return table.schema().fields();
    }

    private int ordinal(DeltaField field)
    {
        return fields().indexOf(field) + 1;
    }

    private String alias(DeltaField field)
    {
        return "c" + ordinal(field);
    }

    private String aliases(List<DeltaField> fields)
    {
        return fields.stream().map(this::alias).collect(joining(", "));
    }

    private static String literal(String text)
    {
        return "'" + text.replace("'", "''") + "'";
    }
}
