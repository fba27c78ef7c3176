package io.deltaclone.write.rule;

import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableFeature;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.write.expression.TrinoLiterals;

import java.util.Optional;

/**
 * What a table's schema says about the values of one column. A rule counts only if the table's protocol has its feature.
 */
public final class ColumnRules
{
    private ColumnRules() {}

    /**
     * The engine passes NULL for an omitted column, so one that the connector fills in must not look NOT NULL to it.
     */
    public static boolean isNullableToEngine(TableDefinition table, DeltaField column)
    {
        return column.nullable() || isComputed(table, column);
    }

    /**
     * The column's default as the engine takes it. Empty also for a default that is no literal, which the connector fills in.
     */
    public static Optional<String> defaultLiteral(TableDefinition table, DeltaField column)
    {
        return defaultExpression(table, column).flatMap(sql -> TrinoLiterals.of(sql, column.type()));
    }

    public static boolean hasNonLiteralDefault(TableDefinition table, DeltaField column)
    {
        return defaultExpression(table, column).isPresent() && defaultLiteral(table, column).isEmpty();
    }

    public static boolean isComputed(TableDefinition table, DeltaField column)
    {
        return isIdentity(table, column) || generationExpression(table, column).isPresent();
    }

    public static boolean isIdentity(TableDefinition table, DeltaField column)
    {
        return table.supports(TableFeature.IDENTITY_COLUMNS) && column.metadata().containsKey(DeltaField.IDENTITY_START);
    }

    static Optional<String> defaultExpression(TableDefinition table, DeltaField column)
    {
        return column.text(DeltaField.CURRENT_DEFAULT).filter(_ -> table.supports(TableFeature.ALLOW_COLUMN_DEFAULTS));
    }

    static Optional<String> generationExpression(TableDefinition table, DeltaField column)
    {
        return column.text(DeltaField.GENERATION_EXPRESSION).filter(_ -> table.supports(TableFeature.GENERATED_COLUMNS));
    }
}
