package io.deltaclone.table.file;

import io.deltaclone.storage.FileStore;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;
import io.trino.filesystem.TrinoInputFile;
import org.jspecify.annotations.Nullable;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * The CRC-32C of whole data files. One that this connector writes has it as a tag, which every clone's add inherits. A copy of any other
 * has it in a small file beside it, since the task that makes a copy has no say in the commit.
 */
public final class Checksums
{
    private static final String TAG = "clone.crc32c";
    private static final Pattern VALUE = Pattern.compile("[0-9a-f]{8}");
    // Twice, so that damage to the record is not taken for damage to the copy
    private static final Pattern RECORD = Pattern.compile("([0-9a-f]{8}) \\1\n");
    private static final int RECORD_BYTES = 18;
    private static final int BUFFER_BYTES = 64 * 1024;

    private Checksums() {}

    public static Map<String, @Nullable String> asTags(int checksum)
    {
        return Map.of(TAG, HexFormat.of().toHexDigits(checksum));
    }

    public static Optional<Integer> logged(AddFile add)
    {
        return Optional.ofNullable(add.tags().get(TAG)).filter(VALUE.asMatchPredicate()).map(HexFormat::fromHexDigits);
    }

    /**
     * Empty if the file is no copy, or its record is absent or damaged.
     */
    public static Optional<Integer> recorded(Storage storage, StoragePath copy)
            throws IOException
    {
        Optional<StoragePath> record = CopyNames.checksumFile(copy);
        if (record.isEmpty()) {
            return Optional.empty();
        }
        storage.checkAllowed(record.get());
        try (InputStream input = storage.inputFile(record.get()).newStream()) {
            return Optional.of(RECORD.matcher(new String(input.readNBytes(RECORD_BYTES), UTF_8)))
                    .filter(Matcher::matches)
                    .map(text -> HexFormat.fromHexDigits(text.group(1)));
        }
        catch (FileNotFoundException _) {
            return Optional.empty();
        }
    }

    /**
     * Does nothing for a file that is no copy of a data file.
     */
    public static void record(Storage storage, StoragePath copy, int checksum)
            throws IOException
    {
        Optional<StoragePath> record = CopyNames.checksumFile(copy);
        if (record.isPresent()) {
            try (StagedFile file = storage.stage(record.get(), newSimpleAggregatedMemoryContext())) {
                file.output().write("%1$08x %1$08x\n".formatted(checksum).getBytes(UTF_8));
                file.publish();
            }
        }
    }

    /**
     * Passes a whole file on to {@code output}, and fails unless it has the given size.
     *
     * @return its checksum
     */
    public static int transfer(TrinoInputFile file, long size, OutputStream output)
            throws IOException
    {
        CRC32C checksum = new CRC32C();
        byte[] buffer = new byte[BUFFER_BYTES];
        long total = 0;
        try (InputStream input = file.newStream()) {
            for (int count = input.read(buffer); count >= 0; count = input.read(buffer)) {
                checksum.update(buffer, 0, count);
                output.write(buffer, 0, count);
                total += count;
            }
        }
        FileStore.checkSize(file, size, total);
        return (int) checksum.getValue();
    }
}
