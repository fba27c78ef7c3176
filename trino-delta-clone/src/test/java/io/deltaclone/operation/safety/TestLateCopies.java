package io.deltaclone.operation.safety;

import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.concurrent.atomic.AtomicBoolean;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.testing.Crash.before;
import static io.deltaclone.testing.Folders.dataFiles;
import static io.deltaclone.testing.Statements.deep;
import static io.deltaclone.testing.Statements.refresh;
import static io.deltaclone.testing.Statements.shallow;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A copy that stalls must not harm the file that another statement commits under its name meanwhile. Once the original has been
 * overwritten, that file is the only one with its rows.
 */
final class TestLateCopies
        extends SafetyTest
{
    @Test
    void ofADetach()
            throws IOException
    {
        Path file = sourceFile();
        home.run(shallow("file://" + file.getParent(), "c"));

        overtake("ALTER TABLE c EXECUTE detach", file);
        assertThat(home.ids("c")).containsExactly(1);
    }

    @Test
    void ofARefresh()
            throws IOException
    {
        Path file = sourceFile();
        home.run(deep("file://" + file.getParent(), "c"));
        Files.setLastModifiedTime(Files.write(file, fileWith(2)), FileTime.fromMillis(2000));

        overtake(refresh("c"), file);
        assertThat(home.ids("c")).containsExactly(2);
    }

    private Path sourceFile()
            throws IOException
    {
        Path file = Files.createDirectory(newFolder()).resolve("rows.parquet");
        return Files.setLastModifiedTime(Files.write(file, fileWith(1)), FileTime.fromMillis(1000));
    }

    private void overtake(String statement, Path original)
            throws IOException
    {
        byte[] later = fileWith(3);
        assertThat(original).hasSize(later.length);
        AtomicBoolean stalled = new AtomicBoolean();
        SPY.listen(event -> {
            if (before("stage|copy", "/clone-").test(event) && !stalled.getAndSet(true)) {
                home.run(statement);
                Files.write(original, later);
            }
        });
        home.assertFails(statement, DELTA_CLONE_FILE_MISSING, "overwritten");
    }

    private byte[] fileWith(int id)
            throws IOException
    {
        home.create("seed" + id, id);
        return Files.readAllBytes(getOnlyElement(dataFiles(home.folder("seed" + id))));
    }
}
