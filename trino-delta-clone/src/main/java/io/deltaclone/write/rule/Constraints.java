package io.deltaclone.write.rule;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Ascii;
import io.deltaclone.error.RowValuesException;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.schema.TrinoTypes;
import io.deltaclone.write.expression.SparkExpression;
import io.deltaclone.write.expression.term.Environment;
import io.trino.spi.Page;

import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;

/**
 * A table's CHECK constraints and column invariants. Unlike in standard SQL, one that is null for a row rejects it.
 */
final class Constraints
{
    private static final JsonMapper JSON = new JsonMapper();
    private static final int MAX_SHOWN_LENGTH = 100;

    private record Constraint(String role, String sql, boolean isCheck) {}

    private Constraints() {}

    /**
     * @param wanted picks constraints by their text
     */
    static List<Consumer<Page>> of(TableDefinition table, Environment environment, Predicate<String> wanted)
    {
        Stream<Constraint> checks = table.metadata().configuration().entrySet().stream()
                .filter(property -> TableSetting.isConstraint(property.getKey()))
                .map(property -> new Constraint(
                        "CHECK constraint " + property.getKey().substring(TableSetting.CONSTRAINT_PREFIX.length()),
                        property.getValue(),
                        true));
        Stream<Constraint> invariants = table.schema().allFields()
                .flatMap(field -> field.text(DeltaField.INVARIANTS).stream()
                        .map(json -> new Constraint("invariant of column " + field.name(), invariantText(json), false)));
        return Stream.concat(checks, invariants)
                .filter(constraint -> wanted.test(constraint.sql()))
                .map(constraint -> check(constraint, table.schema(), environment))
                .toList();
    }

    private static Consumer<Page> check(Constraint constraint, DeltaStruct schema, Environment environment)
    {
        SparkExpression expression = constraint.isCheck()
                ? SparkExpression.compileConstraint(constraint.role(), constraint.sql(), schema, environment)
                : SparkExpression.compileRule(constraint.role(), constraint.sql(), schema, Primitive.BOOLEAN, environment);
        return page -> {
            for (int position = 0; position < page.getPositionCount(); position++) {
                if (!expression.isTrue(page, position)) {
                    throw new RowValuesException(
                            CONSTRAINT_VIOLATION,
                            shown -> "The %s is violated by a row with %s".formatted(expression.description(), shown),
                            describeRow(constraint, schema, page, position),
                            null);
                }
            }
        };
    }

    private static String describeRow(Constraint constraint, DeltaStruct schema, Page page, int position)
    {
        StringJoiner values = new StringJoiner(", ").setEmptyValue("any values");
        for (int channel = 0; channel < schema.fields().size(); channel++) {
            DeltaField column = schema.fields().get(channel);
            if (SparkExpression.mayRefer(constraint.sql(), column.name())) {
                Object value = TrinoTypes.toTrino(column.type()).getObjectValue(page.getBlock(channel), position);
                values.add(column.name() + " = " + Ascii.truncate(String.valueOf(value), MAX_SHOWN_LENGTH, "..."));
            }
        }
        return values.toString();
    }

    // Text of any other shape is passed on as it is, to be refused and quoted.
    private static String invariantText(String json)
    {
        try {
            return JSON.readTree(json).path("expression").path("expression").asText(json);
        }
        catch (JsonProcessingException _) {
            return json;
        }
    }
}
