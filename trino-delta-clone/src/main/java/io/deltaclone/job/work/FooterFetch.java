package io.deltaclone.job.work;

import io.airlift.slice.Slices;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.memory.MemoryInputFile;

import java.io.IOException;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Fetches the footers of Parquet files.
 */
public interface FooterFetch
        extends Routine<FooterFetch.File>
{
    /**
     * @param size empty if the store is to be asked
     */
    record File(StoragePath path, OptionalLong size) {}

    Storage storage();

    /**
     * Runs a step that reads the file, and words its failure for this kind of source.
     */
    <R> R reading(StoragePath file, Callable<R> step);

    /**
     * @param decode gets a file with that footer and no rows, under the real one's name
     */
    default <I, R> void forEach(Runner runner, Stream<I> items, Function<I, File> toFile, Decoder<I, R> decode, BiConsumer<I, R> consumer)
    {
        runner.run(this, items, toFile, (item, bytes) -> {
            File file = toFile.apply(item);
            consumer.accept(item, reading(file.path(), () ->
                    decode.apply(item, new MemoryInputFile(open(file).location(), Slices.wrappedBuffer(bytes)))));
        });
    }

    interface Decoder<I, R>
    {
        R apply(I item, TrinoInputFile footer)
                throws IOException;
    }

    @Override
    default Class<File> taskType()
    {
        return File.class;
    }

    @Override
    default boolean computes()
    {
        return false;
    }

    @Override
    default long bytes(File file)
    {
        return 0;
    }

    @Override
    default void run(Site site, File file, Consumer<byte[]> results)
    {
        results.accept(reading(file.path(), () -> site.parquet().withoutRows(open(file))));
    }

    private TrinoInputFile open(File file)
    {
        return file.size().isPresent() ? storage().inputFile(file.path(), file.size().getAsLong()) : storage().inputFile(file.path());
    }
}
