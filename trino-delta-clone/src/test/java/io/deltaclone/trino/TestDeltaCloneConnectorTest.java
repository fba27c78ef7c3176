package io.deltaclone.trino;

import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Sampled;
import io.trino.Session;
import io.trino.testing.BaseConnectorTest;
import io.trino.testing.MaterializedResult;
import io.trino.testing.QueryRunner;
import io.trino.testing.TestingConnectorBehavior;
import io.trino.testing.sql.TestTable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.util.Optional;
import java.util.OptionalInt;

import static io.trino.spi.type.VarcharType.VARCHAR;
import static io.trino.testing.QueryAssertions.copyTpchTables;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Trino's own suite for connectors. Its tables have column mapping, without which Delta can't rename or drop a column.
 */
@Sampled(oneIn = 10)
class TestDeltaCloneConnectorTest
        extends BaseConnectorTest
{
    @Override
    protected QueryRunner createQueryRunner()
    {
        Lake lake = Lake.builder().workers(2).catalogProperty("delta.clone.column-mapping-mode", "name").build();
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
    @Tag("slow")
    @Override
    public void testMergeLarge()
    {
        super.testMergeLarge();
    }

    @Test
    @Tag("slow")
    @Override
    public void testLargeIn()
    {
        super.testLargeIn();
    }

    @Test
    @Tag("slow")
    @Override
    public void testDataMappingSmokeTest()
    {
        super.testDataMappingSmokeTest();
    }

    @Test
    @Tag("slow")
    @Override
    public void testCaseSensitiveDataMapping()
    {
        super.testCaseSensitiveDataMapping();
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

    @Test
    @Override // the output also has the location
    public void testShowCreateSchema()
    {
        assertThat((String) computeScalar("SHOW CREATE SCHEMA main")).matches("CREATE SCHEMA lake.main\nWITH \\(\n   location = 'file:///.*/lake/main'\n\\)");
    }

    @Test
    @Override // char is stored as varchar, without its padding
    public void testCharVarcharComparison()
    {
        try (TestTable table = newTrinoTable("test_char", "AS SELECT CAST('x' AS char(3)) v")) {
            assertQuery("SELECT v = 'x', v = 'x  ', typeof(v) FROM " + table.getName(), "VALUES (true, false, 'varchar')");
        }
    }

    @Test
    @Override // Delta allows no such row
    public void testDropRowFieldWhenDuplicates()
    {
        assertThatThrownBy(super::testDropRowFieldWhenDuplicates).hasMessage("Field name 'a' specified more than once");
    }

    @Test
    @Override // Delta allows no such row
    public void testDropAmbiguousRowFieldCaseSensitivity()
    {
        assertThatThrownBy(super::testDropAmbiguousRowFieldCaseSensitivity).hasMessage("Field name 'some_field' specified more than once");
    }

    @Test
    @Override // Trino's client can't receive a map whose keys are rows
    public void testSetFieldMapKeyType()
    {
        assertKeyWidens("map(ARRAY[CAST(ROW(1) AS row(field integer))], ARRAY[2])", "col.key.field", "map_keys(col)[1].field");
    }

    @Test
    @Override // Trino's client can't receive a map whose keys are rows
    public void testSetNestedFieldMapKeyType()
    {
        assertKeyWidens("ARRAY[map(ARRAY[CAST(ROW(1) AS row(field integer))], ARRAY[2])]", "col.element.key.field", "map_keys(col[1])[1].field");
    }

    private void assertKeyWidens(String value, String path, String key)
    {
        assertThatThrownBy(() -> computeActual("SELECT " + value)).hasMessageContaining("Illegal base64");
        try (TestTable table = newTrinoTable("test_widen_key", "AS SELECT %s col".formatted(value))) {
            assertUpdate("ALTER TABLE %s ALTER COLUMN %s SET DATA TYPE bigint".formatted(table.getName(), path));
            assertThat(query("SELECT %s FROM %s".formatted(key, table.getName()))).matches("VALUES BIGINT '1'");
        }
    }

    @Override
    protected Session withoutSmallFileThreshold(Session session)
    {
        return Session.builder(session).setCatalogSessionProperty(Lake.CATALOG, "parquet_small_file_threshold", "0B").build();
    }

    @Override
    protected void verifyVersionedQueryFailurePermissible(Exception e)
    {
        assertThat(e).hasMessageFindingMatch("has no (version|branch)|Unsupported type for table version");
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
        if (target.endsWith("with time zone")) {
            return Optional.of(setup.withNewValueLiteral("TIMESTAMP '2020-02-12 14:03:00.123000 UTC'"));
        }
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
        assertThat(e).hasMessageContaining("Conflicting concurrent write");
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
        assertThat(e).hasMessageFindingMatch("shorter than or equal to '128' characters|more than the 128 characters");
    }

    @Override
    protected void verifyTableNameLengthFailurePermissible(Throwable e)
    {
        assertThat(e).hasMessageFindingMatch("shorter than or equal to '128' characters|more than the 128 characters");
    }
}
