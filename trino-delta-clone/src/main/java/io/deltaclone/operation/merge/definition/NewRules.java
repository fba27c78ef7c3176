package io.deltaclone.operation.merge.definition;

import com.google.common.collect.Maps;
import io.deltaclone.error.Failures;
import io.deltaclone.operation.merge.side.Side;
import io.deltaclone.operation.merge.side.Wording;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.write.expression.term.Environment;
import io.deltaclone.write.rule.RowRules;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;

/**
 * What a merged definition demands of every row, and one side's rows have not been checked against.
 *
 * @param rules each with its description
 */
public record NewRules(TableDefinition merged, Map<Rule, String> rules)
{
    public enum Kind
    {
        CONSTRAINT,
        NOT_NULL,
        INVARIANT,
        GENERATED,
    }

    /**
     * @param path the physical names that lead to the field; empty for a constraint
     */
    public record Rule(Kind kind, List<String> path, String text) {}

    public static NewRules of(TableDefinition merged, Side side)
    {
        Set<Rule> met = rulesOf(side.definition()).keySet();
        return new NewRules(merged, side.changesRows() ? Maps.filterKeys(rulesOf(merged), rule -> !met.contains(rule)) : Map.of());
    }

    public boolean isEmpty()
    {
        return rules.isEmpty();
    }

    /**
     * @param owner whose rows they are
     * @param rows gives every page to its argument
     */
    public void check(Environment environment, Wording wording, String owner, Consumer<Consumer<Page>> rows)
    {
        if (rules.isEmpty()) {
            return;
        }
        rules.forEach((rule, description) -> {
            if (rule.kind() == Kind.GENERATED) {
                throw wording.conflict("the rows of %s have no values for the %s".formatted(owner, description));
            }
        });
        RowRules checks = RowRules.forStoredRows(merged, environment, sql ->
                rules.keySet().stream().anyMatch(rule -> rule.kind() == Kind.INVARIANT || rule.text().equals(sql)));
        try {
            rows.accept(page -> {
                synchronized (checks) {
                    checks.apply(page);
                }
            });
        }
        catch (TrinoException e) {
            if (!Failures.hasCode(e, CONSTRAINT_VIOLATION)) {
                throw e;
            }
            throw wording.refusal(wording.conflictCode(), "a row of %s breaks the %s. Nothing was changed. Mend the row, or drop the rule"
                    .formatted(owner, String.join(" or the ", rules.values())), e::getRawMessage);
        }
    }

    private static Map<Rule, String> rulesOf(TableDefinition table)
    {
        Map<Rule, String> rules = new LinkedHashMap<>();
        table.metadata().configuration().forEach((key, text) -> {
            if (TableSetting.isConstraint(key)) {
                String name = key.substring(TableSetting.CONSTRAINT_PREFIX.length());
                rules.put(new Rule(Kind.CONSTRAINT, List.of(), text), "constraint " + name);
            }
        });
        collect(table.schema(), List.of(), "", table.mapping(), rules);
        return rules;
    }

    private static void collect(DeltaType type, List<String> path, String column, ColumnMapping mapping, Map<Rule, String> rules)
    {
        Function<String, List<String>> below = name -> Stream.concat(path.stream(), Stream.of(name)).toList();
        switch (type) {
            case DeltaStruct struct -> struct.fields().forEach(field -> {
                List<String> fieldPath = below.apply(field.physicalName(mapping));
                String name = column + field.name();
                if (!field.nullable()) {
                    rules.put(new Rule(Kind.NOT_NULL, fieldPath, ""), "NOT NULL of " + name);
                }
                field.text(DeltaField.INVARIANTS)
                        .ifPresent(text -> rules.put(new Rule(Kind.INVARIANT, fieldPath, text), "invariant of " + name));
                field.text(DeltaField.GENERATION_EXPRESSION)
                        .ifPresent(text -> rules.put(new Rule(Kind.GENERATED, fieldPath, text), "generated column " + name));
                collect(field.type(), fieldPath, name + ".", mapping, rules);
            });
            case DeltaType.ArrayOf array -> collect(array.element(), below.apply("element"), column, mapping, rules);
            case DeltaType.MapOf map -> {
                collect(map.key(), below.apply("key"), column, mapping, rules);
                collect(map.value(), below.apply("value"), column, mapping, rules);
            }
            default -> {}
        }
    }
}
