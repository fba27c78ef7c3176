package io.deltaclone.interop;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;

import static io.deltaclone.interop.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Drives trino-jdbc as BI tools do, against the real server with a separate worker.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
final class TestBiTools
{
    private Connection connection;

    @BeforeAll
    void createTables()
            throws SQLException
    {
        connection = RealServer.shared().connect("lake");
        try (Statement statement = connection.createStatement()) {
            statement.execute("CREATE SCHEMA bi");
            statement.execute("CREATE SCHEMA bi_scratch");
            statement.execute(
                    """
                    CREATE TABLE bi.sales (id bigint NOT NULL COMMENT 'key', amount decimal(10, 2), sold date, region varchar)
                    COMMENT 'All sales' WITH (partitioned_by = ARRAY['region'])
                    """);
            statement.execute("INSERT INTO bi.sales VALUES (1, 1.50, DATE '2026-01-01', 'north'), (2, 2.25, DATE '2026-01-02', 'o''hare')");
            statement.execute("INSERT INTO bi.sales VALUES (3, 4.00, DATE '2026-01-03', 'north')");
            statement.execute("CALL system.shallow_clone('bi.sales', 'bi.sales_clone')");
            statement.execute("CREATE VIEW bi.totals AS SELECT region, sum(amount) total FROM bi.sales_clone GROUP BY region");
        }
    }

    @AfterAll
    void disconnect()
            throws SQLException
    {
        if (connection != null) {
            connection.close();
        }
    }

    @Test
    void testBrowsing()
            throws SQLException
    {
        DatabaseMetaData metadata = connection.getMetaData();
        assertThat(columns(metadata.getSchemas("lake", "bi%"), "TABLE_SCHEM")).containsExactly(row("bi"), row("bi_scratch"));
        assertThat(columns(metadata.getTables("lake", "bi", "%", null), "TABLE_NAME", "TABLE_TYPE"))
                .containsExactly(row("sales", "TABLE"), row("sales_clone", "TABLE"), row("totals", "VIEW"));
        assertThat(columns(metadata.getColumns("lake", "bi", "sales\\_clone", "%"), "COLUMN_NAME", "DATA_TYPE", "IS_NULLABLE", "REMARKS")).containsExactly(
                row("id", Types.BIGINT, "NO", "key"),
                row("amount", Types.DECIMAL, "YES", null),
                row("sold", Types.DATE, "YES", null),
                row("region", Types.VARCHAR, "YES", null));
        assertThat(columns(metadata.getColumns("lake", null, null, null), "TABLE_NAME", "COLUMN_NAME"))
                .contains(row("sales", "id"), row("totals", "total"), row("clones", "status"));
        assertThat(query("SELECT comment FROM system.metadata.table_comments WHERE catalog_name = 'lake' AND table_name = 'sales_clone'"))
                .containsExactly(row("All sales"));
    }

    @Test
    void testProcedureListing()
            throws SQLException
    {
        // Trino lists no connector's procedures. Tools still ask, and must get an answer.
        assertThat(Rows.of(connection.getMetaData().getProcedures("lake", "system", "%"))).isEmpty();
        assertThat(Rows.of(connection.getMetaData().getProcedureColumns("lake", "system", "%", "%"))).isEmpty();
    }

    @Test
    void testPreparedQuery()
            throws SQLException
    {
        try (PreparedStatement query = connection.prepareStatement("SELECT id, amount FROM bi.sales_clone WHERE region = ? AND sold >= ?")) {
            assertThat(query.getMetaData().getColumnTypeName(2)).isEqualTo("decimal(10,2)");
            query.setString(1, "o'hare");
            query.setObject(2, LocalDate.of(2026, 1, 2));
            assertThat(Rows.of(query.executeQuery())).containsExactly(row(2, new BigDecimal("2.25")));
            query.setString(1, "north");
            assertThat(Rows.of(query.executeQuery())).containsExactly(row(3, new BigDecimal("4.00")));
        }
    }

    @Test
    void testCallWithParametersThenWrite()
            throws SQLException
    {
        try (PreparedStatement call = connection.prepareStatement("CALL system.deep_clone(source => ?, target => ?, version => ?)")) {
            call.setString(1, "bi.sales");
            call.setString(2, "bi_scratch.earlier");
            call.setLong(3, 1);
            call.execute();
            assertThatThrownBy(call::execute).isInstanceOf(SQLException.class).hasMessageContaining("bi_scratch.earlier").hasMessageContaining("exists");
        }
        try (PreparedStatement update = connection.prepareStatement("UPDATE bi_scratch.earlier SET amount = ? WHERE id = ?")) {
            update.setBigDecimal(1, new BigDecimal("9.99"));
            update.setLong(2, 1);
            assertThat(update.executeUpdate()).isEqualTo(1);
        }
        assertThat(query("SELECT count(*), sum(amount) FROM bi_scratch.earlier")).containsExactly(row(2, new BigDecimal("12.24")));
        assertThat(query("SELECT count(*), sum(amount) FROM bi.sales")).containsExactly(row(3, new BigDecimal("7.75")));
    }

    @Test
    void testScansRunOnTheWorker()
            throws SQLException
    {
        String scan = "SELECT max(amount) FROM bi.sales_clone";
        assertThat(query(scan)).containsExactly(row(new BigDecimal("4.00")));
        assertThat(query("SELECT DISTINCT node_id FROM system.runtime.tasks JOIN system.runtime.queries USING (query_id) WHERE query = '" + scan + "'"))
                .containsExactly(row("worker-1"));
    }

    private List<List<Object>> query(String sql)
            throws SQLException
    {
        try (Statement statement = connection.createStatement()) {
            return Rows.of(statement.executeQuery(sql));
        }
    }

    private static List<List<Object>> columns(ResultSet result, String... names)
            throws SQLException
    {
        List<Integer> positions = new ArrayList<>();
        for (String name : names) {
            positions.add(result.findColumn(name) - 1);
        }
        return Rows.of(result).stream().map(row -> positions.stream().map(row::get).toList()).toList();
    }
}
