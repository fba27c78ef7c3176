package io.deltaclone.protect.registry;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.common.io.Closeables;
import io.deltaclone.error.Failures;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.storage.UriCodec;
import io.trino.spi.TrinoException;

import java.io.BufferedReader;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_REGISTRY;
import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * The list of a dropped table's files that are still there: one percent-encoded relative path a line, streamed.
 * A last line seals it, since files that it had lost would stay for ever, unnoticed.
 */
public record KeptFiles(Storage storage, StoragePath list, StoragePath table)
{
    // No encoded path has this character
    private static final String SEAL = "#";

    /**
     * Replaces the list in one step.
     *
     * @return how many files it now holds
     */
    public long write(Iterator<StoragePath> files)
    {
        long count = 0;
        Hasher hash = Hashing.sha256().newHasher();
        try (StagedFile staged = storage.stage(list, newSimpleAggregatedMemoryContext())) {
            for (; files.hasNext(); count++) {
                byte[] line = (UriCodec.encode(table.relativize(files.next()).orElseThrow()) + "\n").getBytes(UTF_8);
                staged.output().write(line);
                hash.putBytes(line);
            }
            staged.output().write((seal(hash) + "\n").getBytes(UTF_8));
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
            // Checked first, so that nothing is deleted on a damaged list's word
            try (BufferedReader reader = open()) {
                checkSeal(reader);
            }
            BufferedReader reader = open();
            return reader.lines()
                    .filter(line -> !line.startsWith(SEAL))
                    .map(line -> table.child(UriCodec.decode(line)))
                    .filter(file -> table.relativize(file).isPresent())
                    .onClose(() -> Closeables.closeQuietly(reader));
        }
        catch (FileNotFoundException _) {
            checkNothingIsLeft();
            return Stream.empty();
        }
        catch (IOException e) {
            throw EntryFolder.failure("read", list, e);
        }
    }

    private BufferedReader open()
            throws IOException
    {
        return new BufferedReader(new InputStreamReader(storage.inputFile(list).newStream(), UTF_8));
    }

    private void checkSeal(BufferedReader reader)
            throws IOException
    {
        Hasher hash = Hashing.sha256().newHasher();
        String line = reader.readLine();
        for (; line != null && !line.startsWith(SEAL); line = reader.readLine()) {
            hash.putString(line + "\n", UTF_8);
        }
        if (!seal(hash).equals(line) || reader.readLine() != null) {
            throw unusable("is damaged, or from a newer release");
        }
    }

    // The list goes with its last file, a moment before the table's entry.
    private void checkNothingIsLeft()
    {
        try {
            if (TableFolders.holdsFiles(storage, table)) {
                throw unusable("is missing");
            }
        }
        catch (IOException | UncheckedIOException e) {
            throw Failures.ofStorage("list", table, e);
        }
    }

    private TrinoException unusable(String why)
    {
        return new TrinoException(DELTA_CLONE_BAD_REGISTRY, ("%s, the list of the files kept in %s, %s. Restore it from a backup of the "
                + "registry; until then those files stay").formatted(list, table, why));
    }

    private static String seal(Hasher lines)
    {
        return SEAL + " formatVersion=1 checksum=" + lines.hash().toString().substring(0, 16);
    }

    public void delete()
    {
        try {
            storage.delete(List.of(list));
        }
        catch (IOException e) {
            throw EntryFolder.failure("delete", list, e);
        }
    }
}
