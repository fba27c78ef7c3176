package io.deltaclone.benchmark;

import io.deltaclone.interop.Minio;
import io.deltaclone.interop.RealServer;
import io.deltaclone.interop.Spark;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

import static io.deltaclone.benchmark.Trino.location;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * The source tables. Each is made when it is first asked for, by other software than the connector unless it says otherwise,
 * and then kept.
 */
final class Tables
{
    static final String SOURCE_BUCKET = "source";

    private interface Maker
    {
        void make(Path folder)
                throws Exception;
    }

    private final Folders folders;
    private final Servers servers;
    private final boolean small;

    Tables(Folders folders, Servers servers, boolean small)
    {
        this.folders = folders;
        this.servers = servers;
        this.small = small;
    }

    LargeTable few()
            throws Exception
    {
        return ofFiles(6);
    }

    LargeTable medium()
            throws Exception
    {
        return ofFiles(small ? 2_000 : 100_000);
    }

    LargeTable large()
            throws Exception
    {
        return ofFiles(small ? 10_000 : 1_000_000);
    }

    LargeTable huge()
            throws Exception
    {
        return ofFiles(small ? 100_000 : 10_000_000);
    }

    /**
     * Files of 8 MB in 25 partitions.
     */
    Path bulky()
            throws Exception
    {
        int files = small ? 5 : 250;
        return kept("bulky_" + files, folder -> Programs.python("whole_table.py", folder, files, 25, 8000));
    }

    int smallFiles()
    {
        return small ? 200 : 10_000;
    }

    /**
     * A data folder for MinIO. Its {@link #SOURCE_BUCKET} holds "table", of {@link #smallFiles()} files, and a "sample" a twentieth as large.
     */
    Path buckets()
            throws Exception
    {
        return kept("buckets_" + smallFiles(), folder -> {
            Path tables = folders.fresh("upload");
            Programs.python("whole_table.py", tables.resolve("table"), smallFiles(), 10, 10);
            Programs.python("whole_table.py", tables.resolve("sample"), smallFiles() / 20, 10, 10);
            try (Minio minio = new Minio(Files.createDirectory(folder))) {
                Programs.mc(minio, "mb", "minio/" + SOURCE_BUCKET);
                Programs.mc(minio, "mirror", tables, "minio/" + SOURCE_BUCKET);
            }
        });
    }

    String tpchScale()
    {
        return small ? "tiny" : "sf1";
    }

    /**
     * Holds the tables lineitem, orders and customer; "sample", a tenth of lineitem; and "vectors", lineitem with a tenth of its rows deleted.
     */
    Path tpch()
            throws Exception
    {
        return kept("tpch_" + tpchScale(), folder -> {
            Trino stock = servers.stock();
            String create = "CREATE TABLE %s WITH (location = %s, deletion_vectors_enabled = %s) AS SELECT * FROM %s";
            for (String name : List.of("lineitem", "orders", "customer")) {
                stock.sql(create.formatted(name, location(folder.resolve(name)), false, "tpch." + tpchScale() + "." + name));
            }
            stock.sql(create.formatted("sample", location(folder.resolve("sample")), false, "lineitem WHERE partkey % 10 = 0"));
            stock.sql(create.formatted("vectors", location(folder.resolve("vectors")), true, "lineitem"));
            servers.spark().sql("DELETE FROM " + Spark.table(folder.resolve("vectors")) + " WHERE partkey % 10 = 0");
            assertThat(folder.resolve("vectors")).isDirectoryRecursivelyContaining("glob:**/deletion_vector_*.bin");
            for (String name : List.of("lineitem", "orders", "customer", "sample", "vectors")) {
                stock.drop(folder.resolve(name));
            }
            // Trino 476 alone would spend time on Hadoop's checksum files.
            Programs.run("find", folder, "-name", ".*.crc", "-delete");
        });
    }

    /**
     * Holds all of TPC-H's tables, with the specification's column names and decimals, and with extended statistics.
     */
    Path tpchSuite()
            throws Exception
    {
        return kept("tpch_suite_" + tpchScale(), folder -> {
            Trino stock = servers.stock();
            for (String name : TpchSuite.TABLES) {
                stock.sql("CREATE TABLE %1$s WITH (location = %2$s) AS SELECT * FROM tpch_standard.%3$s.%1$s"
                        .formatted(name, location(folder.resolve(name)), tpchScale()));
                stock.drop(folder.resolve(name));
            }
            Programs.run("find", folder, "-name", ".*.crc", "-delete");
        });
    }

    int unrelatedClones()
    {
        return small ? 100 : 10_000;
    }

    /**
     * What the connector has written to its registry for so many shallow clones of 50 tables. It makes them on local disk, which is
     * quickest. The tables are not kept, since the statements beside them have no reason to open one.
     */
    Path unrelatedRegistry()
            throws Exception
    {
        return kept("registry_" + unrelatedClones(), folder -> {
            int sources = 50;
            Path data = folders.fresh("unrelated");
            try (RealServer server = new RealServer(data, List.of(), Map.of())) {
                server.sql("lake", "CREATE SCHEMA prod");
                for (int table = 0; table < sources; table++) {
                    server.sql("lake", "CREATE TABLE prod.t%s AS SELECT 1 AS id".formatted(table));
                }
                for (int schema = 0; schema < unrelatedClones() / sources; schema++) {
                    server.sql("lake", "CALL system.clone_schema('prod', 'dev%s')".formatted(schema));
                }
            }
            Files.move(data.resolve("registry"), folder);
        });
    }

    private LargeTable ofFiles(int files)
            throws Exception
    {
        return LargeTable.read(kept("files_" + files, folder -> Programs.python("large_table.py", folder, files)));
    }

    private Path kept(String name, Maker maker)
            throws Exception
    {
        Path folder = Files.createDirectories(folders.data().resolve("tables")).resolve(name);
        if (!Files.exists(folder)) {
            Progress.say("Making " + folder);
            Path unfinished = folders.fresh(name);
            maker.make(unfinished);
            Files.move(unfinished, folder);
        }
        return folder;
    }
}
