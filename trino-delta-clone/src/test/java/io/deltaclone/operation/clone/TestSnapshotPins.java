package io.deltaclone.operation.clone;

import org.junit.jupiter.api.Test;

import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestSnapshotPins
        extends IcebergCloneTest
{
    @Test
    void snapshotExpiryBreaksClonesThatAreNotPinned()
    {
        createIceberg("src", "");
        run(shallow("src", "as_delta"), shallow("src", "as_iceberg", AS_ICEBERG), shallow("as_iceberg", "grandchild"));
        assertThat(states()).containsExactly(row("unprotected", 0L, true));

        removeAFile();
        assertThat(states()).containsExactly(row("at_risk", 1L, true));

        run("ALTER TABLE as_delta EXECUTE detach(scope => 'at_risk')");
        expireSnapshots("src");
        assertThat(states()).containsExactlyInAnyOrder(row("broken", 1L, false), row("unprotected", 0L, true));
        assertThat(ids("as_delta")).containsExactly(1, 2, 3, 4);
    }

    @Test
    void aTagKeepsTheSnapshotUntilTheCloneGoes()
    {
        createIceberg("src", "");
        long first = snapshotId("src");
        run(shallow("src", "as_delta", PINNED), shallow("src", "as_iceberg", AS_ICEBERG, PINNED));
        removeAFile();
        expireSnapshots("src");
        run(maintain());

        assertThat(taggedSnapshots("src")).containsExactly(first, first);
        assertThat(states()).containsExactly(row("healthy", 0L, false));
        assertThat(ids("as_delta")).containsExactly(1, 2, 3, 4).isEqualTo(ids(ice("as_iceberg")));

        long second = snapshotId("src");
        run(refresh("as_delta"), refresh("as_iceberg"));
        assertThat(taggedSnapshots("src")).containsExactly(second, second);

        inIceberg("ALTER TABLE src RENAME TO moved", "ALTER TABLE as_iceberg RENAME TO renamed");
        run("DROP TABLE as_delta", maintain());
        assertThat(taggedSnapshots("moved")).containsExactly(second);
        assertThat(cloneState("renamed", "status")).isEqualTo("healthy");

        inIceberg("DROP TABLE renamed");
        run(maintain());
        assertThat(taggedSnapshots("moved")).isEmpty();
        assertThat(ids(ice("moved"))).containsExactly(1, 2, 5);
    }

    @Test
    void theTagGoesWhenTheCloneNoLongerBorrows()
    {
        createIceberg("src", "");
        run(shallow("src", "detached", PINNED), shallow("src", "replaced", PINNED), shallow("src", "emptied", AS_ICEBERG, PINNED));
        assertThat(taggedSnapshots("src")).hasSize(3);

        run("ALTER TABLE detached EXECUTE detach", shallow("src", "replaced", "mode => 'replace'"));
        assertThat(taggedSnapshots("src")).hasSize(1);

        inIceberg("DELETE FROM emptied");
        run(maintain());
        assertThat(taggedSnapshots("src")).isEmpty();
    }

    @Test
    void aLeftOverTagDoesNotPassForTheNextClonesPin()
    {
        createIceberg("src", "");
        run(shallow("src", "dev", PINNED), "CREATE OR REPLACE TABLE dev WITH (column_mapping_mode = 'id') AS SELECT 1 id");
        run(shallow("src", "dev", "mode => 'replace'"));

        assertThat(taggedSnapshots("src")).isEmpty();
        assertThat(cloneState("dev", "status")).isEqualTo("unprotected");
    }

    // A fault of the Iceberg connector, which the manual warns of. When this fails, the warning can go.
    @Test
    void anExpiryThatBreaksTheSourceItselfBreaksAPinnedCloneToo()
    {
        inIceberg(
                "CREATE TABLE src WITH (partitioning = ARRAY['p'], format_version = 3) AS SELECT id, id % 2 p FROM (VALUES 1, 2, 3, 4, 5, 6) t(id)",
                "DELETE FROM src WHERE id < 3",
                "DELETE FROM src WHERE id = 3",
                "INSERT INTO src VALUES (7, 1)");
        run(shallow("src", "pinned", AS_ICEBERG, PINNED), deep("src", "copied", AS_ICEBERG));
        expireSnapshots("src");

        assertThatThrownBy(() -> ids(ice("src"))).hasMessageContaining("Failed to read deletion vector file");
        assertThat(cloneState("pinned", "status")).isEqualTo("broken");
        assertThat(ids(ice("copied"))).containsExactly(4, 5, 6, 7);
    }

    // Expiry takes a file along with the snapshot that removed it, so that one must not be the last.
    private void removeAFile()
    {
        inIceberg("DELETE FROM src WHERE p = '5%'", "INSERT INTO src VALUES (5, 'c')");
    }

    private List<List<Object>> states()
    {
        return rows("SELECT DISTINCT status, files_at_risk, safe_until IS NOT NULL FROM system.clones WHERE schema_name = '%s'".formatted(schema));
    }
}
