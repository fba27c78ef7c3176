package io.deltaclone.operation.safety;

import io.deltaclone.testing.Client;
import io.deltaclone.testing.Folders;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Leases;
import io.trino.testing.QueryFailedException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILES_IN_USE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INCOMPLETE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.testing.Folders.dataFiles;
import static io.deltaclone.testing.Statements.MAINTAIN;
import static io.deltaclone.testing.Statements.at;
import static io.deltaclone.testing.Statements.forget;
import static io.deltaclone.testing.Statements.register;
import static io.deltaclone.testing.Statements.shallow;
import static io.deltaclone.testing.Statements.unregister;
import static io.deltaclone.testing.Statements.vacuum;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * A clone whose folder is missing may only be unmounted, so it keeps its claims until somebody knows better.
 */
final class TestAbsentClones
        extends SafetyTest
{
    private Path source;

    @BeforeEach
    void createSource()
    {
        home.create("src", 1);
        source = home.folder("src");
    }

    @ParameterizedTest
    @ValueSource(strings = {"managed", "external", "unregistered", "renamed"})
    void aCloneThatComesBackIsWhole(String kind)
            throws IOException
    {
        boolean external = kind.equals("external") || kind.equals("unregistered");
        home.run(external ? shallow("src", "c", at(newFolder())) : shallow("src", "c"), "TRUNCATE TABLE src");
        Path clone = home.folder("c");
        if (kind.equals("unregistered")) {
            home.run(unregister("c"));
        }
        if (kind.equals("renamed")) {
            // By another engine, so that the registry knows only the old name
            Files.move(metastore("home").resolve("main/c"), metastore("home").resolve("main/renamed"));
        }
        Path away = Files.move(clone, newFolder());
        Leases.lapse(registry("home"));

        tryToMaintain();
        home.assertFails(vacuum("src"), DELTA_CLONE_FILES_IN_USE, clone.toString(), "forget_clone");
        home.run("DROP TABLE src");
        tryToMaintain();

        Files.move(away, clone);
        assertThat(home.ids(kind.equals("unregistered") ? registered(clone) : kind.equals("renamed") ? "renamed" : "c")).containsExactly(1);
    }

    @Test
    void anEmptyMountPointIsNoProofEither()
            throws IOException
    {
        Path clone = newFolder();
        home.run(shallow("src", "c", at(clone)), "TRUNCATE TABLE src");
        Files.move(clone, newFolder());
        Files.createDirectory(clone);
        Leases.lapse(registry("home"));
        tryToMaintain();

        home.assertFails(vacuum("src"), DELTA_CLONE_FILES_IN_USE, clone.toString());
        assertThat(home.status("c")).isEqualTo("unknown");
        assertThat(home.state("c", "reason")).asString().contains(clone.toString());
    }

    @Test
    void anAbsentCloneStopsNoOtherTable()
            throws IOException
    {
        home.create("other", 2);
        home.run(shallow("src", "c"));
        Folders.delete(home.folder("c"));

        home.emptyAndVacuum("other");
        assertThat(dataFiles(home.folder("other"))).isEmpty();
    }

    @Test
    void anAdministratorSaysThatItIsGone()
            throws IOException
    {
        Path clone = newFolder();
        home.run(shallow("src", "c", at(clone)), "INSERT INTO src VALUES 2", shallow("src", "other", "version => 0"));
        assertThatThrownBy(() -> home.as(ADMINISTRATOR).run(forget(clone))).hasMessageContainingAll(clone.toString(), "not gone");
        Folders.delete(clone);
        home.run("DROP TABLE src");
        assertThat(dataFiles(source)).hasSize(2);

        home.assertFails(forget(clone), PERMISSION_DENIED, "delta.clone.administrators");
        home.as(ADMINISTRATOR).run(forget("file:" + clone + "/"));
        home.run("DROP TABLE c", MAINTAIN);
        assertThat(dataFiles(source)).hasSize(1);
        assertThat(home.ids("other")).containsExactly(1);
    }

    @Test
    void aMistypedLocationIsNotTakenForSuccess()
            throws IOException
    {
        home.run(shallow("src", "c"));
        Path typo = newFolder();
        Client administrator = home.as(ADMINISTRATOR);

        assertThatThrownBy(() -> administrator.run(forget(typo))).hasMessageContaining(typo.toString());
        assertThatThrownBy(() -> administrator.run(forget(typo.getParent().getParent()))).isInstanceOf(QueryFailedException.class);
        administrator.assertFails("CALL system.forget_clone(NULL)", DELTA_CLONE_INVALID_ARGUMENT, "location");
        assertThat(home.status("c")).isEqualTo("healthy");
    }

    @Test
    void upkeepForgetsAManagedCloneThatAnotherEngineHasDropped()
            throws IOException
    {
        home.run(shallow("src", "c"), "TRUNCATE TABLE src");
        Folders.delete(home.folder("c"));
        Folders.delete(metastore("home").resolve("main/c"));
        Leases.lapse(registry("home"));

        home.run(MAINTAIN, vacuum("src"));
        assertThat(dataFiles(source)).isEmpty();
    }

    private String registered(Path clone)
    {
        home.run(register("again", clone));
        return "again";
    }

    // It may report the clone that it can't read; what counts is what it leaves
    private void tryToMaintain()
    {
        try {
            home.run(MAINTAIN);
        }
        catch (QueryFailedException e) {
            assertThat(Lake.shared().errorCode(e)).isEqualTo(DELTA_CLONE_INCOMPLETE.toErrorCode());
        }
    }
}
