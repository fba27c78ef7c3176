package io.deltaclone.scan;

import com.fasterxml.jackson.databind.node.ObjectNode;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

import static io.deltaclone.storage.TestingStorage.commit;
import static io.deltaclone.write.ForeignCommits.actions;
import static org.assertj.core.api.Assertions.assertThat;

final class TestManyFiles
        extends ScanTest
{
    @Test
    void smallFilesShareSplits()
            throws IOException
    {
        int files = 64 * Runtime.getRuntime().availableProcessors();
        run("CREATE TABLE t WITH (deletion_vectors_enabled = true) AS SELECT * FROM (VALUES 1, 2, 3) t(id)");
        ObjectNode add = (ObjectNode) actions("t", "add").getFirst();
        Path folder = folder("t");
        List<String> copies = new ArrayList<>();
        for (int copy = 1; copy < files; copy++) {
            Files.copy(folder.resolve(add.get("path").asText()), folder.resolve(copy + ".parquet"));
            copies.add(action("add", add.deepCopy().put("path", copy + ".parquet")));
        }
        commit("t", copies.toArray(String[]::new));

        Work work = measure("SELECT sum(id), count(DISTINCT \"$path\") FROM t");
        assertThat(work.result()).containsExactly(row(6L * files, (long) files));
        assertThat(work.splits()).isLessThan(files / 2);
        assertThat(work.rowsRead()).isEqualTo(3L * files);

        run("DELETE FROM t WHERE id = 2");
        assertThat(rows("SELECT id, count(*) FROM t GROUP BY id ORDER BY id")).containsExactly(row(1, (long) files), row(3, (long) files));
    }
}
