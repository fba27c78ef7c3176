package io.deltaclone.interop;

import org.junit.jupiter.api.Test;

import java.sql.SQLException;
import java.util.List;

import static io.deltaclone.interop.RealServer.GLUE_CATALOG;
import static io.deltaclone.interop.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * The other tests have all of Trino on their class path. Here the plugin has only what its zip holds.
 */
final class TestPackagedPlugin
{
    @Test
    void testLifeOfACloneOnGlueAndDynamoDb()
            throws SQLException
    {
        String bucket = "s3://" + Minio.shared().createBucket();
        sql("CREATE SCHEMA packaged WITH (location = '%s/packaged')".formatted(bucket));
        sql("CREATE TABLE packaged.source WITH (deletion_vectors_enabled = true) AS SELECT * FROM (VALUES 1, 2, 3) t(id)");
        sql("CALL system.shallow_clone('packaged.source', 'packaged.clone', '%s/clone')".formatted(bucket));
        sql("DELETE FROM packaged.clone WHERE id = 2");
        sql("CALL system.deep_clone('packaged.clone', 'packaged.copy', '%s/copy')".formatted(bucket));
        sql("CREATE VIEW packaged.total AS SELECT sum(id) total FROM packaged.copy");
        sql("DROP TABLE packaged.source");

        assertThat(sql("SELECT * FROM packaged.total")).containsExactly(row(4));
        assertThat(sql("SELECT * FROM packaged.clone")).containsExactlyInAnyOrder(row(1), row(3));
        assertThat(DeltaRs.shared().read(bucket + "/copy")).containsExactlyInAnyOrder(row(1), row(3));
        sql("DROP SCHEMA packaged CASCADE");
    }

    private static List<List<Object>> sql(String sql)
            throws SQLException
    {
        return RealServer.shared().sql(GLUE_CATALOG, sql);
    }
}
