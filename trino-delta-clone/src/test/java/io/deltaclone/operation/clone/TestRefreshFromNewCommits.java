package io.deltaclone.operation.clone;

import io.deltaclone.write.ForeignCommits;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static io.deltaclone.write.ForeignCommits.actions;
import static org.assertj.core.api.Assertions.assertThat;

final class TestRefreshFromNewCommits
        extends CloneTest
{
    private static final String VECTORS = "deletion_vectors_enabled = true";

    @Test
    void theSourcesOlderFilesAreNotRead()
            throws IOException
    {
        createSource("first", VECTORS);
        run("INSERT INTO first VALUES (5, 'x'), (6, 'y')", deep("first", "src"));
        run(shallow("src", "dev"), deep("src", "copy"), shallow("src", "links", "link => 'symbolic'"));
        run("DELETE FROM src WHERE id IN (1, 5)", "INSERT INTO src VALUES (7, 'z')", "INSERT INTO src VALUES (8, 'gone')", "DELETE FROM src WHERE p = 'gone'");
        blankPages(folder("src").resolve("_delta_log/00000000000000000000.checkpoint.parquet"));
        assertFails("SELECT * FROM src", DELTA_CLONE_BAD_LOG, "checkpoint.parquet");

        for (String clone : List.of("dev", "copy", "links")) {
            run(refresh(clone));
            assertThat(ids(clone)).containsExactly(2, 3, 4, 6, 7);
            assertThat(ForeignCommits.liveFiles(folder(clone))).hasSize(4);
            assertThat(actions(clone, "remove")).hasSize(2);
        }
    }

    @Test
    void aFileThatTheCloneHoldsUnderAnotherNameIsStillRemoved()
    {
        createSource("first");
        run(shallow("first", "src", "link => 'symbolic'"), shallow("src", "dev"), "DELETE FROM src WHERE p = '5%'", refresh("dev"));
        assertThat(ids("dev")).containsExactly(1, 2);
    }

    @Test
    void whatAMergingPublishLeftOutArrives()
    {
        createSource("src");
        run(shallow("src", "dev"), "INSERT INTO src VALUES (5, 'x')", "INSERT INTO dev VALUES (6, 'y')");
        run("CALL system.publish_clone(clone => '%s.dev', merge => true)".formatted(schema), refresh("dev"));
        assertThat(ids("dev")).containsExactly(1, 2, 3, 4, 5, 6);
    }

    // The footer stays, which tells that the checkpoint holds no set-transaction.
    private static void blankPages(Path checkpoint)
            throws IOException
    {
        byte[] bytes = Files.readAllBytes(checkpoint);
        int footerLength = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt(bytes.length - 8);
        Arrays.fill(bytes, 4, bytes.length - 8 - footerLength, (byte) 0);
        Files.write(checkpoint, bytes);
    }
}
