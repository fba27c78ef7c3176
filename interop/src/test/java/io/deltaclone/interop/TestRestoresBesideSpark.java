package io.deltaclone.interop;

import io.deltaclone.testing.Client;
import io.deltaclone.testing.Lake;
import org.junit.jupiter.api.Test;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_PUBLISH_CONFLICT;
import static io.deltaclone.interop.Rows.row;
import static io.deltaclone.testing.Statements.REPLACE;
import static io.deltaclone.testing.Statements.deep;
import static io.deltaclone.testing.Statements.merge;
import static io.deltaclone.testing.Statements.publish;
import static io.deltaclone.testing.Statements.refresh;
import static io.deltaclone.testing.Statements.shallow;
import static org.assertj.core.api.Assertions.assertThat;

final class TestRestoresBesideSpark
{
    private final Client client = new Client(Lake.CATALOG);
    private final String schema = Lake.shared().newSchema().getSchema().orElseThrow();
    private final String source = schema + ".src";
    private final String clone = schema + ".c";

    @Test
    void sparksRestoreUndoesAPublish()
    {
        client.create(source, 1);
        client.run(shallow(source, clone), "INSERT INTO %s VALUES 2".formatted(clone), publish(clone));
        Spark.shared().sql("RESTORE TABLE %s TO VERSION AS OF 0".formatted(Spark.table(client.location(source))));

        client.assertFails(merge(clone), DELTA_CLONE_PUBLISH_CONFLICT, "version 2");
        client.assertFails(refresh(clone), DELTA_CLONE_HAS_CHANGES, clone);
        assertThat(client.ids(clone)).containsExactly(1, 2);
    }

    @Test
    void sparkGoesOnWithATableRestoredFromBeforeColumnMapping()
    {
        client.run(
                "CREATE TABLE %s WITH (partitioned_by = ARRAY['p']) AS SELECT 1 id, 'one' note, 'a' p".formatted(source),
                deep(source, clone),
                "ALTER TABLE %s SET PROPERTIES column_mapping_mode = 'name'".formatted(source),
                "ALTER TABLE %s DROP COLUMN note".formatted(source),
                "ALTER TABLE %s ADD COLUMN later integer".formatted(source),
                deep(clone, source, REPLACE));
        String table = Spark.table(client.location(source));
        Spark.shared().sql("ALTER TABLE %s ADD COLUMN added int".formatted(table));
        Spark.shared().sql("INSERT INTO %s VALUES (2, 'two', 'b', 5)".formatted(table));

        assertThat(Spark.shared().assertAgrees("SELECT * FROM " + table, Lake.shared().runner(), "TABLE " + source))
                .containsExactlyInAnyOrder(row(1, "one", "a", null), row(2, "two", "b", 5));
    }
}
