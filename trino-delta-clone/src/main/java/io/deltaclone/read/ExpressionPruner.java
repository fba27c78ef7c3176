package io.deltaclone.read;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.trino.plugin.base.expression.ConnectorExpressions;
import io.trino.spi.connector.ConnectorExpressionEvaluator;
import io.trino.spi.connector.ConnectorExpressionEvaluator.EvaluationResult;
import io.trino.spi.connector.ConnectorExpressionEvaluator.Prepared;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.Constraint;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.predicate.NullableValue;
import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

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
        Map<String, Column> fromLog = Maps.filterValues(Maps.transformValues(constraint.getAssignments(), Column.class::cast), column -> column.comesFromLog(table.definition()));
        if (fromLog.isEmpty()) {
            return;
        }
        for (ConnectorExpression conjunct : ConnectorExpressions.extractConjuncts(constraint.getExpression())) {
            Prepared prepared = evaluator.prepare(session, conjunct);
            Set<String> arguments = prepared.getArguments();
            if (!arguments.isEmpty() && fromLog.keySet().containsAll(arguments)) {
                conditions.add(new Condition(prepared, ImmutableMap.copyOf(Maps.filterKeys(fromLog, arguments::contains)), new HashMap<>()));
            }
        }
    }

    boolean matches(DataFile file)
    {
        for (Condition condition : conditions) {
            if (condition.answers().size() >= MAX_REMEMBERED_ANSWERS) {
                condition.answers().clear();
            }
            List<@Nullable Object> values = new ArrayList<>();
            condition.arguments().values().forEach(column -> values.add(file.valueOf(column, table.root(), table.definition().mapping())));
            if (!condition.answers().computeIfAbsent(values, condition::evaluate)) {
                return false;
            }
        }
        return true;
    }

    private record Condition(Prepared expression, Map<String, Column> arguments, Map<List<@Nullable Object>, Boolean> answers)
    {
        boolean evaluate(List<@Nullable Object> values)
        {
            Map<String, NullableValue> bindings = new HashMap<>();
            arguments.forEach((name, column) -> bindings.put(name, new NullableValue(column.type(), values.get(bindings.size()))));
            return !(expression.tryEvaluate(bindings) instanceof EvaluationResult.Value result) || Objects.equals(result.value(), true);
        }
    }
}
