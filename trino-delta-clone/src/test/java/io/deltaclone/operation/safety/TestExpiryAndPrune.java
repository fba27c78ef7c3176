package io.deltaclone.operation.safety;

import io.deltaclone.testing.Client;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

import static io.deltaclone.testing.Statements.AS_ICEBERG;
import static io.deltaclone.testing.Statements.EXPIRED;
import static io.deltaclone.testing.Statements.MAINTAIN;
import static io.deltaclone.testing.Statements.PINNED;
import static io.deltaclone.testing.Statements.REFRESH;
import static io.deltaclone.testing.Statements.cloneSchema;
import static io.deltaclone.testing.Statements.deep;
import static io.deltaclone.testing.Statements.expireSnapshots;
import static io.deltaclone.testing.Statements.register;
import static io.deltaclone.testing.Statements.shallow;
import static io.deltaclone.testing.Statements.undrop;
import static io.deltaclone.testing.Statements.unregister;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

/**
 * Nothing automatic destroys an only copy.
 */
final class TestExpiryAndPrune
        extends SafetyTest
{
    private static final String PRUNE = "prune => true";

    @ParameterizedTest
    @ValueSource(strings = {"DROP TABLE src", "ALTER TABLE src RENAME TO retired"})
    void aCloneThatTakesItsSourcesNameStays(String makeRoom)
    {
        home.create("src", 1);
        home.run(shallow("src", "c", EXPIRED), makeRoom, "ALTER TABLE c RENAME TO src", "INSERT INTO src VALUES 2", MAINTAIN);

        assertThat(home.ids("src")).containsExactly(1, 2);
        assertThat(home.state("src", "expires_at")).isNull();
    }

    @Test
    void aCloneThatMovesToAnotherSchemaStays()
    {
        home.create("src", 1);
        home.run("CREATE SCHEMA prod", deep("src", "c", EXPIRED, "read_only => true"), "ALTER TABLE c RENAME TO prod.orders", MAINTAIN);

        assertThat(home.ids("prod.orders")).containsExactly(1);
        assertThat(home.state("prod.orders", "expires_at")).isNull();
    }

    @Test
    void aCloneThatIsRegisteredUnderItsSourcesNameStays()
    {
        home.create("src", 1);
        home.run(shallow("src", "c", EXPIRED));
        String location = home.location("c");
        home.run(unregister("c"), "DROP TABLE src", register("src", location), MAINTAIN);

        assertThat(home.ids("src")).containsExactly(1);
        assertThat(home.state("src", "reason")).asString().containsIgnoringCase("expir");
    }

    @Test
    void anIcebergCloneThatTakesItsSourcesNameStays()
    {
        iceberg().create("src", 1);
        home.run(deep("src", "c", AS_ICEBERG, EXPIRED));
        iceberg().run("DROP TABLE src", "ALTER TABLE c RENAME TO src", "INSERT INTO src VALUES 2");
        home.run(MAINTAIN);

        assertThat(iceberg().ids("src")).containsExactly(1, 2);
    }

    @Test
    void anExpiredCloneWithNothingOfItsOwnGoesAtOnce()
            throws IOException
    {
        home.create("src", 1);
        home.run(shallow("src", "c", EXPIRED), "ALTER TABLE c RENAME TO scratch");
        Path clone = home.folder("scratch");
        home.run(MAINTAIN);

        assertThat(home.tables("main")).containsExactly("src");
        assertThat(clone).doesNotExist();
        assertThat(home.rows("TABLE system.dropped_tables")).isEmpty();
        assertThat(claims()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {
            "INSERT INTO c VALUES 2",
            "INSERT INTO c VALUES 2; TRUNCATE TABLE c",
            "ALTER TABLE c EXECUTE detach",
            "DROP TABLE src",
    })
    void anExpiredCloneThatMayBeAnOnlyCopyComesBack(String change)
    {
        home.create("src", 1);
        home.run(shallow("src", "c", EXPIRED));
        home.run(change.split("; "));
        List<Object> rows = home.ids("c");
        home.run(MAINTAIN, "DROP TABLE IF EXISTS src", MAINTAIN);
        assertThat(home.tables("main")).isEmpty();
        assertThat(recoverableForADay()).containsExactly(entry("c", "expire"));

        home.run(undrop("c"), MAINTAIN);
        assertThat(home.ids("c")).isEqualTo(rows);
        assertThat(home.ids("c FOR VERSION AS OF " + (change.contains("detach") ? 1 : 0))).containsExactly(1);
    }

    @Test
    void anExpiredCloneThatAnIcebergCloneHoldsBackIsRescued()
    {
        Client lake = lendingToIceberg();
        lake.create("src", 1);
        lake.run(shallow("src", "c", EXPIRED), "INSERT INTO c VALUES 2", shallow("c", "ice", AS_ICEBERG), "TRUNCATE TABLE src");
        assertThat(lake.status("c")).isEqualTo("at_risk");

        lake.run(MAINTAIN);
        assertThat(lake.status("c")).isEqualTo("independent");
        assertThat(lake.ids("c")).containsExactly(1, 2);
    }

    @Test
    void anExpiredCloneOfATableThatWasMadeAnewComesBack()
    {
        home.create("src", 1);
        home.run(shallow("src", "backup", EXPIRED), "DROP TABLE src");
        home.create("src", 5);
        home.run(MAINTAIN, MAINTAIN, undrop("backup"));

        assertThat(home.ids("backup")).containsExactly(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anExpiredIcebergCloneComesBack(boolean deep)
    {
        iceberg().create("src", 1);
        home.run(deep ? deep("src", "c", AS_ICEBERG, EXPIRED) : shallow("src", "c", AS_ICEBERG, EXPIRED, PINNED));
        iceberg().run("INSERT INTO c VALUES 2");
        home.run(MAINTAIN, MAINTAIN);
        assertThat(home.tables("main")).containsExactly("src");
        assertThat(recoverableForADay()).containsExactly(entry("c", "expire"));

        iceberg().run("DELETE FROM src", "INSERT INTO src VALUES 5", expireSnapshots("src"));
        home.run(undrop("c", "back"), MAINTAIN);
        iceberg().run("INSERT INTO back VALUES 3");
        assertThat(iceberg().ids("back")).containsExactly(1, 2, 3);
        assertThat(home.status("back")).isEqualTo(deep ? "independent" : "healthy");
    }

    @ParameterizedTest
    @ValueSource(strings = {"detached", "deep", "shallow"})
    void aPrunedLastCopyComesBack(String kind)
    {
        home.create("gone", 1);
        home.create("kept", 2);
        String scheduled = cloneSchema("main", "dev", REFRESH, PRUNE, "deep => " + kind.equals("deep"));
        home.run(scheduled);
        if (kind.equals("detached")) {
            home.run("ALTER TABLE dev.gone EXECUTE detach");
        }
        home.run("DROP TABLE gone", scheduled, MAINTAIN);
        assertThat(home.tables("dev")).containsExactly("kept");
        assertThat(recoverableForADay()).containsExactly(entry("gone", "prune"));

        home.run(undrop("dev.gone", "main.gone"));
        assertThat(home.ids("gone")).containsExactly(1);
    }

    @Test
    void aLongerRetentionHoldsForExpiryToo()
    {
        home.create("src", 1);
        home.run(deep("src", "c", EXPIRED));
        home.with("drop_retention", "30d").run(MAINTAIN);

        assertThat(home.value("SELECT date_diff('day', dropped_at, recoverable_until) FROM system.dropped_tables")).isEqualTo(30L);
    }
}
