package io.deltaclone.benchmark;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

import static io.deltaclone.benchmark.Step.NOTHING;
import static java.util.Locale.ROOT;
import static org.assertj.core.api.Assertions.assertThat;

final class Verification
{
    private final Stage stage;

    Verification(Stage stage)
    {
        this.stage = stage;
    }

    void run()
            throws Exception
    {
        Trino cloner = stage.servers().cloner();
        Path source = stage.tables().bulky();
        Path clone = stage.folders().fresh("verified");
        cloner.register(source);
        String verify = "SELECT path FROM TABLE(system.verify('%s', 'content'))".formatted(cloner.clone("deep_clone", source, clone));
        List<Path> files = DeepCloneOnDisk.dataFiles(clone);

        // One flipped bit in every run, so that a check that reads nothing can't win
        Path damaged = files.getLast();
        byte[] bytes = Files.readAllBytes(damaged);
        bytes[bytes.length / 2] ^= 1;
        Files.write(damaged, bytes);

        Step check = () -> assertThat(cloner.sql(verify)).containsExactly(List.of("file://" + damaged));
        Step hash = () -> Programs.run(Stream.concat(Stream.of("sha256sum"), files.stream()).toArray());
        Contestant ours = new Contestant(cloner.name(), new Runs(1, 3, 3), cloner::forgetLogs, NOTHING, check, NOTHING);
        Contestant sha = new Contestant("`sha256sum`", new Runs(0, 3, 3), NOTHING, NOTHING, hash, NOTHING);

        long size = files.stream().mapToLong(file -> file.toFile().length()).sum();
        String work = String.format(ROOT, "`verify` of the content of %.2f GB in %s files", size / 1e9, files.size());
        List<Timings> timings = stage.race().run(work, List.of(clone), ours, sha);
        stage.report().add(work, timings.getFirst(), timings.getLast(), Target.within(1.5));
        cloner.dropAndDelete(clone);
    }
}
