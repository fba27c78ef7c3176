package io.deltaclone.interop;

import com.google.common.hash.HashCode;
import io.deltaclone.testing.Crash;
import io.deltaclone.testing.Sampled;
import io.deltaclone.testing.StorageSpy.Event;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

import static io.deltaclone.testing.Crash.afterCommit;
import static io.deltaclone.testing.Crash.before;
import static io.deltaclone.testing.Crash.beforeCommit;
import static io.deltaclone.testing.Folders.dataFiles;
import static io.deltaclone.testing.Folders.files;
import static io.deltaclone.testing.Statements.AS_ICEBERG;
import static io.deltaclone.testing.Statements.DEEP;
import static io.deltaclone.testing.Statements.EXPIRED;
import static io.deltaclone.testing.Statements.MAINTAIN;
import static io.deltaclone.testing.Statements.PINNED;
import static io.deltaclone.testing.Statements.at;
import static io.deltaclone.testing.Statements.cloneSchema;
import static io.deltaclone.testing.Statements.deep;
import static io.deltaclone.testing.Statements.expireSnapshots;
import static io.deltaclone.testing.Statements.publish;
import static io.deltaclone.testing.Statements.refresh;
import static io.deltaclone.testing.Statements.shallow;
import static io.deltaclone.testing.Statements.vacuum;
import static io.deltaclone.write.ForeignCommits.contents;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Release 0.1.0 has stopped, and today's plugin takes over what it left.
 */
final class TestUpgrade
        extends UpgradeTest
{
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Sampled(oneIn = 2)
    void itsClonesAreProtected(boolean converted)
            throws IOException
    {
        // A source for each, so that none is kept for another's sake
        List<String> clones = List.of("thin", "linked", "outside", "renamed", "last");
        clones.forEach(clone -> old.create(clone + "_source", 1));
        old.run(shallow("thin_source", "thin"), shallow("linked_source", "linked", "link => 'symbolic'"));
        old.run(shallow("outside_source", "outside", at(newFolder())), shallow("renamed_source", "c"), "ALTER TABLE c RENAME TO renamed");
        old.run(shallow("last_source", "middle"), shallow("middle", "last"), "DROP TABLE middle");
        upgrade(converted);

        for (String clone : clones) {
            Path source = old.folder(clone + "_source");
            assertThat(current.status(clone)).as(clone).isEqualTo("healthy");
            assertThat(current.column("SELECT table_name FROM \"%s_source$clones\"".formatted(clone))).containsExactly(clone);
            current.run("INSERT INTO %s_source VALUES 2".formatted(clone));
            current.emptyAndVacuum(clone + "_source");
            assertThat(dataFiles(source)).as(clone).hasSize(1);
            current.run("DROP TABLE %s_source".formatted(clone), MAINTAIN);
            assertThat(current.ids(clone)).as(clone).containsExactly(1);

            current.run("DROP TABLE " + clone, MAINTAIN);
            assertThat(source).as(clone).doesNotExist();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Sampled(oneIn = 2)
    void itsDetachedClonesHoldNothing(boolean converted)
            throws IOException
    {
        old.create("src", 1);
        old.run(shallow("src", "detached"), "ALTER TABLE detached EXECUTE detach", deep("src", "copy"));
        Path source = old.folder("src");
        upgrade(converted);

        assertThat(current.column("SELECT status FROM system.clones")).containsExactly("independent", "independent");
        assertThat(current.column("SELECT table_name FROM \"src$clones\"")).containsExactlyInAnyOrder("detached", "copy");
        current.run("INSERT INTO src VALUES 2", refresh("detached"), "DROP TABLE src");
        assertThat(source).doesNotExist();
        assertThat(current.ids("detached")).containsExactly(1, 2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Sampled(oneIn = 2)
    void itsClonesInOtherCatalogsAreProtected(boolean converted)
            throws IOException
    {
        Catalog dev = dev();
        Catalog peer = peer();
        old.create("a", 1);
        old.create("b", 2);
        old.run(shallow("a", "rolling_dev.main.c"));
        peer.old().run(shallow(old.location("b"), "c"));
        upgrade(converted);
        if (converted) {
            dev.current().run(MAINTAIN);
        }
        Map<Path, HashCode> peersEntries = contents(registry("rolling_peer"));

        alias().current().emptyAndVacuum("a");
        alias().current().run("DROP TABLE a");
        current.emptyAndVacuum("b");
        current.run("DROP TABLE b", MAINTAIN);
        assertThat(dev.current().ids("c")).containsExactly(1);
        assertThat(peer.old().ids("c")).containsExactly(2);

        // The peer goes on with the old release
        assertThat(contents(registry("rolling_peer"))).isEqualTo(peersEntries);
        peer.old().run(vacuum("c"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Sampled(oneIn = 2)
    void itsPinsHoldUntilTheirClonesGo(boolean converted)
            throws IOException
    {
        iceberg().create("src", 1);
        old.run(shallow("src", "as_delta", PINNED), shallow("src", "as_iceberg", AS_ICEBERG, PINNED), shallow("src", "loose"));
        upgrade(converted);
        assertThat(current.rows("SELECT table_name, status FROM system.clones")).containsExactlyInAnyOrder(
                List.of("as_delta", "healthy"),
                List.of("as_iceberg", "healthy"),
                List.of("loose", "unprotected"));

        current.run("DROP TABLE as_delta");
        assertThat(pins()).hasSize(1);
        iceberg().run("DELETE FROM src", "INSERT INTO src VALUES 2", expireSnapshots("src"));
        assertThat(iceberg().ids("as_iceberg")).containsExactly(1);

        current.run(refresh("as_iceberg"));
        assertThat(iceberg().ids("as_iceberg")).containsExactly(2);
        iceberg().run("DROP TABLE as_iceberg");
        current.run("DROP TABLE loose", MAINTAIN);
        assertThat(pins()).isEmpty();
    }

    @Test
    void itsIcebergClonesAreProtectedAndGetTheirGuards()
            throws IOException
    {
        iceberg().create("src", 1);
        old.run(deep("src", "lender", AS_ICEBERG, EXPIRED), shallow("lender", "child", AS_ICEBERG));
        old.run(shallow("src", "c", AS_ICEBERG), shallow("src", "replaced", AS_ICEBERG));
        iceberg().run("CREATE OR REPLACE TABLE replaced AS SELECT 7 id");
        upgrade(true);
        assertThat(iceberg().ids("child")).containsExactly(1);

        for (String clone : List.of("c", "replaced")) {
            iceberg().run("CREATE OR REPLACE TABLE %s AS SELECT 8 id".formatted(clone), expireSnapshots(clone), "DROP TABLE " + clone);
            assertThat(iceberg().ids("src")).as(clone).containsExactly(1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"copying", "committed"})
    void itsDeepCloneIsFinished(String stage)
            throws IOException
    {
        old.create("src", 1);
        old.run("INSERT INTO src VALUES 2");
        crashOld(deep("src", "c"), stage.equals("copying") ? beforeCommit("/c-") : afterCommit("/c-"));
        List<Path> copies = dataFiles(old.folder("src").getParent()).stream().filter(file -> file.toString().contains("/c-")).toList();

        current.run(deep("src", "c"));
        assertThat(dataFiles(current.folder("c"))).hasSize(2).isEqualTo(copies);
        // That release recorded no checksums, so the copies that it has not committed are made again
        assertThat(current.value("SELECT max_by(files_copied, query_id) FROM system.clone_operations"))
                .isEqualTo(stage.equals("copying") ? 2L : 0L);
        current.run("DROP TABLE src", MAINTAIN);
        assertThat(current.ids("c")).containsExactly(1, 2);
        assertThat(current.column("SELECT status FROM system.clones")).containsExactly("independent");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itsAbandonedCloneIsRemoved(boolean committed)
            throws IOException
    {
        old.create("src", 1);
        Path source = old.folder("src");
        crashOld(shallow("src", "c"), committed ? afterCommit("/c-") : beforeCommit("/c-"));
        assertThat(current.status("c")).isEqualTo("abandoned");

        current.run(MAINTAIN, "DROP TABLE src");
        assertThat(files(source.getParent())).isEmpty();
    }

    @Test
    void itsSchemaCloneIsFinishedAtItsInstant()
    {
        old.create("a", 1);
        old.create("b", 2);
        FIRST_RELEASE.listen(event -> {
            if (beforeCommit("/dev/b-").test(event)) {
                throw new IOException("the disk is full");
            }
        });
        assertThatThrownBy(() -> old.run(cloneSchema("main", "dev", DEEP))).hasMessageContaining("the disk is full");

        current.run("INSERT INTO b VALUES 3", cloneSchema("main", "dev", DEEP));
        assertThat(List.of(current.ids("dev.a"), current.ids("dev.b"))).containsExactly(List.of(1), List.of(2));
    }

    @Test
    void itsClonedSchemaIsPublishedToANamedSourceAndLosesOnlyItsClones()
    {
        old.create("a", 1);
        old.create("b", 2);
        old.run(cloneSchema("main", "dev", EXPIRED), "INSERT INTO dev.a VALUES 3", "CREATE OR REPLACE TABLE dev.b AS SELECT 4 id");

        assertThatThrownBy(() -> current.run("CALL system.publish_schema('dev')")).hasMessageContaining("pass source");
        assertThat(current.rows("SELECT table_name, action FROM TABLE(system.diff_schema('dev', 'main'))"))
                .containsExactlyInAnyOrder(List.of("a", "publish"), List.of("b", "conflict"));
        current.run("ALTER TABLE dev.b RENAME TO dev.built", "CALL system.publish_schema('dev', 'main')", MAINTAIN);

        assertThat(current.ids("a")).containsExactly(1, 3);
        assertThat(current.tables("dev")).containsExactly("built");
    }

    @Test
    void itsDropIsFinished()
            throws IOException
    {
        old.create("src", 1);
        old.run(shallow("src", "c"), "INSERT INTO src VALUES 2");
        Path source = old.folder("src");
        crashOld("DROP TABLE src", before("delete.*", source));
        assertThat(source.resolve("_delta_log")).exists();

        current.run(MAINTAIN);
        assertThat(files(source)).hasSize(1);
        assertThat(current.ids("c")).containsExactly(1);
        current.run("DROP TABLE c", MAINTAIN);
        assertThat(source).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itsPublishIsFinishedOnce(boolean committed)
    {
        old.create("src", 1);
        old.run(shallow("src", "c"), "INSERT INTO c VALUES 2");
        Path source = old.folder("src");
        crashOld(publish("c"), committed ? afterCommit(source) : beforeCommit(source));

        current.run(publish("c"));
        assertThat(current.ids("src")).containsExactly(1, 2);
        current.run("INSERT INTO c VALUES 3", publish("c"), "DROP TABLE c");
        assertThat(current.ids("src")).containsExactly(1, 2, 3);
    }

    private void upgrade(boolean convert)
            throws IOException
    {
        lapseLeases();
        if (convert) {
            current.run(MAINTAIN);
            assertThat(files(registry("rolling"))).as("entries of the first format")
                    .noneMatch(file -> file.toString().matches(".*/(clones|iceberg|peers)/[0-9a-f-]+\\.json"));
        }
    }

    private List<Object> pins()
    {
        return iceberg().column("SELECT name FROM \"src$refs\" WHERE type = 'TAG'");
    }

    private void crashOld(String statement, Predicate<Event> moment)
    {
        FIRST_RELEASE.listen(new Crash(moment));
        assertThatThrownBy(() -> old.run(statement)).hasStackTraceContaining("the server has died");
        stopListening();
        lapseLeases();
    }
}
