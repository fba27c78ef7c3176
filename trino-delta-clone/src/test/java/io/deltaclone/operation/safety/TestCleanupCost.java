package io.deltaclone.operation.safety;

import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.deltaclone.testing.Crash.before;
import static io.deltaclone.testing.Folders.files;
import static io.deltaclone.testing.Statements.HISTORY;
import static io.deltaclone.testing.Statements.deep;
import static io.deltaclone.testing.Statements.shallow;
import static io.deltaclone.testing.Statements.vacuum;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * What a cleanup costs follows what it touches, not the number of other clones.
 */
final class TestCleanupCost
        extends SafetyTest
{
    private static final String USER = "counted";

    private record Cost(int requests, int listedEntries) {}

    @Test
    void otherTablesClonesCostNothing()
    {
        home.create("popular", 1);
        addClones(0, 2);
        List<Cost> besideFew = costs("few");
        addClones(2, 30);

        assertThat(costs("many")).isEqualTo(besideFew).allMatch(cost -> cost.requests() > 0);
    }

    @Test
    void aCloneWithHistoryHasOneRecordForAllItsVersions()
            throws IOException
    {
        home.create("src", 1);
        home.run("INSERT INTO src VALUES 2", "INSERT INTO src VALUES 3", deep("src", "c", HISTORY));
        assertThat(files(registry("home").resolve("borrowers"))).hasSize(1);
    }

    private void addClones(int from, int to)
    {
        // Half of them are lenders too, so that the claimed folders grow with the claims
        IntStream.range(from, to).forEach(clone -> home.run(clone % 2 == 0
                ? new String[] {shallow("popular", "c" + clone), "INSERT INTO c%s VALUES 2".formatted(clone)}
                : new String[] {shallow("c" + (clone - 1), "c" + clone)}));
    }

    private List<Cost> costs(String table)
    {
        home.create(table, 1);
        home.run("UPDATE %s SET id = 2".formatted(table));
        return Stream.of(vacuum(table), shallow(table, "own"), vacuum(table), "DROP TABLE own", "DROP TABLE " + table)
                .map(this::cost)
                .toList();
    }

    private Cost cost(String statement)
    {
        AtomicInteger requests = new AtomicInteger();
        AtomicInteger listedEntries = new AtomicInteger();
        SPY.listen(event -> {
            if (event.user().equals(USER) && !event.done()) {
                requests.incrementAndGet();
                // An object store needs a request for each page of a listing
                if (before("list", registry("home")).test(event)) {
                    listedEntries.addAndGet(files(Path.of(event.subject().replaceAll("^\\[file://|]$", ""))).size());
                }
            }
        });
        home.as(USER).run(statement);
        SPY.reset();
        return new Cost(requests.get(), listedEntries.get());
    }
}
