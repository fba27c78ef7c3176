package io.deltaclone.operation.safety;

import io.deltaclone.testing.Client;
import io.deltaclone.testing.Folders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INCOMPLETE;
import static io.deltaclone.testing.Crash.before;
import static io.deltaclone.testing.Folders.dataFiles;
import static io.deltaclone.testing.Statements.AS_ICEBERG;
import static io.deltaclone.testing.Statements.MAINTAIN;
import static io.deltaclone.testing.Statements.PINNED;
import static io.deltaclone.testing.Statements.deep;
import static io.deltaclone.testing.Statements.refresh;
import static io.deltaclone.testing.Statements.shallow;
import static io.deltaclone.testing.Statements.vacuum;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A clone is called healthy only while something protects it, and otherwise says why not.
 */
final class TestCloneStatus
        extends SafetyTest
{
    @Test
    void aCloneInOrderHasNoReason()
    {
        home.create("src", 1);
        home.run(shallow("src", "thin"), deep("src", "fat"), shallow(home.location("src"), "by_location"));

        assertThat(home.column("DESCRIBE system.clones")).endsWith("status", "reason", "refreshed_at", "lag", "catalog_name");
        assertThat(home.rows("SELECT table_name, status, reason FROM system.clones")).containsExactlyInAnyOrder(
                row("thin", "healthy", null),
                row("fat", "independent", null),
                row("by_location", "healthy", null));
        home.run("DROP TABLE thin", "DROP TABLE src");
        assertThat(home.ids("by_location")).containsExactly(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"crc", "checkpoint.parquet"})
    void aCloneThatCannotBeReadIsNotHealthy(String suffix)
            throws IOException
    {
        home.create("src", 1);
        home.run(shallow("src", "c"));
        Path file = home.folder("c").resolve("_delta_log/%020d.%s".formatted(0, suffix));
        Files.writeString(file, suffix.equals("crc") ? Files.readString(file).replace("\"numFiles\":1", "\"numFiles\":2") : "damaged");

        home.assertFails("TABLE c", DELTA_CLONE_BAD_LOG, file.toString());
        assertThat(home.status("c")).isEqualTo("unknown");
        home.assertFails(MAINTAIN, DELTA_CLONE_INCOMPLETE, file.toString());
    }

    @Test
    void anUnchangedCloneWasRefreshedAtItsCommit()
    {
        home.create("src", 1);
        home.run(shallow("src", "c"));
        Object made = home.state("c", "to_unixtime(refreshed_at)");
        assertThat(made).isEqualTo(home.value("SELECT to_unixtime(timestamp) FROM \"c$history\""));

        home.run("INSERT INTO c VALUES 2");
        assertThat(home.state("c", "to_unixtime(refreshed_at)")).isEqualTo(made);
    }

    @Test
    void anotherCatalogsTableGivenByLocationIsUnprotected()
    {
        Client far = far();
        far.create("src", 1);
        String source = far.location("src");
        home.run(shallow(source, "c"), shallow("c", "child"), shallow(source, "linked", "link => 'symbolic'"));
        home.run(shallow(source, "detached"), "ALTER TABLE detached EXECUTE detach", refresh("c"), MAINTAIN);
        for (String clone : List.of("c", "child", "linked")) {
            assertUnprotected(clone, far.folder("src").toString());
        }

        far.run("DELETE FROM src");
        assertThat(home.status("c")).isEqualTo("at_risk");
        far.run(vacuum("src"));
        assertThat(home.status("c")).isEqualTo("broken");
        assertThat(home.state("c", "reason")).isNotNull();
        assertThat(home.ids("detached")).containsExactly(1);
    }

    @Test
    void onlyItsOwnPinProtectsACloneOfAnIcebergTable()
    {
        iceberg().create("src", 1);
        home.run(shallow("src", "pinned", PINNED), shallow("src", "pinned_iceberg", AS_ICEBERG, PINNED));
        home.run(shallow("src", "loose"), shallow("src", "loose_iceberg", AS_ICEBERG), shallow("pinned", "child"));
        assertThat(List.of(home.status("pinned"), home.status("pinned_iceberg"))).containsOnly("healthy");
        assertUnprotected("loose", "pin_snapshot");
        assertUnprotected("loose_iceberg", "pin_snapshot");

        home.run("DROP TABLE pinned", MAINTAIN);
        assertUnprotected("child", "Iceberg");
    }

    @Test
    void aCloneOfParquetFilesIsUnprotected()
            throws IOException
    {
        home.create("src", 1);
        Path folder = Files.createDirectories(newFolder());
        Files.copy(getOnlyElement(dataFiles(home.folder("src"))), folder.resolve("rows.parquet"));
        home.run(shallow(folder.toString(), "c"), shallow("c", "child"), deep(folder.toString(), "copy"));
        assertUnprotected("c", "Parquet");
        assertUnprotected("child", "Parquet");

        Folders.delete(folder);
        assertThat(home.status("c")).isEqualTo("broken");
        assertThat(home.ids("copy")).containsExactly(1);
    }

    @Test
    void upkeepPostsALostClaimAgain()
            throws IOException
    {
        home.create("src", 1);
        home.run(shallow("src", "c"));
        Files.delete(getOnlyElement(claims()));
        assertUnprotected("c", "maintain_clones");

        home.run(MAINTAIN);
        assertThat(home.status("c")).isEqualTo("healthy");
        home.emptyAndVacuum("src");
        assertThat(home.ids("c")).containsExactly(1);
    }

    @Test
    void aCloneWhoseSourcesRegistryCannotBeToldIsUnprotected()
    {
        Client stage = stage();
        home.create("src", 1);
        SPY.listen(event -> {
            if (before("stage|publish.*", registry("home")).test(event)) {
                throw new IOException("permission denied");
            }
        });
        home.run(shallow("src", "stage.main.c"));
        SPY.reset();

        assertThat(stage.status("c")).isEqualTo("unprotected");
        assertThat(stage.state("c", "reason")).asString().contains(home.location("src"), "peer-registries");
    }

    private void assertUnprotected(String clone, String reasonPart)
    {
        List<Object> state = getOnlyElement(home.rows("SELECT status, reason FROM system.clones WHERE table_name = '%s'".formatted(clone)));
        assertThat(state.getFirst()).as(clone).isEqualTo("unprotected");
        assertThat(state.getLast()).as(clone).asString().contains(reasonPart);
    }
}
