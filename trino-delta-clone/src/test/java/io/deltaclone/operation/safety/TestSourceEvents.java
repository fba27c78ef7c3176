package io.deltaclone.operation.safety;

import io.deltaclone.testing.Folders;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

import static io.deltaclone.testing.Statements.AS_ICEBERG;
import static io.deltaclone.testing.Statements.PINNED;
import static io.deltaclone.testing.Statements.REPLACE;
import static io.deltaclone.testing.Statements.deep;
import static io.deltaclone.testing.Statements.shallow;
import static io.deltaclone.testing.Statements.vacuum;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * What becomes of each kind of clone when something happens to its source that this connector has no say in.
 */
final class TestSourceEvents
        extends SafetyTest
{
    @Test
    void writesToADeltaSourceNeverReachItsClones()
    {
        home.create("src", 1, 2);
        home.run(shallow("src", "c"), "INSERT INTO src VALUES 3", "UPDATE src SET id = 4 WHERE id = 1", "ALTER TABLE src EXECUTE optimize");
        home.run(shallow("src", "src", REPLACE, "version => 1"), "CREATE OR REPLACE TABLE src AS SELECT 'x' other", vacuum("src"));

        assertThat(home.ids("c")).containsExactly(1, 2);
    }

    @Test
    void aDeltaSourcesFolderIsDeleted()
            throws IOException
    {
        Path source = cloneInEveryWay();
        Folders.delete(source);
        assertThatOnlyCopiesSurvive();
    }

    @Test
    void aDeltaSourcesFolderIsMovedAndMovedBack()
            throws IOException
    {
        Path source = cloneInEveryWay();
        Path away = Files.move(source, newFolder());
        assertThatOnlyCopiesSurvive();

        Files.move(away, source);
        assertThat(List.of(home.ids("thin"), home.ids("soft"))).containsOnly(row(1));
    }

    @Test
    void anIcebergSourceIsChangedAndRenamed()
    {
        iceberg().create("src", 1, 2);
        home.run(shallow("src", "as_delta"), shallow("src", "as_iceberg", AS_ICEBERG));
        iceberg().run("UPDATE src SET id = 3 WHERE id = 1", "ALTER TABLE src EXECUTE optimize");
        iceberg().run("CREATE OR REPLACE TABLE src AS SELECT 9 id");
        iceberg().run("ALTER TABLE src EXECUTE remove_orphan_files(retention_threshold => '0s')", "ALTER TABLE src RENAME TO moved");

        assertThat(List.of(home.ids("as_delta"), iceberg().ids("as_iceberg"))).containsOnly(row(1, 2));
    }

    @Test
    void anIcebergSourceIsDropped()
    {
        iceberg().create("src", 1);
        home.run(shallow("src", "pinned", PINNED), shallow("src", "pinned_iceberg", AS_ICEBERG, PINNED));
        home.run(deep("src", "fat"), deep("src", "fat_iceberg", AS_ICEBERG));
        iceberg().run("DROP TABLE src");

        assertThat(List.of(home.status("pinned"), home.status("pinned_iceberg"))).containsOnly("broken");
        assertThat(List.of(home.ids("fat"), iceberg().ids("fat_iceberg"))).containsOnly(row(1));
    }

    private Path cloneInEveryWay()
    {
        home.create("src", 1);
        home.run(shallow("src", "thin"), shallow("src", "soft", "link => 'symbolic'"), shallow("src", "hard", "link => 'hard'"));
        home.run(deep("src", "fat"), shallow("src", "detached"), "ALTER TABLE detached EXECUTE detach");
        return home.folder("src");
    }

    private void assertThatOnlyCopiesSurvive()
    {
        assertThat(List.of(home.status("thin"), home.status("soft"))).containsOnly("broken");
        assertThat(List.of(home.ids("hard"), home.ids("fat"), home.ids("detached"))).containsOnly(row(1));
    }
}
