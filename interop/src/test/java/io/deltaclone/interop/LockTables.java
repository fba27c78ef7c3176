package io.deltaclone.interop;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * Makes a Derby database with what a Hive metastore needs to hand out locks. The one argument is its JDBC URL.
 * It runs from source, on the metastore's Java 17 and class path.
 */
public final class LockTables
{
    private LockTables() {}

    public static void main(String[] arguments)
            throws SQLException
    {
        try (Connection connection = DriverManager.getConnection(arguments[0] + ";create=true"); Statement statement = connection.createStatement()) {
            statement.execute("CREATE TABLE next_lock_id (nl_next bigint)");
            statement.execute("INSERT INTO next_lock_id VALUES 1");
            statement.execute("CREATE TABLE aux_table (mt_key1 varchar(200), mt_key2 bigint, mt_comment varchar(200))");
            statement.execute(
                    """
                    CREATE TABLE hive_locks (
                        hl_lock_ext_id bigint, hl_lock_int_id bigint, hl_txnid bigint, hl_blockedby_ext_id bigint, hl_blockedby_int_id bigint,
                        hl_db varchar(200), hl_table varchar(200), hl_partition varchar(200), hl_lock_state char(1), hl_lock_type char(1),
                        hl_acquired_at bigint, hl_last_heartbeat bigint, hl_heartbeat_count integer,
                        hl_user varchar(200), hl_host varchar(200), hl_agent_info varchar(200))""");
        }
        try {
            DriverManager.getConnection(arguments[0] + ";shutdown=true");
        }
        catch (SQLException expected) {
            // This is how Derby reports a clean shutdown
        }
    }
}
