package io.deltaclone.trino.read;

import io.deltaclone.scan.TableHandle;
import io.deltaclone.scan.file.ReadSession;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.trino.types.TypeMapping;
import io.trino.plugin.base.projection.ApplyProjectionUtil;
import io.trino.spi.connector.Assignment;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ProjectionApplicationResult;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.expression.FieldDereference;
import io.trino.spi.expression.Variable;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

/**
 * Records which columns a query uses, and turns {@code struct.field} into a column of the scan.
 */
final class FieldPruning
{
    private FieldPruning() {}

    static Optional<ProjectionApplicationResult<ConnectorTableHandle>> apply(
            ConnectorSession session,
            TypeMapping types,
            TableHandle table,
            List<ConnectorExpression> projections,
            Map<String, ColumnHandle> assignments)
    {
        if (table.selection().singleRow()) {
            return Optional.empty();
        }
        boolean prunesFields = ReadSession.prunesFields(session);
        Map<ConnectorExpression, Variable> replacements = new HashMap<>();
        Map<Column, Variable> variables = new LinkedHashMap<>();
        Set<String> takenNames = new HashSet<>(assignments.keySet());
        for (ConnectorExpression projection : projections) {
            for (ConnectorExpression reference : ApplyProjectionUtil.extractSupportedProjectedColumns(projection, part -> part instanceof Variable || (prunesFields && isFieldOfTableColumn(part, assignments)))) {
                Variable variable = variables.computeIfAbsent(
                        resolve(reference, assignments),
                        column -> reference instanceof Variable whole ? whole : new Variable(freeName(column, takenNames), reference.getType()));
                replacements.put(reference, variable);
            }
        }
        if (replacements.keySet().stream().allMatch(Variable.class::isInstance)) {
            return wholeColumns(types, table, projections, assignments);
        }
        return Optional.of(new ProjectionApplicationResult<>(
                table.withSelection(table.selection().withColumns(variables.keySet())),
                projections.stream().map(projection -> ApplyProjectionUtil.replaceWithNewVariables(projection, replacements)).toList(),
                variables.entrySet().stream().map(entry -> new Assignment(entry.getValue().getName(), entry.getKey(), entry.getValue().getType())).toList(),
                false));
    }

    private static Optional<ProjectionApplicationResult<ConnectorTableHandle>> wholeColumns(
            TypeMapping types,
            TableHandle table,
            List<ConnectorExpression> projections,
            Map<String, ColumnHandle> assignments)
    {
        Set<Column> columns = assignments.values().stream().map(Column.class::cast).collect(toImmutableSet());
        if (table.selection().columns().equals(Optional.of(columns))) {
            return Optional.empty();
        }
        return Optional.of(new ProjectionApplicationResult<>(
                table.withSelection(table.selection().withColumns(columns)),
                projections,
                assignments.entrySet().stream()
                        .map(entry -> new Assignment(entry.getKey(), entry.getValue(), types.shown((Column) entry.getValue())))
                        .toList(),
                false));
    }

    private static boolean isFieldOfTableColumn(ConnectorExpression expression, Map<String, ColumnHandle> assignments)
    {
        return switch (expression) {
            case FieldDereference field -> isFieldOfTableColumn(field.getTarget(), assignments);
            case Variable variable -> assignments.get(variable.getName()) instanceof Column column && column.kind() == Column.Kind.TABLE;
            default -> false;
        };
    }

    private static Column resolve(ConnectorExpression reference, Map<String, ColumnHandle> assignments)
    {
        return reference instanceof FieldDereference field
                ? resolve(field.getTarget(), assignments).child(field.getField())
                : (Column) requireNonNull(assignments.get(((Variable) reference).getName()));
    }

    // A column may itself be named "a.b"
    private static String freeName(Column column, Set<String> taken)
    {
        String name = column.name();
        while (!taken.add(name)) {
            name += "_";
        }
        return name;
    }
}
