package io.deltaclone.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

import static io.deltaclone.benchmark.Step.NOTHING;
import static java.util.Locale.ROOT;
import static org.assertj.core.api.Assertions.assertThat;

final class DeepCloneOnDisk
{
    private final Stage stage;

    DeepCloneOnDisk(Stage stage)
    {
        this.stage = stage;
    }

    void run()
            throws Exception
    {
        Trino cloner = stage.servers().cloner();
        Path source = stage.tables().bulky();
        Path clone = stage.folders().fresh("deep");
        Path copy = stage.folders().fresh("copy");
        String query = "SELECT part, count(*), sum(id) FROM %s GROUP BY part ORDER BY part";
        List<List<Object>> rows = cloner.sql(query.formatted(cloner.register(source)));
        List<String> files = checksums(source);

        Step check = Step.once(() -> {
            assertThat(checksums(clone)).as("checksums of the clone's files").isEqualTo(files);
            assertThat(cloner.sql(query.formatted(Trino.table(clone)))).isEqualTo(rows);
        });
        Contestant ours = new Contestant(cloner.name(), new Runs(1, 3, 3), cloner::forgetLogs, NOTHING, () -> cloner.clone("deep_clone", source, clone), () -> {
            check.run();
            cloner.dropAndDelete(clone);
        });
        Contestant cp = new Contestant("`cp -r` and `sync`", new Runs(0, 3, 3), NOTHING, NOTHING, () -> Programs.copyAndSync(source, copy), () -> Folders.delete(copy));

        long bytes = dataFiles(source).stream().mapToLong(file -> file.toFile().length()).sum();
        String work = String.format(ROOT, "deep clone on local disk, %.2f GB in %s files", bytes / 1e9, files.size());
        List<Timings> timings = stage.race().run(work, List.of(source), ours, cp);
        stage.report().add(work, timings.getFirst(), timings.getLast(), Target.within(1.3));
    }

    private static List<String> checksums(Path table)
            throws IOException
    {
        List<String> checksums = new ArrayList<>();
        for (Path file : dataFiles(table)) {
            CRC32C checksum = new CRC32C();
            checksum.update(Files.readAllBytes(file));
            checksums.add(Files.size(file) + " " + checksum.getValue());
        }
        return checksums.stream().sorted().toList();
    }

    static List<Path> dataFiles(Path table)
            throws IOException
    {
        try (Stream<Path> files = Files.walk(table)) {
            return files.filter(file -> file.toString().endsWith(".parquet") && !file.startsWith(table.resolve("_delta_log"))).toList();
        }
    }
}
