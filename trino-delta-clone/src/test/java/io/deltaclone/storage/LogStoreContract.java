package io.deltaclone.storage;

import com.google.common.util.concurrent.Futures;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.deltaclone.storage.TestingStorage.bytes;
import static io.deltaclone.storage.TestingStorage.commit;
import static io.deltaclone.storage.TestingStorage.commitName;
import static io.deltaclone.storage.TestingStorage.names;
import static io.deltaclone.storage.TestingStorage.randomBytes;
import static io.deltaclone.storage.TestingStorage.read;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * What every log store promises.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class LogStoreContract
{
    // More than two of the smallest parts that S3 takes.
    protected static final int LARGE = 11 * 1024 * 1024;

    /**
     * The log of a table that does not exist yet.
     */
    protected abstract LogStore newLog();

    @Test
    void missingLogIsEmpty()
            throws IOException
    {
        LogStore log = newLog();
        assertThat(log.listFrom("")).isEmpty();
        assertThat(log.listSubfolder("_sidecars")).isEmpty();
        assertThat(log.open("_last_checkpoint").exists()).isFalse();
        assertThatThrownBy(() -> read(log.open("_last_checkpoint"))).isInstanceOf(FileNotFoundException.class);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 5 * 1024 * 1024, LARGE})
    void firstCommitOfVersionStands(int size)
            throws IOException
    {
        LogStore log = newLog();
        byte[] content = randomBytes(1, size);
        assertThat(commit(log, 0, content)).isTrue();
        assertThat(commit(log, 0, randomBytes(2, size))).isFalse();
        assertThat(commit(log, 0, content)).as("the same bytes from another writer").isFalse();

        StoredFile stored = getOnlyElement(log.listFrom(""));
        assertThat(stored.path()).isEqualTo(log.folder().child(commitName(0)));
        assertThat(stored.size()).isEqualTo(size);
        assertThat(Arrays.mismatch(read(log.open(stored)), content)).isEqualTo(-1);
    }

    @Test
    void unpublishedCommitIsNeverSeen()
            throws IOException
    {
        LogStore log = newLog();
        try (StagedFile file = log.stageCommit(0)) {
            file.output().write(randomBytes(1, LARGE));
            file.output().close();
            assertThat(log.listFrom("")).isEmpty();
            assertThat(log.open(commitName(0)).exists()).isFalse();
        }
        assertThat(log.listFrom("")).isEmpty();
        assertThat(commit(log, 0, bytes("later"))).isTrue();
    }

    @Test
    void commitCanBePublishedAfterItsStreamIsClosed()
            throws IOException
    {
        LogStore log = newLog();
        try (StagedFile file = log.stageCommit(0)) {
            try (OutputStream output = file.output()) {
                output.write('a');
                output.write(bytes("-bc-"), 1, 2);
            }
            assertThat(file.publishIfAbsent()).isTrue();
        }
        assertThat(read(log.open(commitName(0)))).isEqualTo(bytes("abc"));
    }

    @Test
    void commitCannotOverwrite()
            throws IOException
    {
        LogStore log = newLog();
        try (StagedFile file = log.stageCommit(0)) {
            assertThatThrownBy(file::publish).isInstanceOf(UnsupportedOperationException.class);
        }
        assertThat(log.listFrom("")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"8, 5, 100", "3, 1, 5300000"})
    void exactlyOneRacerWins(int racers, int versions, int size)
            throws Exception
    {
        LogStore log = newLog();
        try (ExecutorService executor = Executors.newFixedThreadPool(racers)) {
            for (int version = 0; version < versions; version++) {
                CyclicBarrier allStaged = new CyclicBarrier(racers);
                List<Future<Boolean>> outcomes = new ArrayList<>();
                for (int racer = 0; racer < racers; racer++) {
                    StagedFile file = log.stageCommit(version);
                    file.output().write(randomBytes(racer, size));
                    outcomes.add(executor.submit(() -> {
                        try (file) {
                            allStaged.await(1, MINUTES);
                            return file.publishIfAbsent();
                        }
                    }));
                }
                List<Boolean> won = outcomes.stream().map(Futures::getUnchecked).toList();
                assertThat(won).containsOnlyOnce(true);
                assertThat(Arrays.mismatch(read(log.open(commitName(version))), randomBytes(won.indexOf(true), size))).isEqualTo(-1);
            }
        }
        assertThat(log.listFrom("")).hasSize(versions);
    }

    @Test
    void listsChildrenInOrderFromName()
            throws IOException
    {
        LogStore log = newLog();
        for (int version = 0; version < 4; version++) {
            commit(log, version, bytes("commit"));
        }
        String checkpoint = "00000000000000000002.checkpoint.parquet";
        for (String name : List.of("_last_checkpoint", checkpoint, "_sidecars/b.parquet", "_sidecars/a.parquet", "_commits/" + commitName(9))) {
            publish(log, name, bytes(name));
        }
        assertThat(names(log.listFrom("00000000000000000002"))).containsExactly(checkpoint, commitName(2), commitName(3), "_last_checkpoint");
        assertThat(names(log.listFrom(commitName(2)))).containsExactly(commitName(2), commitName(3), "_last_checkpoint");
        assertThat(names(log.listSubfolder("_sidecars"))).containsExactly("a.parquet", "b.parquet");

        List<StoredFile> expired = log.listFrom("").subList(0, 2);
        log.delete(expired);
        log.delete(expired);
        assertThat(names(log.listFrom(""))).containsExactly(checkpoint, commitName(2), commitName(3), "_last_checkpoint");
    }

    @ParameterizedTest
    @ValueSource(ints = {10, LARGE})
    void otherFilesCanBeReplaced(int size)
            throws IOException
    {
        LogStore log = newLog();
        publish(log, "_last_checkpoint", randomBytes(1, size));
        publish(log, "_last_checkpoint", randomBytes(2, size));
        assertThat(Arrays.mismatch(read(log.open("_last_checkpoint")), randomBytes(2, size))).isEqualTo(-1);
    }

    @Test
    void otherFilesCanBeKept()
            throws IOException
    {
        LogStore log = newLog();
        for (String content : List.of("first", "second")) {
            try (StagedFile file = log.stage("00000000000000000000.crc")) {
                file.output().write(bytes(content));
                assertThat(file.publishIfAbsent()).isEqualTo(content.equals("first"));
            }
        }
        assertThat(read(log.open("00000000000000000000.crc"))).isEqualTo(bytes("first"));
    }

    private static void publish(LogStore log, String name, byte[] content)
            throws IOException
    {
        try (StagedFile file = log.stage(name)) {
            file.output().write(content);
            file.publish();
        }
    }
}
