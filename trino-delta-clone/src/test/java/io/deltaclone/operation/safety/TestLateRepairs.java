package io.deltaclone.operation.safety;

import io.deltaclone.testing.Damage;
import io.deltaclone.testing.Folders;
import io.deltaclone.testing.Leases;
import io.deltaclone.testing.StorageSpy;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.deltaclone.testing.Crash.before;
import static io.deltaclone.testing.Statements.deep;
import static io.deltaclone.testing.Statements.register;
import static io.deltaclone.testing.Statements.unregister;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.util.UUID.randomUUID;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A repair must not bring back what has rightly gone, nor mistake a folder's new table for its old one.
 */
final class TestLateRepairs
        extends SafetyTest
{
    private static final String REPAIR = "ALTER TABLE src EXECUTE repair(level => 'content')";

    private Path folder;
    private Path file;

    @Test
    void aTaskThatHasLostItsLeaseDoesNotUndoAPurge()
            throws IOException
    {
        createWithReplica();
        Files.delete(file);
        duringTheCopy(_ -> {
            Leases.lapse(registry("home"));
            home.run("TRUNCATE TABLE src", "ALTER TABLE src EXECUTE purge");
        });

        home.assertFails(REPAIR, TRANSACTION_CONFLICT, "purged");
        assertThat(file).doesNotExist();
    }

    @Test
    void aLateTaskDoesNotOverwriteTheNextTableInTheFolder()
            throws IOException
    {
        createWithReplica();
        Files.delete(file);
        duringTheCopy(_ -> {
            becomeAnotherTable();
            Files.writeString(file, "the new table's");
        });

        home.assertFails(REPAIR, TRANSACTION_CONFLICT, "dropped");
        assertThat(file).hasContent("the new table's");
    }

    @Test
    void theClonesOfAnEarlierTableInTheFolderAreNoDonors()
            throws IOException
    {
        createWithReplica();
        home.run(unregister("src"));
        becomeAnotherTable();
        Damage.flipBit(file, 30);
        byte[] newRows = Files.readAllBytes(file);
        home.run(register("src", folder));

        assertThat(home.rows(REPAIR)).contains(List.of("repaired_files_count", 0L));
        assertThat(file).hasBinaryContent(newRows);
    }

    @Test
    void aRepairGoesOnPastAWriteAndCountsItsCopy()
            throws IOException
    {
        createWithReplica();
        long size = Files.size(file);
        Files.delete(file);
        duringTheCopy(_ -> home.run("INSERT INTO src VALUES 2"));

        home.run(REPAIR);

        assertThat(home.ids("src")).containsExactly(1, 2);
        assertThat(home.rows("SELECT files_copied, bytes_copied FROM system.clone_operations WHERE operation = 'repair' "
                + "ORDER BY started_at DESC LIMIT 1")).containsExactly(row(1L, size));
    }

    // As from a writer that logs no checksum.
    private void createWithReplica()
            throws IOException
    {
        home.create("src", 1);
        folder = home.folder("src");
        file = getOnlyElement(Folders.dataFiles(folder));
        editLog("clone.crc32c", "other");
        home.run(deep("src", "dr"));
    }

    private void becomeAnotherTable()
            throws IOException
    {
        editLog("\"id\":\"[0-9a-f-]{36}\"", "\"id\":\"%s\"".formatted(randomUUID()));
    }

    private void editLog(String pattern, String replacement)
            throws IOException
    {
        Path commit = folder.resolve("_delta_log/%020d.json".formatted(0));
        Files.writeString(commit, Files.readString(commit).replaceAll(pattern, replacement));
        Files.deleteIfExists(commit.resolveSibling("%020d.crc".formatted(0)));
    }

    private void duringTheCopy(StorageSpy.Listener meanwhile)
    {
        AtomicBoolean happened = new AtomicBoolean();
        SPY.listen(event -> {
            if (before("stage", file.getFileName()).test(event) && !happened.getAndSet(true)) {
                meanwhile.on(event);
            }
        });
    }
}
