package io.deltaclone.operation.safety;

import io.deltaclone.testing.Client;
import io.deltaclone.testing.Folders;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_REGISTRY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_CLONE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_RECOVERABLE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_PUBLISH_CONFLICT;
import static io.deltaclone.testing.Statements.MAINTAIN;
import static io.deltaclone.testing.Statements.at;
import static io.deltaclone.testing.Statements.deep;
import static io.deltaclone.testing.Statements.forget;
import static io.deltaclone.testing.Statements.register;
import static io.deltaclone.testing.Statements.shallow;
import static io.deltaclone.testing.Statements.undrop;
import static io.deltaclone.testing.Statements.vacuum;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A folder, a name or a registry that is no longer what the registry last knew it as.
 */
final class TestMistakenIdentity
        extends SafetyTest
{
    @BeforeEach
    void createSource()
    {
        home.create("src", 1);
    }

    @Test
    void aDiskThatHoldsTheMetastoreTooMayOnlyBeAway()
            throws IOException
    {
        Client stage = stage();
        home.run("CALL system.shallow_clone('main.src', 'stage.main.c')");
        Path away = Files.move(metastore("stage"), newFolder());
        Files.createDirectory(metastore("stage"));
        stage.run(MAINTAIN);
        Folders.delete(metastore("stage"));
        Files.move(away, metastore("stage"));

        home.run("DROP TABLE src");
        assertThat(stage.ids("c")).containsExactly(1);
    }

    @Test
    void aRecoverableCloneThatIsAwayKeepsItsClaims()
            throws IOException
    {
        home.run(shallow("src", "c"));
        Path clone = home.folder("c");
        home.with("drop_retention", "1d").run("DROP TABLE c");
        Path away = Files.move(clone, newFolder());
        home.run(MAINTAIN);
        Files.move(away, clone);

        home.run("DROP TABLE src", undrop("c"));
        assertThat(home.ids("c")).containsExactly(1);
    }

    @Test
    void aPeerRegistryThatHasHeldClaimsMayOnlyBeAway()
            throws IOException
    {
        Client wary = catalog("wary", Map.of("delta.clone.peer-registries", "file://" + registry("far")));
        wary.create("t", 2);
        far().run("CALL system.shallow_clone('%s', 'main.c')".formatted(wary.location("t")));
        wary.run(MAINTAIN, "TRUNCATE TABLE t");
        Path folder = wary.folder("t");
        Folders.delete(registry("far"));

        wary.assertFails(vacuum("t"), DELTA_CLONE_BAD_REGISTRY, registry("far").toString(), "forget_clone");
        assertThat(far().ids("c")).containsExactly(2);
        wary.as(ADMINISTRATOR).run(forget(registry("far")));
        wary.run(vacuum("t"));
        assertThat(Folders.dataFiles(folder)).isEmpty();
    }

    @Test
    void aDroppedFolderThatIsInUseAgainStays()
            throws IOException
    {
        home.create("other", 2);
        Path link = Files.createSymbolicLink(newFolder(), home.folder("src"));
        Path other = home.folder("other");
        home.with("drop_retention", "1ms").run("DROP TABLE src", "DROP TABLE other");
        home.run(register("linked", link));
        far().run(register("adopted", other), "INSERT INTO adopted VALUES 3");

        home.run(MAINTAIN);
        assertThat(home.ids("linked")).containsExactly(1);
        assertThat(far().ids("adopted")).containsExactly(2, 3);
    }

    @Test
    void aCommitThatADropOvertookIsNoTable()
            throws IOException
    {
        home.run(shallow("src", "c"));
        Path source = home.folder("src");
        home.run("DROP TABLE src");
        Files.writeString(Files.createDirectory(source.resolve("_delta_log")).resolve("%020d.json".formatted(4)), "{\"commitInfo\":{}}\n");

        assertThat(home.status("c")).isEqualTo("healthy");
        home.run(MAINTAIN, "DROP TABLE c", MAINTAIN);
        assertThat(source).doesNotExist();
    }

    @Test
    void registeringAnotherCatalogsTableGivesNoProtection()
    {
        far().run(register("borrowed", home.folder("src")), shallow("borrowed", "c"));
        assertThat(far().status("c")).isEqualTo("unprotected");
    }

    @Test
    void aCloneOfTheCatalogsOwnFolderAsksNoUnrelatedMetastore()
    {
        home.run(deep("src", "first"), "ALTER TABLE first RENAME TO renamed");
        iceberg().run("CREATE TABLE ice AS SELECT 1 AS id");
        List<String> sources = List.of(home.location("renamed"), "main.ice");
        far();
        List<Integer> before = sources.stream().map(this::metastoreCallsToClone).toList();

        catalog("latecomer", Map.of());
        assertThat(sources.stream().map(this::metastoreCallsToClone)).isEqualTo(before);
    }

    private int metastoreCallsToClone(String source)
    {
        AtomicInteger calls = new AtomicInteger();
        SPY.listen(event -> calls.addAndGet(event.isToMetastore() && event.done() ? 1 : 0));
        home.run("CALL system.shallow_clone('%s', 'main.c%s')".formatted(source, randomNameSuffix()));
        SPY.reset();
        return calls.get();
    }

    @Test
    void anUndropBringsBackOnlyTheTableThatWasDropped()
            throws IOException
    {
        Path folder = newFolder();
        home.run(deep("src", "t", at(folder)));
        home.with("drop_retention", "1d").run("DROP TABLE t");
        Folders.delete(folder);
        home.run(deep("src", "secret", at(folder)));

        home.assertFails(undrop("t"), DELTA_CLONE_NOT_RECOVERABLE, "no longer holds");
    }

    @Test
    void aDamagedEntryStopsNoOtherUndrop()
            throws IOException
    {
        home.with("drop_retention", "1d").run("DROP TABLE src");
        Files.writeString(registry("home").resolve("dropped/damaged.json"), "{");

        home.run(undrop("src"));
        assertThat(home.ids("src")).containsExactly(1);
    }

    @Test
    void aRefreshWithItsArgumentsSwappedIsRefused()
    {
        home.run(shallow("src", "dev"), "TRUNCATE TABLE dev");

        home.assertFails(deep("dev", "src", "mode => 'refresh'"), DELTA_CLONE_NOT_A_CLONE, "records no source");
        assertThat(home.ids("src")).containsExactly(1);
    }

    @Test
    void createOrReplaceMayUndoAPublish()
    {
        String publish = "CALL system.publish_clone('main.c')";
        home.run(shallow("src", "c"), "INSERT INTO c VALUES 2", publish, "CREATE OR REPLACE TABLE src AS SELECT 1 id");

        home.assertFails(publish, DELTA_CLONE_PUBLISH_CONFLICT, "restored or replaced");
        home.assertFails("CALL system.refresh_clone('main.c')", DELTA_CLONE_HAS_CHANGES, "restored or replaced");
    }
}
