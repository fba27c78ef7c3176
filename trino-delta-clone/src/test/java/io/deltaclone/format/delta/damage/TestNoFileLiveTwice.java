package io.deltaclone.format.delta.damage;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaclone.scan.ScanTest;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static org.assertj.core.api.Assertions.assertThat;

final class TestNoFileLiveTwice
        extends ScanTest
{
    private static final String COMPACTION = "00000000000000000001.00000000000000000002.compacted.json";

    @Test
    void aLaterAddHidesAnEarlierOne()
            throws IOException
    {
        List<ObjectNode> adds = addsWithThreeVectors();
        commit("t", action("add", adds.get(0)));
        commit("t", action("add", adds.get(1).deepCopy().put("path", "file://" + folder("t") + "/./" + adds.get(1).get("path").asText())));
        assertThat(column("SELECT id FROM t")).containsExactlyInAnyOrder(2, 3, 4);

        commit("t", action("add", adds.get(0)), action("add", adds.get(2)));
        assertThat(column("SELECT id FROM t")).containsExactlyInAnyOrder(3, 4);
        run("DELETE FROM t");
        assertThat(column("SELECT id FROM t")).as("the hidden adds stay hidden").isEmpty();
    }

    @Test
    void anAddHidesOneInTheCheckpoint()
            throws IOException
    {
        List<ObjectNode> adds = addsWithThreeVectors();
        run("ALTER TABLE t SET PROPERTIES checkpoint_interval = 1");
        commit("t", action("add", adds.get(1)));
        assertThat(column("SELECT id FROM t")).containsExactlyInAnyOrder(2, 3, 4);
    }

    @Test
    void aCheckpointThatRepeatsItself()
            throws IOException
    {
        addsWithThreeVectors();
        run("ALTER TABLE t SET PROPERTIES checkpoint_interval = 1", "DELETE FROM t WHERE id = 3");
        Path earlier = log("00000000000000000003.checkpoint.parquet");
        Path second = Files.copy(splitCheckpoint(4), checkpointPart(4, 2));
        // The second pass must not take the first one's word that the adds are distinct
        assertThat(column("SELECT id FROM t")).containsExactly(4);
        assertThat(column("SELECT id FROM t")).containsExactly(4);

        Files.write(second, Files.readAllBytes(earlier));
        assertFails("SELECT id FROM t", DELTA_CLONE_BAD_LOG, ".0000000002.parquet", "two different sets of deleted rows");
    }

    @Test
    void aLargeCheckpointThatRepeatsItself()
            throws IOException
    {
        run("CREATE TABLE t (id bigint) WITH (checkpoint_interval = 1)");
        String add = "{\"add\":{\"path\":\"f%s\",\"size\":1,\"stats\":\"{\\\"numRecords\\\":1}\"}}";
        commit("t", IntStream.range(0, 70_000).mapToObj(add::formatted).toArray(String[]::new));
        run("COMMENT ON TABLE t IS 'checkpointed'");
        Files.copy(splitCheckpoint(2), checkpointPart(2, 2));
        assertThat(value("SELECT count(*) FROM t")).isEqualTo(70_000L);
    }

    @Test
    void aCompactionThatWasNotReconciled()
            throws IOException
    {
        List<ObjectNode> adds = addsWithThreeVectors();
        String removeFirst = action("remove", adds.get(0));
        Files.write(log(COMPACTION), List.of(
                action("remove", adds.get(1)), action("add", adds.get(2)), removeFirst, action("add", adds.get(1))));
        assertThat(column("SELECT id FROM t")).containsExactlyInAnyOrder(3, 4);

        Files.delete(log("00000000000000000001.json"));
        assertFails("SELECT id FROM t", DELTA_CLONE_BAD_LOG, COMPACTION, "both adds and removes");
        Files.write(log(COMPACTION), List.of(action("add", adds.get(2)), action("add", adds.get(1)), removeFirst));
        assertFails("SELECT id FROM t", DELTA_CLONE_BAD_LOG, COMPACTION, "two different sets of deleted rows");
        Files.write(log(COMPACTION), List.of(action("add", adds.get(2)), action("add", adds.get(2))));
        assertThat(column("SELECT id FROM t")).containsExactlyInAnyOrder(3, 4);
    }

    // One data file, with none, one and two of its rows deleted.
    private List<ObjectNode> addsWithThreeVectors()
            throws IOException
    {
        run("CREATE TABLE t WITH (deletion_vectors_enabled = true) AS SELECT * FROM (VALUES 1, 2, 3, 4) v(id)");
        run("DELETE FROM t WHERE id = 1", "DELETE FROM t WHERE id = 2");
        return actions("t", "add").stream().map(ObjectNode.class::cast).toList();
    }

    // Makes the version's checkpoint the first of two parts.
    private Path splitCheckpoint(int version)
            throws IOException
    {
        return Files.move(log("%020d.checkpoint.parquet".formatted(version)), checkpointPart(version, 1));
    }

    private Path checkpointPart(int version, int part)
    {
        return log("%020d.checkpoint.%010d.0000000002.parquet".formatted(version, part));
    }

    private Path log(String name)
    {
        return folder("t").resolve("_delta_log").resolve(name);
    }
}
