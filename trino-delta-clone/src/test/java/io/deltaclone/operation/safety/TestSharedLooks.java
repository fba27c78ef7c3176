package io.deltaclone.operation.safety;

import io.deltaclone.testing.Client;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

import static io.deltaclone.testing.Statements.MAINTAIN;
import static io.deltaclone.testing.Statements.REPLACE;
import static io.deltaclone.testing.Statements.refresh;
import static io.deltaclone.testing.Statements.shallow;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * The clones of a source share one look at it, which is taken for the first and may be out of date by the last.
 */
final class TestSharedLooks
        extends SafetyTest
{
    private static final String STATES = "SELECT table_name, status, versions_behind FROM system.clones ORDER BY 1";

    private final AtomicBoolean overtaken = new AtomicBoolean();
    private Client lake;

    @BeforeEach
    void makeASource()
    {
        lake = catalog("one_at_a_time", Map.of("delta.clone.table-concurrency", "1"));
        lake.create("src", 1);
    }

    @Test
    void aCloneOfNewerFilesIsNotCalledBroken()
    {
        lake.run(shallow("src", "a"), shallow("src", "b"));
        beforeOpening("b", "INSERT INTO src VALUES 2", refresh("b"));

        assertThat(lake.rows(STATES)).containsExactly(row("a", "healthy", 0L), row("b", "healthy", 0L));
        assertThat(overtaken).isTrue();
    }

    @Test
    void aCloneOfRestoredFilesIsNotCalledAtRisk()
    {
        lake.run(shallow("src", "a"), "TRUNCATE TABLE src", shallow("src", "b"));
        beforeOpening("b", shallow("src", "src", REPLACE, "version => 0"), refresh("b"));

        assertThat(lake.rows(STATES)).containsExactly(row("a", "at_risk", 1L), row("b", "healthy", 0L));
        assertThat(overtaken).isTrue();
    }

    @Test
    void upkeepTellsApartTheClonesOfOneSource()
    {
        lake.run(shallow("src", "old"), "TRUNCATE TABLE src", "INSERT INTO src VALUES 2", shallow("src", "recent"), MAINTAIN);
        assertThat(lake.rows(STATES)).containsExactly(row("old", "independent", 2L), row("recent", "healthy", 0L));
    }

    @Test
    void upkeepLooksAgainBeforeItCopies()
    {
        lake.create("src_later", 1);
        lake.run(shallow("src", "a"), shallow("src_later", "b"), "TRUNCATE TABLE src");
        beforeOpening("b", shallow("src", "src", REPLACE, "version => 0"));

        lake.run(MAINTAIN);
        assertThat(overtaken).isTrue();
        assertThat(lake.status("a")).isEqualTo("healthy");
    }

    private void beforeOpening(String clone, String... statements)
    {
        String log = lake.folder(clone) + "/_delta_log";
        SPY.listen(event -> {
            if (event.paths().stream().anyMatch(path -> path.path().startsWith(log)) && !overtaken.getAndSet(true)) {
                lake.run(statements);
            }
        });
    }
}
