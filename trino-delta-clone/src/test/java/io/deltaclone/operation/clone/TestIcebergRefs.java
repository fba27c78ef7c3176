package io.deltaclone.operation.clone;

import io.deltaclone.testing.Sampled;
import org.apache.iceberg.ManageSnapshots;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_REF_NOT_FOUND;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_VERSION_NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;

@Sampled(oneIn = 2)
final class TestIcebergRefs
        extends IcebergCloneTest
{
    @ParameterizedTest
    @ValueSource(strings = {"delta", "iceberg"})
    void aCloneFollowsABranchUntilThatIsDropped(String format)
    {
        List<Long> snapshots = createBranch();
        String as = "format => '%s'".formatted(format);
        String dev = format.equals("delta") ? "dev" : ice("dev");
        run(shallow("src@AUDIT", "dev", as));
        assertThat(ids(dev)).containsExactly(1, 2);
        // Main has never had the second file, and the branch holds it
        assertThat(state()).isEqualTo(row("unprotected", 0L, 0L));

        refs(refs -> refs.replaceBranch("Audit", snapshots.get(2)));
        inIceberg("INSERT INTO src VALUES 9", "ALTER TABLE src ADD COLUMN note varchar");
        assertThat(state()).isEqualTo(row("unprotected", 0L, 1L));
        run(refresh("dev"));
        assertThat(rows("TABLE " + dev)).containsExactlyInAnyOrder(row(1, null), row(2, null), row(3, null));

        refs(refs -> refs.removeBranch("Audit"));
        assertThat(state()).isEqualTo(row("at_risk", 2L, null));
        assertFails(refresh("dev"), DELTA_CLONE_REF_NOT_FOUND, "'Audit'");
        assertFails(shallow("src", "dev", as, "mode => 'refresh'"), DELTA_CLONE_SOURCE_CHANGED, "'Audit'", "ref => 'main'");
        run(shallow("src@main", "dev", as, "mode => 'refresh'"), refresh("dev"));
        assertThat(ids(dev)).containsExactly(1, 9);
    }

    @Test
    void aPinOutlastsTheBranch()
    {
        List<Long> snapshots = createBranch();
        run(shallow("src@audit", "dev", PINNED), shallow("dev", "child"));
        assertThat(properties("dev")).containsEntry("clone.sourceRef", "Audit").containsEntry("clone.formatVersion", "5");
        refs(refs -> refs.replaceBranch("Audit", snapshots.get(2)));
        run(refresh("dev"));
        assertThat(taggedSnapshots("src")).containsExactly(snapshots.get(2));

        refs(refs -> refs.removeBranch("Audit"));
        expireSnapshots("src");
        assertThat(state()).isEqualTo(row("healthy", 0L, null));
        assertThat(ids("dev")).containsExactly(1, 2, 3);
        assertThat(ids("child")).containsExactly(1, 2);
    }

    @Test
    void aTagHasItsSnapshotsSchemaAndARefreshGoesWhereItPoints()
    {
        List<Long> snapshots = createBranch();
        refs(refs -> refs.createTag("v1.0", snapshots.get(1)));
        inIceberg("ALTER TABLE src ADD COLUMN note varchar", "INSERT INTO src VALUES (9, 'main')");
        run(deep("src@v1.0", "dev"), refresh("dev"));
        run("CALL system.shallow_clone(source => '%s', target => '%s.located', ref => 'v1.0')".formatted(metadataFile("src"), schema));
        run(refresh("located"));
        assertThat(rows("TABLE dev")).containsExactlyInAnyOrder(row(1), row(2)).hasSameElementsAs(rows("TABLE located"));
        assertThat(version("dev")).isZero();

        refs(refs -> refs.replaceTag("v1.0", snapshots.get(0)));
        run(refresh("dev"));
        assertThat(ids("dev")).containsExactly(1);
    }

    @Test
    void versionAndTimestampCountInTheRefsHistory()
    {
        List<Long> snapshots = createBranch();
        run(shallow("\"src@audit\"", "dev", "version => " + snapshots.get(0)));
        run(shallow("src@\"audit\"", "late", "timestamp => '2999-01-01'"));
        assertThat(List.of(ids("dev"), ids("late"))).containsExactly(List.of(1), List.of(1, 2));
        run(refresh("dev"));
        assertThat(ids("dev")).containsExactly(1, 2);
        assertFails(shallow("src@audit", "x", "version => " + snapshots.get(2)), DELTA_CLONE_VERSION_NOT_FOUND, "'Audit'");
        assertFails(shallow("src@audit", "x", "timestamp => '2001-01-01'"), DELTA_CLONE_VERSION_NOT_FOUND, "'Audit'");
    }

    @Test
    void badArguments()
    {
        createBranch();
        assertFails(shallow("src@nope", "x"), DELTA_CLONE_REF_NOT_FOUND, "[main, Audit]");
        assertFails(shallow("src", "x", "ref => ' '"), DELTA_CLONE_INVALID_ARGUMENT, "ref");
        assertFails(shallow("src@audit", "x", "ref => 'Audit'"), DELTA_CLONE_INVALID_ARGUMENT, "both");

        run("CREATE TABLE \"src@audit\" AS SELECT 7 id", shallow("src@audit", "dev"));
        assertThat(ids("dev")).containsExactly(7);
        assertFails(shallow("dev", "x", "ref => 'b'"), DELTA_CLONE_INVALID_ARGUMENT, "needs an Iceberg source");
    }

    /**
     * Three snapshots that each add an id. Main is at the first, and the branch at the second.
     */
    private List<Long> createBranch()
    {
        List<Long> snapshots = new ArrayList<>();
        for (String sql : List.of("CREATE TABLE src AS SELECT 1 id", "INSERT INTO src VALUES 2", "INSERT INTO src VALUES 3")) {
            inIceberg(sql);
            snapshots.add(snapshotId("src"));
        }
        refs(refs -> refs.createBranch("Audit", snapshots.get(1)));
        refs(refs -> refs.rollbackTo(snapshots.get(0)));
        return snapshots;
    }

    private void refs(UnaryOperator<ManageSnapshots> change)
    {
        edit("src", table -> change.apply(table.manageSnapshots()).commit());
    }

    private List<Object> state()
    {
        return rows("SELECT status, files_at_risk, versions_behind FROM system.clones WHERE schema_name = '%s' AND table_name = 'dev'"
                .formatted(schema)).getFirst();
    }
}
