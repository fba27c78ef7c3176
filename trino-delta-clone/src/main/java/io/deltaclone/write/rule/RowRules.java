package io.deltaclone.write.rule;

import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.write.common.Fragment.IdentityMark;
import io.deltaclone.write.expression.SparkExpression;
import io.deltaclone.write.expression.term.Environment;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.VariableWidthBlock;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_WRITE_VALUE;

/**
 * Completes rows and checks them against everything that a table demands. Making one refuses, before any row is seen, a table whose
 * demands can't be evaluated. Not thread-safe.
 */
public final class RowRules
{
    private final TableDefinition table;
    private final Environment environment;
    private final List<UnaryOperator<Page>> steps = new ArrayList<>();
    private final List<IdentityColumn> identities = new ArrayList<>();

    private RowRules(TableDefinition table, Environment environment)
    {
        this.table = table;
        this.environment = environment;
    }

    /**
     * @param given the names of the columns that the pages hold
     */
    public static RowRules forInsert(TableDefinition table, Environment environment, List<String> given)
    {
        RowRules rules = new RowRules(table, environment);
        rules.steps.add(new OmittedColumns(table, environment, given)::fill);
        rules.addInsertSteps();
        return rules;
    }

    public static RowRules forMergeInsert(TableDefinition table, Environment environment)
    {
        RowRules rules = new RowRules(table, environment);
        rules.steps.add(OmittedColumns.refusingDoubtfulNulls(table));
        rules.addInsertSteps();
        return rules;
    }

    /**
     * Only the rules that the assignments can break are applied.
     *
     * @param assignments the names of the columns that each UPDATE clause sets
     */
    public static RowRules forUpdate(TableDefinition table, Environment environment, List<Set<String>> assignments)
    {
        RowRules rules = new RowRules(table, environment);
        Set<String> changed = new HashSet<>();
        assignments.forEach(changed::addAll);
        Predicate<String> isAffected = sql -> changed.stream().anyMatch(column -> SparkExpression.mayRefer(sql, column));
        rules.addEmptyPartitionValueSteps();
        for (DeltaField column : table.schema().fields()) {
            if (ColumnRules.isIdentity(table, column) && changed.contains(column.name())) {
                throw new TrinoException(DELTA_CLONE_BAD_WRITE_VALUE, "Identity column %s can't be updated. Leave it out of the SET clause".formatted(column.name()));
            }
            Optional<String> sql = ColumnRules.generationExpression(table, column);
            if (sql.isPresent() && (changed.contains(column.name()) || isAffected.test(sql.get()))) {
                // A row does not say which clause made it, so its value is the user's only if every clause sets one
                GeneratedColumn generated = new GeneratedColumn(table.schema(), column, sql.get(), environment);
                rules.steps.add(assignments.stream().allMatch(clause -> clause.contains(column.name())) ? generated::fillOrVerify : generated::recompute);
                changed.add(column.name());
            }
        }
        rules.addChecks(column -> changed.contains(column.name()), isAffected);
        return rules;
    }

    /**
     * For rows that were written under other rules. They are only checked.
     *
     * @param expressions picks constraints and invariants by their text
     */
    public static RowRules forStoredRows(TableDefinition table, Environment environment, Predicate<String> expressions)
    {
        RowRules rules = new RowRules(table, environment);
        rules.addChecks(_ -> true, expressions);
        return rules;
    }

    /**
     * Gives a page of all the table's columns.
     */
    public Page apply(Page page)
    {
        Page result = page;
        for (UnaryOperator<Page> step : steps) {
            result = step.apply(result);
        }
        return result;
    }

    public Stream<IdentityMark> identityMarks()
    {
        return identities.stream().flatMap(identity -> identity.mark().stream());
    }

    static Page withColumn(Page page, int channel, Block block)
    {
        return new Page(page.getPositionCount(), IntStream.range(0, page.getChannelCount()).mapToObj(index -> index == channel ? block : page.getBlock(index)).toArray(Block[]::new));
    }

    private void addInsertSteps()
    {
        addEmptyPartitionValueSteps();
        for (DeltaField column : table.schema().fields()) {
            if (ColumnRules.isIdentity(table, column)) {
                identities.add(new IdentityColumn(table.schema(), column));
                steps.add(identities.getLast()::fill);
            }
        }
        for (DeltaField column : table.schema().fields()) {
            ColumnRules.generationExpression(table, column).ifPresent(sql -> steps.add(new GeneratedColumn(table.schema(), column, sql, environment)::fillOrVerify));
        }
        addChecks(_ -> true, _ -> true);
    }

    private void addChecks(Predicate<DeltaField> columns, Predicate<String> expressions)
    {
        // A generated partition value may be empty too
        addEmptyPartitionValueSteps();
        for (DeltaField column : table.schema().fields()) {
            if (columns.test(column)) {
                int channel = table.schema().fields().indexOf(column);
                FieldChecks.of(column).ifPresent(check -> addCheck(page -> check.accept(page.getBlock(channel))));
            }
        }
        Constraints.of(table, environment, expressions).forEach(this::addCheck);
    }

    private void addCheck(Consumer<Page> check)
    {
        steps.add(page -> {
            check.accept(page);
            return page;
        });
    }

    // The log can't tell an empty partition value from null, and rules must judge the row as it will be read.
    private void addEmptyPartitionValueSteps()
    {
        for (DeltaField column : table.partitionFields()) {
            if (column.type() == Primitive.STRING || column.type() == Primitive.BINARY) {
                int channel = table.schema().fields().indexOf(column);
                steps.add(page -> withColumn(page, channel, emptyToNull(page.getBlock(channel))));
            }
        }
    }

    private static Block emptyToNull(Block values)
    {
        VariableWidthBlock slices = (VariableWidthBlock) values.getUnderlyingValueBlock();
        IntPredicate isEmpty = position -> !values.isNull(position) && slices.getSliceLength(values.getUnderlyingValuePosition(position)) == 0;
        int count = values.getPositionCount();
        if (IntStream.range(0, count).noneMatch(isEmpty)) {
            return values;
        }
        return values.copyWithAppendedNull().getPositions(IntStream.range(0, count).map(position -> isEmpty.test(position) ? count : position).toArray(), 0, count);
    }
}
