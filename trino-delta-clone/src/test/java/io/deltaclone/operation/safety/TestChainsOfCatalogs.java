package io.deltaclone.operation.safety;

import io.deltaclone.testing.Client;
import io.deltaclone.testing.Folders;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

import static io.deltaclone.testing.Folders.dataFiles;
import static io.deltaclone.testing.Folders.files;
import static io.deltaclone.testing.Statements.MAINTAIN;
import static io.deltaclone.testing.Statements.forget;
import static io.deltaclone.testing.Statements.shallow;
import static io.deltaclone.testing.Statements.vacuum;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

/**
 * Each catalog has its own registry, and accepts clones from the one before it alone.
 */
final class TestChainsOfCatalogs
        extends SafetyTest
{
    private Client stage;
    private Client qa;

    @BeforeEach
    void cloneOverTwoHops()
    {
        stage = stage();
        qa = catalog("qa", Map.of("delta.clone.accept-from", "stage"));
        home.create("src", 1);
        home.run(shallow("src", "stage.main.t"));
        stage.run("INSERT INTO t VALUES 2", shallow("t", "qa.main.t"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theLastCloneOutlivesTheOthers(boolean maintained)
    {
        assertThat(qa.status("t")).isEqualTo("healthy");
        stage.run("DROP TABLE t");
        if (maintained) {
            List.of(stage, home, qa).forEach(catalog -> catalog.run(MAINTAIN));
        }
        alias().emptyAndVacuum("src");
        alias().run("DROP TABLE src", MAINTAIN);

        assertThat(qa.ids("t")).containsExactly(1, 2);
    }

    @Test
    void aThirdHopIsProtectedUntilItGoes()
            throws IOException
    {
        Path source = home.folder("src");
        Client last = catalog("acceptance", Map.of("delta.clone.accept-from", "qa"));
        qa.run(shallow("t", "acceptance.main.t"), "DROP TABLE t", MAINTAIN);
        stage.run("DROP TABLE t", MAINTAIN);
        alias().run("DROP TABLE src", MAINTAIN);
        assertThat(last.ids("t")).containsExactly(1, 2);

        last.run("DROP TABLE t");
        home.run(MAINTAIN);
        assertThat(files(source)).isEmpty();
    }

    @Test
    void aCloneThatStaysInTheLastCatalogIsProtected()
    {
        qa.run(shallow("t", "linked", "link => 'symbolic'"), "DROP TABLE t", MAINTAIN);
        stage.run("ALTER TABLE t EXECUTE detach", MAINTAIN);
        alias().emptyAndVacuum("src");

        assertThat(qa.ids("linked")).containsExactly(1, 2);
    }

    @Test
    void theSourceListsClonesInEveryCatalog()
    {
        stage.run("DROP TABLE t");
        assertThat(alias().rows("SELECT catalog_name, table_name FROM \"src$clones\"")).containsExactly(row("qa", "t"));
    }

    @Test
    void aRegistryThatIsOutOfReachIsDoubtUntilItIsForgotten()
            throws IOException
    {
        Path source = home.folder("src");
        stage.run("DROP TABLE t");
        Path away = Files.move(registry("qa"), newFolder());
        home.run("TRUNCATE TABLE src", MAINTAIN);
        assertThatThrownBy(() -> alias().run(vacuum("src"))).hasMessageContainingAll(registry("qa").toString(), "forget_clone");

        Files.move(away, registry("qa"));
        assertThat(qa.ids("t")).containsExactly(1, 2);
        assertThatThrownBy(() -> home.as(ADMINISTRATOR).run(forget(registry("qa")))).hasMessageContaining(registry("qa").toString());

        Folders.delete(registry("qa"));
        home.as(ADMINISTRATOR).run(forget(registry("qa")));
        // The catalog in between may have to be told too, and then the error must say so
        Throwable refusal = catchThrowable(() -> alias().run(vacuum("src")));
        if (refusal != null) {
            assertThat(refusal).hasMessageContaining(registry("stage").toString());
            stage.as(ADMINISTRATOR).run(forget(registry("qa")));
            alias().run(vacuum("src"));
        }
        assertThat(dataFiles(source)).isEmpty();
    }
}
