package io.deltaclone.operation.safety;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;

import static io.deltaclone.testing.Statements.MAINTAIN;
import static io.deltaclone.testing.Statements.REPLACE;
import static io.deltaclone.testing.Statements.deep;
import static io.deltaclone.testing.Statements.shallow;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * An erasure starts from {@code $clones}, so it must name every table that holds the data.
 */
final class TestDescendants
        extends SafetyTest
{
    @BeforeEach
    void cloneTwice()
    {
        home.create("src", 1);
        home.create("unrelated", 2);
        home.run(shallow("src", "middle"), deep("src", "copy"), shallow("unrelated", "bystander"));
    }

    @Test
    void aSourceThatIsRebuiltAndSwappedKeepsItsClones()
    {
        home.run(deep("middle", "last"), "CREATE TABLE tmp AS TABLE src");
        home.run("ALTER TABLE src RENAME TO backup", "ALTER TABLE tmp RENAME TO src");
        assertThat(descendants("src")).containsExactly("copy", "last", "middle");
        assertThat(descendants("backup")).containsExactly("copy", "last", "middle");

        home.run("DROP TABLE backup", shallow("src", "newer"), MAINTAIN);
        assertThat(descendants("src")).containsExactly("copy", "last", "middle", "newer");
    }

    @ParameterizedTest
    @ValueSource(strings = {"CREATE OR REPLACE TABLE src AS SELECT 1 id", "DROP TABLE src; CREATE TABLE src AS SELECT 1 id"})
    void aSourceThatIsMadeAnewKeepsItsClones(String rebuild)
    {
        home.run(rebuild.split("; "));
        assertThat(descendants("src")).containsExactly("copy", "middle");
    }

    @Test
    void replacingTheMiddleOfAChainHidesNeitherEnd()
    {
        home.run(deep("middle", "earlier"), "CREATE OR REPLACE TABLE middle AS TABLE middle");
        home.run(deep("middle", "later"), shallow("middle", "of_history", "version => 0"), MAINTAIN);

        assertThat(descendants("src")).containsExactly("copy", "earlier", "later", "middle", "of_history");
    }

    @Test
    void droppingTheMiddleOfAChainHidesNoEnd()
    {
        home.run("CREATE OR REPLACE TABLE middle AS TABLE middle", deep("middle", "last"), "DROP TABLE middle", MAINTAIN);
        assertThat(descendants("src")).containsExactly("copy", "last");
    }

    @Test
    void aCloneThatNowFollowsAnotherSourceStillHasTheDataInItsHistory()
    {
        home.run(deep("unrelated", "copy", REPLACE), MAINTAIN);

        assertThat(descendants("src")).containsExactly("copy", "middle");
        assertThat(descendants("unrelated")).containsExactly("bystander", "copy");
    }

    @Test
    void aCloneThatCanBeUndroppedIsListed()
    {
        String copy = home.location("copy");
        home.with("drop_retention", "1d").run("DROP TABLE copy");
        assertThat(home.column("SELECT location FROM \"src$clones\"")).contains(copy);
    }

    private List<Object> descendants(String table)
    {
        return home.column("SELECT table_name FROM \"%s$clones\" ORDER BY 1".formatted(table));
    }
}
