package io.deltaclone.operation.clone.faults;

import io.deltaclone.testing.FolderImage;
import io.deltaclone.testing.Leases;
import io.deltaclone.testing.SchemaReader.Held;
import io.deltaclone.testing.Workbench;
import io.trino.testing.QueryFailedException;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The two ways out for a schema whose statement has stopped half way: the same statement, and a revert.
 *
 * @param statement with its ids filled in
 * @param before what the schema holds before the statement
 */
record HalfDoneSchema(Workbench bench, Scenario scenario, String statement, Map<String, Held> before, Map<String, Held> after)
{
    static HalfDoneSchema of(Workbench bench, Scenario scenario)
    {
        String schema = scenario.revertedIn().orElseThrow();
        bench.setUp(scenario.setup());
        Map<String, Held> before = bench.schemas().read(schema);
        String statement = bench.withIds(scenario.statement());
        bench.run(statement);
        return new HalfDoneSchema(bench, scenario, statement, before, bench.schemas().read(schema));
    }

    boolean isHalfDone(FolderImage image)
    {
        bench.restore(image);
        return !List.of(before, after).contains(contents());
    }

    void checkFilesCameFirst(FolderImage atFirstChange, FolderImage atEnd)
    {
        List<Path> dataFiles = atEnd.files().stream()
                .filter(file -> file.toString().matches("(?!.*/_delta_log/).*\\.(parquet|bin)"))
                .toList();
        assertThat(atFirstChange.files()).as("the files when the first change shows").containsAll(dataFiles);
    }

    void checkFinished(FolderImage image)
    {
        restart(image);
        bench.run(statement);
        assertThat(contents()).as("after the same statement").isEqualTo(after);
        if (scenario.name().equals("publish_schema")) {
            assertThat(bench.rows("SELECT * FROM TABLE(system.diff_schema(clone => 'other', prune => true)) WHERE action <> 'none'"))
                    .as("what is left to publish")
                    .isEmpty();
        }
    }

    void checkTakenBack(FolderImage image, String queryId)
    {
        restart(image);
        boolean hadEffect = !contents().equals(before);
        try {
            bench.run("CALL system.revert(target => '%s', query_id => '%s')".formatted(scenario.revertedIn().orElseThrow(), queryId));
        }
        catch (QueryFailedException e) {
            assertThat(!hadEffect && bench.code(e).equals("DELTA_CLONE_VERSION_NOT_FOUND"))
                    .withFailMessage("The revert failed: %s", e.getMessage())
                    .isTrue();
        }
        assertThat(contents()).as("after the revert").isEqualTo(before);
        // A base that the two have left wrong shows only now. A plan has to be reviewed anew
        bench.run(scenario.statement().contains("PLAN_ID") ? bench.withIds(scenario.statement()) : statement);
        assertThat(contents()).as("after the revert and the statement").isEqualTo(after);
    }

    private void restart(FolderImage image)
    {
        bench.restore(image);
        Leases.lapse(bench.lake());
    }

    private Map<String, Held> contents()
    {
        return bench.schemas().read(scenario.revertedIn().orElseThrow());
    }
}
