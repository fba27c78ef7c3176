package io.deltaclone.operation.clone;

import com.google.common.collect.Iterables;
import io.deltaclone.testing.HiveCatalogs;
import io.deltaclone.testing.Lake;
import io.trino.Session;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Shorthands for tests whose sources Trino's Hive connector makes.
 */
abstract class ParquetSourceTest
        extends CloneTest
{
    final Session hiveSession = Session.builder(session).setCatalog(HiveCatalogs.hive()).build();

    void hive(String... statements)
    {
        for (String sql : statements) {
            lake.execute(hiveSession, sql);
        }
    }

    Path hiveFolder(String table)
    {
        return lake.folder().resolve(Lake.CATALOG).resolve(schema).resolve(table);
    }

    /**
     * Writes the rows of a query as one Parquet file.
     */
    Path write(Path file, String query)
            throws IOException
    {
        String table = "t_" + randomNameSuffix();
        hive("CREATE TABLE %s AS %s".formatted(table, query));
        Files.createDirectories(file.getParent());
        return Files.write(file, Files.readAllBytes(Iterables.getOnlyElement(parquetFiles(hiveFolder(table)))));
    }

    static List<Path> parquetFiles(Path folder)
            throws IOException
    {
        return files(folder).stream().filter(file -> !folder.relativize(file).toString().matches("(.*/)?[._].*")).toList();
    }

    void assertEqualsHive(String clone, String source, int rows)
    {
        assertSameRows("TABLE " + clone, "TABLE hive.%s.%s".formatted(schema, source), rows);
    }

    void assertSameRows(String first, String second, int rows)
    {
        assertThat(rows("((%1$s) EXCEPT ALL (%2$s)) UNION ALL ((%2$s) EXCEPT ALL (%1$s))".formatted(first, second))).isEmpty();
        assertThat(value("SELECT count(*) FROM (%s)".formatted(first))).isEqualTo((long) rows);
    }

    List<Object> columns(String table)
    {
        return rows("DESCRIBE " + table).stream().<Object>map(column -> column.get(0) + " " + column.get(1)).toList();
    }

    /**
     * Runs the statement while the files can't be read as Parquet, though their size and time are as before.
     */
    void runWithoutFooters(List<Path> files, String sql)
            throws IOException
    {
        Map<Path, byte[]> contents = new HashMap<>();
        for (Path file : files) {
            contents.put(file, Files.readAllBytes(file));
            overwriteUnnoticed(file, new byte[(int) Files.size(file)]);
        }
        run(sql);
        for (Map.Entry<Path, byte[]> file : contents.entrySet()) {
            overwriteUnnoticed(file.getKey(), file.getValue());
        }
    }

    private static void overwriteUnnoticed(Path file, byte[] content)
            throws IOException
    {
        FileTime time = Files.getLastModifiedTime(file);
        Files.setLastModifiedTime(Files.write(file, content), time);
    }
}
