package io.deltaclone.operation.safety;

import com.sun.management.ThreadMXBean;
import io.deltaclone.testing.Folders;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.testing.Folders.dataFiles;
import static io.deltaclone.testing.Folders.files;
import static io.deltaclone.testing.Statements.MAINTAIN;
import static io.deltaclone.testing.Statements.deep;
import static io.deltaclone.testing.Statements.register;
import static io.deltaclone.testing.Statements.shallow;
import static io.deltaclone.testing.Statements.unregister;
import static io.deltaclone.testing.Statements.vacuum;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

final class TestDamagedRegistry
        extends SafetyTest
{
    private static final int HUGE = 15 << 20;

    @BeforeEach
    void cloneASource()
    {
        home.create("src", 1);
        home.run(shallow("src", "c"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{}", "{\"formatVersion\" : 2, \"lend", "{\"formatVersion\" : 99}"})
    void aClonesDamagedEntriesStopOnlyItsLenders(String damage)
            throws IOException
    {
        Path claim = getOnlyElement(claims());
        List<Path> entries = Stream.concat(Stream.of(claim), files(registry("home").resolve("borrowers")).stream()).toList();
        home.create("other", 2);
        home.run(shallow("other", "its_clone"), "INSERT INTO other VALUES 3");
        Path other = home.folder("other");
        for (Path entry : entries) {
            Files.writeString(entry, damage);
        }

        home.emptyAndVacuum("other");
        assertThat(dataFiles(other)).hasSize(1);
        assertThat(home.status("its_clone")).isEqualTo("at_risk");
        home.run("DROP TABLE its_clone", deep("other", "copy"), "DROP TABLE other");
        assertThat(other).doesNotExist();

        assertThatThrownBy(() -> home.emptyAndVacuum("src")).hasMessageContainingAll("Nothing was deleted", claim.toString());
        home.run("DROP TABLE src");
        assertThat(home.ids("c")).containsExactly(1);
    }

    @Test
    void aDamagedRecordLeavesTheClaimStanding()
            throws IOException
    {
        for (Path record : files(registry("home").resolve("borrowers"))) {
            Files.writeString(record, "{");
        }
        assertThat(home.column("SELECT status FROM system.clones")).containsOnly("unknown");

        // Each may report the damage, but none may take it for the clone's absence
        for (String cleanup : List.of(MAINTAIN, "TRUNCATE TABLE src", vacuum("src"), "DROP TABLE src", MAINTAIN)) {
            catchThrowable(() -> home.run(cleanup));
        }
        assertThat(home.tables("main")).containsExactly("c");
        assertThat(home.ids("c")).containsExactly(1);
    }

    @Test
    void registeringACloneAgainMakesUpForALostRegistry()
            throws IOException
    {
        String location = home.location("c");
        Folders.delete(registry("home"));
        home.run(unregister("c"), register("c", location));

        home.emptyAndVacuum("src");
        assertThat(home.ids("c")).containsExactly(1);
    }

    @Test
    void withoutItsRegistryACloneIsNotProtected()
            throws IOException
    {
        Folders.delete(registry("home"));
        home.emptyAndVacuum("src");
        home.assertFails("TABLE c", DELTA_CLONE_FILE_MISSING, "main.src");
    }

    @ParameterizedTest
    @ValueSource(strings = {"claim", "pending", "clones"})
    void aHugeEntryIsRefusedWithoutFillingTheHeap(String kind)
            throws IOException
    {
        Path entry = kind.equals("claim") ? getOnlyElement(claims()) : registry("home").resolve(kind).resolve("a.json");
        Files.createDirectories(entry.getParent());
        ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
        home.run(vacuum("src"));
        for (String start : List.of("[", "{\"formatVersion\":1,\"names\":[")) {
            Files.writeString(entry, start + "{},".repeat(HUGE / 3) + (start.equals("[") ? "{}]" : "{}]}"));
            long before = threads.getTotalThreadAllocatedBytes();
            assertThatThrownBy(() -> home.run(vacuum("src"))).hasMessageContaining(entry.toString());
            // As a tree of nodes it takes some thirty times its size
            assertThat(threads.getTotalThreadAllocatedBytes() - before).isLessThan(6L * HUGE);
        }
    }
}
