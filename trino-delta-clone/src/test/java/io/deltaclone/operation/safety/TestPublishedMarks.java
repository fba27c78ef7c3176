package io.deltaclone.operation.safety;

import io.deltaclone.testing.Folders;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

import java.io.IOException;
import java.util.List;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_PUBLISH_CONFLICT;
import static io.deltaclone.testing.Statements.MAINTAIN;
import static io.deltaclone.testing.Statements.REPLACE;
import static io.deltaclone.testing.Statements.deep;
import static io.deltaclone.testing.Statements.merge;
import static io.deltaclone.testing.Statements.publish;
import static io.deltaclone.testing.Statements.refresh;
import static io.deltaclone.testing.Statements.register;
import static io.deltaclone.testing.Statements.shallow;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * The source's mark of what a clone has published must never hide a change that the source doesn't have.
 */
final class TestPublishedMarks
        extends SafetyTest
{
    @BeforeEach
    void changeAClone()
    {
        home.create("u", 1);
        home.run(shallow("u", "c"), "INSERT INTO c VALUES 2");
    }

    static List<String> waysToPublish()
    {
        return List.of(publish("c"), shallow("c", "u", REPLACE), deep("c", "u", REPLACE));
    }

    @ParameterizedTest
    @MethodSource("waysToPublish")
    void aRestoreThatUndoesAPublishIsNamed(String publish)
    {
        home.run(publish, shallow("u", "u", REPLACE, "version => 0"));
        assertUndoneBy(2);
    }

    @Test
    void aRestoreFromABackupIsNamedAfterLaterWrites()
    {
        home.run(deep("u", "backup"), publish("c"), "INSERT INTO u VALUES 5", deep("backup", "u", REPLACE));
        home.run("INSERT INTO u VALUES 6", "DELETE FROM u WHERE id = 6");
        assertUndoneBy(3);
    }

    @Test
    void laterChangesAreNotPublishedWithoutTheUndoneOnes()
    {
        home.run(publish("c"), shallow("u", "u", REPLACE, "version => 0"), "INSERT INTO c VALUES 3");

        home.assertFails(merge("c"), DELTA_CLONE_PUBLISH_CONFLICT, "version 2");
        assertThat(home.ids("u")).containsExactly(1);
    }

    @Test
    void aCloneThatHasTakenInTheRestorePublishesAgain()
    {
        home.run(publish("c"), shallow("u", "u", REPLACE, "version => 0"), "CALL system.refresh_clone('main.c', true)");
        home.run("INSERT INTO c VALUES 3", publish("c"), "INSERT INTO u VALUES 4", refresh("c"));

        assertThat(home.ids("c")).containsExactly(1, 3, 4).isEqualTo(home.ids("u"));
    }

    @Test
    void aRestoreStopsNoCloneThatHasPublishedNothing()
    {
        home.run("INSERT INTO u VALUES 5", shallow("u", "idle"), shallow("u", "u", REPLACE, "version => 0"), refresh("idle"));
        assertThat(home.ids("idle")).containsExactly(1);
    }

    @ParameterizedTest
    @CsvSource({"c, copy, false", "copy, c, false", "c, copy, true"})
    void ofTwoCopiesOfACloneTheSecondIsRefused(String first, String second, boolean publishedBefore)
            throws IOException
    {
        if (publishedBefore) {
            home.run(publish("c"));
        }
        copyTheClone();
        home.run("INSERT INTO %s VALUES 3".formatted(first), "INSERT INTO %s VALUES 4".formatted(second), publish(first));
        assertRefused(second, "main.u");

        // With more commits than the mark counts, it looks like a clone that went on after its publish
        home.run("INSERT INTO %s VALUES 5".formatted(second), "INSERT INTO %s VALUES 6".formatted(second));
        assertRefused(second, "main.u");
        assertThat(home.ids("u")).containsExactly(1, 2, 3);
        assertThat(home.ids(second)).containsExactly(1, 2, 4, 5, 6);

        home.run("INSERT INTO %s VALUES 7".formatted(first), publish(first));
        assertThat(home.ids("u")).containsExactly(1, 2, 3, 7);
    }

    @Test
    void aCopyWithFewerCommitsThanTheMarkIsRefused()
            throws IOException
    {
        copyTheClone();
        home.run("INSERT INTO c VALUES 3", "INSERT INTO c VALUES 5", "INSERT INTO copy VALUES 4", publish("c"));

        assertRefused("copy", "main.u");
        assertThat(home.column("SELECT id FROM \"copy$diff\"")).contains(4);
    }

    @Test
    void aCopyIsProtectedOnItsOwn()
            throws IOException
    {
        copyTheClone();
        home.run("DROP TABLE c", "DROP TABLE u", MAINTAIN);
        assertThat(home.ids("copy")).containsExactly(1, 2);
    }

    private void copyTheClone()
            throws IOException
    {
        home.run(register("copy", Folders.copy(home.folder("c"), newFolder())));
    }

    private void assertUndoneBy(int version)
    {
        assertRefused("c", "version " + version);
        assertThat(home.ids("c")).containsExactly(1, 2);
        assertThat(home.ids("u")).containsExactly(1);
    }

    private void assertRefused(String clone, String messagePart)
    {
        for (String publish : List.of(publish(clone), merge(clone))) {
            home.assertFails(publish, DELTA_CLONE_PUBLISH_CONFLICT, messagePart);
        }
        home.assertFails(refresh(clone), DELTA_CLONE_HAS_CHANGES, "main." + clone);
    }
}
