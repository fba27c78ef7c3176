package io.deltaclone.registry;

import com.google.common.io.Closeables;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.UriCodec;

import java.io.BufferedReader;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * The list of a dropped table's files that are still there: one percent-encoded relative path a line, streamed.
 */
public record KeptFiles(Storage storage, StoragePath list, StoragePath table)
{
    /**
     * Replaces the list in one step.
     *
     * @return how many files it now holds
     */
    public long write(Iterator<StoragePath> files)
    {
        long count = 0;
        try (StagedFile staged = storage.stage(list, newSimpleAggregatedMemoryContext())) {
            for (; files.hasNext(); count++) {
                staged.output().write((UriCodec.encode(table.relativize(files.next()).orElseThrow()) + "\n").getBytes(UTF_8));
            }
            staged.publish();
            return count;
        }
        catch (IOException | UncheckedIOException e) {
            throw EntryFolder.failure("write", list, e);
        }
    }

    /**
     * Whatever the list says, only files below the table's folder come out. The stream must be closed.
     */
    public Stream<StoragePath> read()
    {
        try {
            BufferedReader reader = new BufferedReader(new InputStreamReader(storage.inputFile(list).newStream(), UTF_8));
            return reader.lines()
                    .map(line -> table.child(UriCodec.decode(line)))
                    .filter(file -> table.relativize(file).isPresent())
                    .onClose(() -> Closeables.closeQuietly(reader));
        }
        catch (FileNotFoundException _) {
            return Stream.empty();
        }
        catch (IOException e) {
            throw EntryFolder.failure("read", list, e);
        }
    }

    public void delete()
            throws IOException
    {
        storage.delete(List.of(list));
    }
}
