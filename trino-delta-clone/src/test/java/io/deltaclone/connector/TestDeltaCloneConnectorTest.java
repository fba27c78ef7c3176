package io.deltaclone.connector;

import io.deltaclone.testing.Lake;
import io.trino.spi.TrinoException;
import io.trino.testing.BaseConnectorTest;
import io.trino.testing.MaterializedResult;
import io.trino.testing.QueryRunner;
import io.trino.testing.TestingConnectorBehavior;
import io.trino.testing.sql.TestTable;
import org.junit.jupiter.api.Test;

import java.util.Optional;
import java.util.OptionalInt;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static io.trino.testing.QueryAssertions.copyTpchTables;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Trino's own suite for connectors. Its tables have column mapping, without which Delta can't rename or drop a column.
 */
class TestDeltaCloneConnectorTest
        extends BaseConnectorTest
{
    @Override
    protected QueryRunner createQueryRunner()
    {
        Lake lake = Lake.builder().workers(1).catalogProperty("delta.clone.column-mapping-mode", "name").build();
        QueryRunner runner = lake.runner();
        copyTpchTables(runner, "tpch", "tiny", REQUIRED_TPCH_TABLES);
        return runner;
    }

    @Override
    protected boolean hasBehavior(TestingConnectorBehavior behavior)
    {
        return switch (behavior) {
            case SUPPORTS_CREATE_OR_REPLACE_TABLE, SUPPORTS_REPORTING_WRITTEN_BYTES -> true;
            case SUPPORTS_AGGREGATION_PUSHDOWN,
                 SUPPORTS_CREATE_MATERIALIZED_VIEW,
                 SUPPORTS_LIMIT_PUSHDOWN,
                 SUPPORTS_PREDICATE_PUSHDOWN,
                 SUPPORTS_RENAME_SCHEMA,
                 SUPPORTS_TOPN_PUSHDOWN -> false;
            default -> super.hasBehavior(behavior);
        };
    }

    @Override
    protected TestTable createTableWithDefaultColumns()
    {
        return newTrinoTable(
                "test_default_columns",
                "(col_required bigint NOT NULL, col_nullable bigint, col_default bigint DEFAULT 43, col_nonnull_default bigint DEFAULT 42 NOT NULL, col_required2 bigint NOT NULL)");
    }

    @Override
    protected MaterializedResult getDescribeOrdersResult()
    {
        return MaterializedResult.resultBuilder(getSession(), VARCHAR, VARCHAR, VARCHAR, VARCHAR)
                .row("orderkey", "bigint", "", "")
                .row("custkey", "bigint", "", "")
                .row("orderstatus", "varchar", "", "")
                .row("totalprice", "double", "", "")
                .row("orderdate", "date", "", "")
                .row("orderpriority", "varchar", "", "")
                .row("clerk", "varchar", "", "")
                .row("shippriority", "integer", "", "")
                .row("comment", "varchar", "", "")
                .build();
    }

    @Test
    @Override // the output also has the table's properties, and varchar has no length
    public void testShowCreateTable()
    {
        assertThat((String) computeScalar("SHOW CREATE TABLE region")).matches(
                """
                \\QCREATE TABLE lake.main.region (
                   regionkey bigint,
                   name varchar,
                   comment varchar
                )
                WITH (
                   column_mapping_mode = 'NAME',
                   location = 'file:///\\E.*/main/region-\\p{XDigit}{32}'
                \\)""");
    }

    @Override
    protected Optional<DataMappingTestSetup> filterDataMappingSmokeTestData(DataMappingTestSetup setup)
    {
        if (setup.getTrinoTypeName().matches("time(\\(\\d\\))?")) {
            return Optional.of(setup.asUnsupported());
        }
        // Stored as varchar, where padding counts in comparisons
        return setup.getTrinoTypeName().startsWith("char") ? Optional.empty() : Optional.of(setup);
    }

    @Override
    protected Optional<SetColumnTypeSetup> filterSetColumnTypesDataProvider(SetColumnTypeSetup setup)
    {
        String target = setup.newColumnType();
        if (setup.sourceColumnType().equals("bigint") || target.equals("decimal(5,2)")) {
            return Optional.of(setup.asUnsupported());
        }
        // Delta has one string type and one precision of timestamp, so there is no such change to make
        return target.matches("(var)?char\\(.*|timestamp\\(3\\)") || setup.sourceColumnType().startsWith("char") ? Optional.empty() : Optional.of(setup);
    }

    @Override
    protected Optional<SetColumnTypeSetup> filterSetFieldTypesDataProvider(SetColumnTypeSetup setup)
    {
        return filterSetColumnTypesDataProvider(setup);
    }

    @Override
    protected void verifySetColumnTypeFailurePermissible(Throwable e)
    {
        assertThat(e).hasMessageContaining("Delta can only widen a type");
    }

    @Override
    protected void verifySetFieldTypeFailurePermissible(Throwable e)
    {
        verifySetColumnTypeFailurePermissible(e);
    }

    @Override
    protected void verifyAddNotNullColumnToNonEmptyTableFailurePermissible(Throwable e)
    {
        assertThat(e).hasMessageContaining("Can't add the NOT NULL column 'b_varchar' to a table that has rows");
    }

    @Override
    protected void verifyConcurrentUpdateFailurePermissible(Exception e)
    {
        assertThat(((TrinoException) e).getErrorCode()).isEqualTo(TRANSACTION_CONFLICT.toErrorCode());
    }

    @Override
    protected void verifyConcurrentAddColumnFailurePermissible(Exception e)
    {
        verifyConcurrentUpdateFailurePermissible(e);
    }

    @Override
    protected String errorMessageForInsertIntoNotNullColumn(String columnName)
    {
        return "NULL value not allowed for NOT NULL column: " + columnName;
    }

    @Override
    protected OptionalInt maxSchemaNameLength()
    {
        return OptionalInt.of(128);
    }

    @Override
    protected OptionalInt maxTableNameLength()
    {
        return OptionalInt.of(128);
    }

    @Override
    protected void verifySchemaNameLengthFailurePermissible(Throwable e)
    {
        assertThat(e).hasMessageContaining("Schema name must be shorter than or equal to '128' characters");
    }

    @Override
    protected void verifyTableNameLengthFailurePermissible(Throwable e)
    {
        assertThat(e).hasMessageContaining("Table name must be shorter than or equal to '128' characters");
    }
}
