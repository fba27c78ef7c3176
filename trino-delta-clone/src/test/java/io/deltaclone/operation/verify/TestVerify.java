package io.deltaclone.operation.verify;

import com.google.common.collect.Lists;
import io.deltaclone.format.delta.vector.VectorCheck;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.DeletionVector;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.testing.Damage;
import io.deltaclone.testing.Folders;
import io.deltaclone.testing.SharedLakeTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_REPAIRABLE;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.UUID.randomUUID;
import static org.assertj.core.api.Assertions.assertThat;

final class TestVerify
        extends SharedLakeTest
{
    private static final int IN_FIRST_PAGE = 30;

    @Test
    void eachLevelFindsItsFaultsAndAReplicaIsRepairedFromItsSource()
            throws IOException
    {
        create("src", 5);
        run("DELETE FROM src WHERE id IN (10, 20)", clone("deep", "src", "dr", ", read_only => true"));
        assertThat(verify("dr", "content")).isEmpty();
        Map<Path, String> sound = contents("dr");
        List<Path> files = Folders.dataFiles(folder("dr"));
        Path vectors = vectorFiles("dr").getFirst();
        Files.delete(files.get(0));
        Files.write(files.get(1), new byte[3]);
        Damage.flipBit(files.get(2), -1);
        Damage.flipBit(files.get(3), IN_FIRST_PAGE);
        Damage.flipBit(vectors, 12);

        List<List<Object>> faults = List.of(
                fault(files.get(0), "missing", true),
                fault(files.get(1), "wrong_size", true),
                fault(files.get(2), "bad_footer", true),
                fault(vectors, "bad_checksum", true),
                fault(files.get(3), "bad_checksum", true));
        assertThat(verify("dr", "size")).containsExactlyInAnyOrderElementsOf(faults.subList(0, 2));
        assertThat(verify("dr", " Footer ")).containsExactlyInAnyOrderElementsOf(faults.subList(0, 4));
        assertThat(verify("dr", "content")).containsExactlyInAnyOrderElementsOf(faults);
        assertThat(status("dr")).isEqualTo("broken");

        assertThat(repair("dr", "size")).containsEntry("repaired_files_count", 2L);
        assertThat(repair("dr", "content")).containsEntry("repaired_files_count", 3L).containsEntry("unverified_files_count", 0L);
        assertThat(contents("dr")).isEqualTo(sound);
        assertThat(status("dr")).isEqualTo("independent");
    }

    @Test
    void aReplicaThatHasLostAllOfManyFilesGetsEachBackOnce()
            throws IOException
    {
        // Enough for batches of several files
        create("src", 70);
        run("INSERT INTO src SELECT id + 2, p FROM src", "DELETE FROM src WHERE id % 10 = 0", clone("deep", "src", "dr", ""));
        Map<Path, String> sound = contents("dr");
        List<Path> files = storedFiles("dr");
        for (Path file : files) {
            Files.delete(file);
        }

        assertThat(verify("dr", "size")).containsExactlyInAnyOrderElementsOf(Lists.transform(files, file -> fault(file, "missing", true)));
        assertThat(repair("dr", "size")).containsEntry("repaired_files_count", (long) files.size());
        assertThat(contents("dr")).isEqualTo(sound);
    }

    @Test
    void aClonesOverwrittenParquetFileComesBackFromADeepClone()
            throws IOException
    {
        create("seed", 1);
        Path file = Files.copy(fileOf("seed", 10), Files.createDirectories(path(lake.newLocation())).resolve("rows.parquet"));
        for (String kind : List.of("shallow", "deep")) {
            run("CALL system.%1$s_clone('file://%2$s', '%3$s.%1$s')".formatted(kind, file.getParent(), schema));
        }
        Files.delete(fileOf("deep", 10));
        repair("deep", "size");
        Files.write(file, new byte[3]);

        assertThat(verify("shallow", "size")).containsExactly(fault(file, "overwritten", true));
        repair("shallow", "size");
        assertThat(column("SELECT id FROM shallow")).containsExactlyInAnyOrder(10, 11);
        assertThat(verify("shallow", "content")).isEmpty();
    }

    @Test
    void aSourceIsRepairedFromItsCloneAndACloneFromItsSibling()
            throws IOException
    {
        create("src", 2);
        run("DELETE FROM src WHERE id = 10", clone("deep", "src", "one", ""), clone("deep", "src", "two", ""));
        Map<Path, String> source = contents("src");
        Map<Path, String> one = contents("one");
        for (Path file : storedFiles("src")) {
            Files.delete(file);
        }
        // Only the second clone can help
        for (Path file : storedFiles("one")) {
            Damage.flipBit(file, 12);
        }
        repair("src", "size");
        assertThat(contents("src")).isEqualTo(source);

        run("DROP TABLE src");
        repair("one", "content");
        assertThat(contents("one")).isEqualTo(one);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ", link => 'symbolic'"})
    void aLostBorrowedFileIsCopiedIntoTheClone(String link)
            throws IOException
    {
        create("src", 2);
        run("DELETE FROM src WHERE id = 10", clone("shallow", "src", "dev", link), clone("deep", "src", "dr", ""));
        Files.delete(fileOf("src", 11));
        Files.delete(getOnlyElement(vectorFiles("src")));
        Map<Path, String> source = contents("src");
        assertThat(verify("dev", "size")).isNotEmpty().allMatch(row -> row.subList(1, 3).equals(row("missing", true)));

        repair("dev", "size");

        assertThat(column("SELECT id FROM dev")).containsExactlyInAnyOrder(11, 20, 21);
        assertThat(fileOf("dev", 11)).hasParent(folder("dev")).isRegularFile();
        assertThat(fileOf("dev", 20).toRealPath()).startsWith(folder("src"));
        assertThat(contents("src")).isEqualTo(source);
        assertThat(verify("dev", "content")).isEmpty();
        assertThat(value("SELECT max_by(operation, version) FROM \"dev$history\"")).isEqualTo("REPAIR");
        assertThat(status("dev")).isEqualTo("healthy");
    }

    @Test
    void whatNoRelativeHasIsLeftAndTheRestRepaired()
            throws IOException
    {
        create("src", 2);
        run(clone("deep", "src", "dr", ""));
        Path hopeless = fileOf("dr", 10);
        Path lost = fileOf("dr", 20);
        Damage.flipBit(fileOf("src", 10), IN_FIRST_PAGE + 1);
        Damage.flipBit(hopeless, IN_FIRST_PAGE);
        Files.delete(lost);
        byte[] damaged = Files.readAllBytes(hopeless);

        assertThat(verify("dr", "content")).containsExactlyInAnyOrder(fault(hopeless, "bad_checksum", false), fault(lost, "missing", true));
        assertFails("ALTER TABLE dr EXECUTE repair(level => 'content')", DELTA_CLONE_NOT_REPAIRABLE, "Repaired 1 ", hopeless.toString());
        assertThat(hopeless).hasBinaryContent(damaged);
        assertThat(lost).exists();
    }

    @Test
    void aCopyOfAnotherWritersFileRecordsAChecksumThatGoesWithIt()
            throws IOException
    {
        createForeign("src", 2);
        assertThat(verify("src", "content")).hasSize(2).allMatch(row -> row.subList(1, 3).equals(row("unverified", false)));
        assertThat(repair("src", "content")).containsEntry("unverified_files_count", 2L);
        run(clone("deep", "src", "dr", ""));
        assertThat(verify("src", "content")).isEmpty();

        run("DROP TABLE src");
        Path kept = fileOf("dr", 10);
        run("DELETE FROM dr WHERE p = '2 %'");
        runWithoutMinRetention("CALL system.vacuum('%s', 'dr', '0s')".formatted(schema));
        assertThat(storedFiles("dr")).containsExactlyInAnyOrder(kept, checksumOf(kept));
        assertThat(verify("dr", "content")).isEmpty();

        Damage.flipBit(kept, IN_FIRST_PAGE);
        run(clone("deep", "dr", "second", ""));
        assertThat(verify("dr", "content")).containsExactly(fault(kept, "bad_checksum", false));
        assertThat(verify("second", "content")).map(row -> row.get(1)).containsExactly("bad_checksum");
    }

    @Test
    void aFileThatOnlyARelativeCallsDamagedIsKeptAside()
            throws IOException
    {
        createForeign("src", 1);
        run(clone("deep", "src", "dr", ""));
        Path file = fileOf("src", 10);
        byte[] sound = Files.readAllBytes(file);
        Damage.flipBit(file, IN_FIRST_PAGE);
        byte[] damaged = Files.readAllBytes(file);

        repair("src", "content");

        assertThat(file).hasBinaryContent(sound);
        Path aside = getOnlyElement(storedFiles("src").stream().filter(other -> !other.equals(file)).toList());
        assertThat(aside).hasBinaryContent(damaged);
        assertThat(aside.toString()).startsWith(file + ".").endsWith(".replaced");

        Damage.flipBit(file, IN_FIRST_PAGE + 1);
        repair("src", "content");
        assertThat(aside).hasBinaryContent(damaged);
    }

    @Test
    void withoutAChecksumTwinsAreComparedAndNeitherWins()
            throws IOException
    {
        createForeign("src", 1);
        run(clone("shallow", "src", "linked", ", link => 'hard'"));
        assertThat(verify("linked", "content")).map(row -> row.get(1)).containsExactly("unverified");

        run(clone("deep", "src", "dr", ""));
        Path copy = fileOf("dr", 10);
        Damage.flipBit(checksumOf(copy), 0);
        assertThat(verify("dr", "content")).isEmpty();

        Damage.flipBit(copy, IN_FIRST_PAGE);
        assertThat(verify("dr", "content")).containsExactly(fault(copy, "differs", false));
        assertFails("ALTER TABLE src EXECUTE repair(level => 'content')", DELTA_CLONE_NOT_REPAIRABLE, "differs");
    }

    @Test
    void aResumedCloneUsesOnlyCopiesThatHaveTheirChecksum()
            throws IOException
    {
        createForeign("src", 3);
        Path away = lastCopiedFile("src");
        Path hidden = Files.move(away, away.resolveSibling("away"));
        String location = lake.newLocation();
        String statement = clone("deep", "src", "dr", ", location => '%s'".formatted(location));
        assertFails(statement, DELTA_CLONE_FILE_MISSING, "is missing");
        Files.move(hidden, away);
        // As a try leaves it that is killed between a copy and its checksum
        Path bare = path(location).resolve(CopyNames.copy(StoragePath.parse(away.toString()), Files.size(away), Optional.empty()));
        Files.createDirectories(bare.getParent());
        Damage.flipBit(Files.copy(away, bare), IN_FIRST_PAGE);

        run(statement, "DROP TABLE src");

        assertThat(verify("dr", "content")).isEmpty();
        assertThat(column("SELECT id FROM dr")).hasSize(6);
    }

    @Test
    void everyBitOfAVectorFileCounts()
            throws IOException
    {
        create("src", 2);
        run("DELETE FROM src WHERE id = 10");
        byte[] file = Files.readAllBytes(getOnlyElement(vectorFiles("src")));
        DeletionVector vector = DeletionVector.inTable(randomUUID(), 1, file.length - 9, 1);
        assertThat(VectorCheck.isIntact(new ByteArrayInputStream(file), vector)).isTrue();
        for (int bit = 0; bit < file.length * Byte.SIZE; bit++) {
            byte[] flipped = file.clone();
            flipped[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
            assertThat(VectorCheck.isIntact(new ByteArrayInputStream(flipped), vector)).as("bit %s", bit).isFalse();
        }
    }

    @Test
    void nothingIsWrittenThroughALinkOutOfTheFolder()
            throws IOException
    {
        create("src", 1);
        run(clone("deep", "src", "dr", ""));
        Path file = fileOf("src", 10);
        Path outside = Files.move(file.getParent(), Files.createDirectories(path(lake.newLocation())).resolve("moved"));
        Files.createSymbolicLink(file.getParent(), outside);
        Files.delete(file);

        assertThat(verify("src", "size")).containsExactly(fault(file, "missing", false));
        assertFails("ALTER TABLE src EXECUTE repair", DELTA_CLONE_NOT_REPAIRABLE, "(missing)");
        assertThat(outside).isEmptyDirectory();
    }

    @Test
    void aSchemaIsVerifiedPastATableWithoutALog()
            throws IOException
    {
        create("a", 1);
        create("b", 1);
        run("CREATE VIEW v AS TABLE a", "CREATE TABLE empty (id int)");
        Files.delete(fileOf("b", 10));
        Folders.delete(folder("a").resolve("_delta_log"));

        for (String target : List.of(schema, "lake." + schema)) {
            assertThat(rows("SELECT table_name, problem FROM TABLE(system.verify('%s'))".formatted(target)))
                    .containsExactlyInAnyOrder(row("a", "bad_log"), row("b", "missing"));
        }
        assertThat(repair("empty", "size")).containsEntry("checked_files_count", 0L);
    }

    @Test
    void badInput()
    {
        create("t", 1);
        String verify = "SELECT * FROM TABLE(system.verify(%s))";
        assertFails(verify.formatted("'%s.t', 'all'".formatted(schema)), DELTA_CLONE_INVALID_ARGUMENT, "level", "'content'");
        assertFails(verify.formatted("NULL"), DELTA_CLONE_INVALID_ARGUMENT, "target");
        assertFails(verify.formatted("'tpch.tiny.nation'"), DELTA_CLONE_INVALID_ARGUMENT, "tpch.system.verify");
        assertFails(verify.formatted("'t'"), SCHEMA_NOT_FOUND, "Schema t ");
        assertFails(verify.formatted("'%s.u'".formatted(schema)), TABLE_NOT_FOUND, ".u does not exist");
        assertFails("ALTER TABLE t EXECUTE repair(level => 'all')", DELTA_CLONE_INVALID_ARGUMENT, "level");
        assertFails("ALTER TABLE t EXECUTE repair WHERE p = 'x'", NOT_SUPPORTED, "WHERE");
    }

    /**
     * The ids 10 and 11 in one file, 20 and 21 in the next, and so on.
     */
    private void create(String table, int files)
    {
        run(
                """
                CREATE TABLE %s WITH (partitioned_by = ARRAY['p'], deletion_vectors_enabled = true) AS
                SELECT CAST(file * 10 + n AS int) id, CAST(file AS varchar) || ' %%' p
                FROM UNNEST(sequence(1, %s)) f(file), (VALUES 0, 1) r(n)""".formatted(table, files));
    }

    // Other writers log no checksum.
    private void createForeign(String table, int files)
            throws IOException
    {
        create(table, files);
        Path commit = folder(table).resolve("_delta_log/%020d.json".formatted(0));
        Files.writeString(commit, Files.readString(commit).replace("clone.crc32c", "other"));
    }

    private String clone(String kind, String source, String target, String arguments)
    {
        return "CALL system.%s_clone(source => '%s.%s', target => '%2$s.%s'%s)".formatted(kind, schema, source, target, arguments);
    }

    private List<List<Object>> verify(String table, String level)
    {
        return rows("SELECT path, problem, repairable FROM TABLE(system.verify('%s.%s', '%s'))".formatted(schema, table, level));
    }

    private Map<Object, Object> repair(String table, String level)
    {
        return rows("ALTER TABLE %s EXECUTE repair(level => '%s')".formatted(table, level)).stream()
                .collect(Collectors.toMap(List::getFirst, List::getLast));
    }

    private Object status(String table)
    {
        return value("SELECT status FROM system.clones WHERE schema_name = '%s' AND table_name = '%s'".formatted(schema, table));
    }

    private static List<Object> fault(Path file, String problem, boolean repairable)
    {
        return row("file://" + file, problem, repairable);
    }

    private Path fileOf(String table, int id)
    {
        return path((String) value("SELECT \"$path\" FROM %s WHERE id = %s".formatted(table, id)));
    }

    private static Path checksumOf(Path copy)
    {
        return copy.resolveSibling("_" + copy.getFileName() + ".crc32c");
    }

    private List<Path> storedFiles(String table)
            throws IOException
    {
        return files(folder(table)).stream().filter(file -> !file.toString().contains("_delta_log")).toList();
    }

    private List<Path> vectorFiles(String table)
            throws IOException
    {
        return storedFiles(table).stream().filter(file -> file.toString().endsWith(".bin")).toList();
    }

    private Map<Path, String> contents(String table)
            throws IOException
    {
        Map<Path, String> contents = new TreeMap<>();
        for (Path file : files(folder(table))) {
            contents.put(file, Files.readString(file, ISO_8859_1));
        }
        return contents;
    }
}
