package io.deltaclone.scan;

import io.deltaclone.scan.skipping.Column;
import io.deltaclone.scan.skipping.DataFile;
import io.trino.plugin.base.expression.ConnectorExpressions;
import io.trino.spi.connector.ConnectorExpressionEvaluator;
import io.trino.spi.connector.ConnectorExpressionEvaluator.EvaluationResult;
import io.trino.spi.connector.ConnectorExpressionEvaluator.Prepared;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.Constraint;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.predicate.NullableValue;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.util.Objects.requireNonNull;

/**
 * Skips files by conditions that are no plain ranges, such as {@code day_of_week(day) = 1}, if the log gives all their columns.
 */
final class ExpressionPruner
{
    private static final int MAX_REMEMBERED_ANSWERS = 10_000;

    private final TableHandle table;
    private final List<Condition> conditions = new ArrayList<>();

    ExpressionPruner(ConnectorExpressionEvaluator evaluator, ConnectorSession session, TableHandle table, Constraint constraint)
    {
        this.table = table;
        Map<String, Column> fromLog = new HashMap<>();
        constraint.getAssignments().forEach((name, handle) -> {
            if (handle instanceof Column column && column.comesFromLog(table.definition())) {
                fromLog.put(name, column);
            }
        });
        if (fromLog.isEmpty()) {
            return;
        }
        for (ConnectorExpression conjunct : ConnectorExpressions.extractConjuncts(constraint.getExpression())) {
            // The log's value may not have the type under which the catalog shows it
            if (ConnectorExpressions.extractVariables(conjunct).stream().anyMatch(variable ->
                    fromLog.get(variable.getName()) instanceof Column column && !column.type().equals(variable.getType()))) {
                continue;
            }
            Prepared prepared = evaluator.prepare(session, conjunct);
            Set<String> arguments = prepared.getArguments();
            if (!arguments.isEmpty() && fromLog.keySet().containsAll(arguments)) {
                conditions.add(new Condition(prepared, arguments.stream().collect(toImmutableMap(name -> name, name -> requireNonNull(fromLog.get(name)))), new HashMap<>()));
            }
        }
    }

    boolean matches(DataFile file)
    {
        for (Condition condition : conditions) {
            if (condition.answers().size() >= MAX_REMEMBERED_ANSWERS) {
                condition.answers().clear();
            }
            List<Optional<Object>> values = new ArrayList<>();
            for (Column column : condition.arguments().values()) {
                values.add(Optional.ofNullable(file.valueOf(column, table.root(), table.definition().mapping())));
            }
            if (!condition.answers().computeIfAbsent(values, condition::evaluate)) {
                return false;
            }
        }
        return true;
    }

    private record Condition(Prepared expression, Map<String, Column> arguments, Map<List<Optional<Object>>, Boolean> answers)
    {
        boolean evaluate(List<Optional<Object>> values)
        {
            Map<String, NullableValue> bindings = new HashMap<>();
            arguments.forEach((name, column) -> bindings.put(name, new NullableValue(column.type(), values.get(bindings.size()).orElse(null))));
            return !(expression.tryEvaluate(bindings) instanceof EvaluationResult.Value result) || Objects.equals(result.value(), true);
        }
    }
}
