package io.deltaclone.operation.schema;

import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

/**
 * The revert of a schema takes back all of its query or refuses, and touches nothing else.
 */
final class TestSchemaRevertLimits
        extends EnvironmentTest
{
    @Test
    void refusesIfAPublishedTableHasBeenRebuilt()
    {
        String published = publishRowsToBothTables();
        run("CREATE TABLE tmp AS SELECT * FROM b", "DROP TABLE b", "ALTER TABLE tmp RENAME TO b");
        assertThatThrownBy(() -> run(revert(schema, published))).hasMessageContaining(schema + ".b");
        assertThat(ids("a")).containsExactly(1, 2);
    }

    @Test
    void refusesIfACommitHasLeftItsLog()
            throws IOException
    {
        String published = publishRowsToBothTables();
        run("ALTER TABLE b SET PROPERTIES checkpoint_interval = 1", "INSERT INTO b VALUES 3");
        for (Path file : files(folder("b").resolve("_delta_log"))) {
            if (file.getFileName().toString().matches("0{19}[01]\\..*")) {
                Files.delete(file);
            }
        }
        assertThat(ids("b")).containsExactly(1, 2, 3);
        assertThatThrownBy(() -> run(revert(schema, published))).hasMessageContaining(schema + ".b");
        assertThat(ids("a")).containsExactly(1, 2);
    }

    @Test
    void isNotHalfDoneOnceUpkeepHasDeletedTheJournal()
            throws IOException
    {
        create("a", 1);
        run("CREATE VIEW aged_view SECURITY INVOKER AS SELECT 1 id", cloneSchema());
        inDev("INSERT INTO a VALUES 2", "CREATE OR REPLACE VIEW aged_view SECURITY INVOKER AS SELECT 2 id");
        String published = query(publish());
        for (Path entry : files(lake.folder().resolve("registry/changes"))) {
            if (Files.readString(entry).contains("aged_view")) {
                Files.setLastModifiedTime(entry, FileTime.from(Instant.now().minus(Duration.ofDays(31))));
            }
        }
        run("CALL system.maintain_clones('%s')".formatted(schema));
        catchThrowable(() -> run(revert(schema, published)));
        assertThat(List.of(ids("a"), ids("aged_view"))).isIn(List.of(row(1), row(1)), List.of(row(1, 2), row(2)));
    }

    @Test
    void isNotStoppedByADamagedTableThatTheQueryLeftAlone()
            throws IOException
    {
        String published = publishRowsToBothTables();
        create("damaged", 1);
        List<Path> log = files(folder("damaged").resolve("_delta_log"));
        for (Path file : log) {
            Files.delete(file);
        }
        try {
            run(revert(schema, published));
        }
        finally {
            run("DROP TABLE damaged");
        }
        assertThat(ids("a")).containsExactly(1);
    }

    @Test
    void leavesALaterSchemaOfTheSameNameAlone()
    {
        create("a", 1);
        run("CREATE VIEW v AS SELECT * FROM a");
        String first = query(cloneSchema());
        run("DROP SCHEMA %s CASCADE".formatted(dev), cloneSchema());
        catchThrowable(() -> run(revert(dev, first)));
        assertThat(names(dev)).containsExactly("a", "v");
    }

    @Test
    void aRerunLeavesALaterPublishAlone()
    {
        create("gone", 1);
        run(cloneSchema());
        inDev("DROP TABLE gone", "CREATE TABLE t AS " + select(1), "CREATE VIEW v AS SELECT * FROM t");
        String undo = revert(schema, query(publish("prune => true")));
        run(undo, publish("prune => true"));
        catchThrowable(() -> run(undo));
        assertThat(names(schema)).containsExactly("t", "v");
    }

    private String publishRowsToBothTables()
    {
        create("a", 1);
        create("b", 1);
        run(cloneSchema());
        inDev("INSERT INTO a VALUES 2", "INSERT INTO b VALUES 2");
        return query(publish());
    }
}
