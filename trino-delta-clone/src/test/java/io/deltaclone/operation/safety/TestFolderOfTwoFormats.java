package io.deltaclone.operation.safety;

import io.deltaclone.testing.Client;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

import static io.deltaclone.testing.Crash.before;
import static io.deltaclone.testing.Crash.beforeCommit;
import static io.deltaclone.testing.Statements.AS_ICEBERG;
import static io.deltaclone.testing.Statements.at;
import static io.deltaclone.testing.Statements.refresh;
import static io.deltaclone.testing.Statements.shallow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * A claim tells cleanups in which format to read its borrower. It must be that of the clone which the folder has in the end.
 */
final class TestFolderOfTwoFormats
        extends SafetyTest
{
    private Client lake;

    @BeforeEach
    void createSource()
    {
        lake = catalog("home_as_iceberg", "home", registry("home"), Map.of("delta.clone.as-iceberg.shallow-enabled", "true"));
        lake.create("src", 1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theLoserOfARaceLeavesTheWinnersClaim(boolean located)
            throws IOException
    {
        String where = located ? at(newFolder()) : "mode => 'create'";
        AtomicBoolean overtaken = new AtomicBoolean();
        SPY.listen(event -> {
            if (before("list", "/cleanups").test(event) && !overtaken.getAndSet(true)) {
                lake.run(shallow("src", "c", AS_ICEBERG, where));
            }
        });
        assertThatThrownBy(() -> lake.run(shallow("src", "c", where))).hasMessageContaining("already exists");
        SPY.reset();

        assertThat(overtaken).isTrue();
        assertIcebergCloneIsProtected();
    }

    @Test
    void aRerunInAnotherFormatMendsTheClaim()
    {
        crash(lake, shallow("src", "c"), beforeCommit("/main/c-"));
        lake.run(shallow("src", "c", AS_ICEBERG));
        assertIcebergCloneIsProtected();
    }

    @Test
    void aFolderIsUsedAgainAfterAnotherConnectorsDrop()
            throws IOException
    {
        Path folder = newFolder();
        lake.run(shallow("src", "c", AS_ICEBERG, at(folder)));
        iceberg().run("DROP TABLE c");
        lake.run(shallow("src", "c", at(folder)));

        lake.emptyAndVacuum("src");
        assertThat(lake.ids("c")).containsExactly(1);
    }

    private void assertIcebergCloneIsProtected()
    {
        lake.run("INSERT INTO src VALUES 2", refresh("c"));
        lake.emptyAndVacuum("src");
        assertThat(iceberg().ids("c")).containsExactly(1, 2);
    }
}
