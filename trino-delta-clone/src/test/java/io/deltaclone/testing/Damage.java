package io.deltaclone.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * What a disk does to a file.
 */
public final class Damage
{
    private static final String WRITER = "parquet-mr-trino";
    private static final String BLEMISHED_WRITER = "Parquet-mr-trino";

    private Damage() {}

    public static void flipBit(Path file, int position)
            throws IOException
    {
        byte[] bytes = Files.readAllBytes(file);
        bytes[Math.floorMod(position, bytes.length)] ^= 1;
        Files.write(file, bytes);
    }

    /**
     * Flips a bit in the writer's name, so that the file fails its checksum and yet gives its rows.
     */
    public static void blemish(Path file)
    {
        String content = read(file);
        assertThat(content).containsAnyOf(WRITER, BLEMISHED_WRITER);
        try {
            // As a new file, so that no hard link to it is harmed
            Files.delete(file);
            Files.writeString(file, content.replace(WRITER, BLEMISHED_WRITER), ISO_8859_1);
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static boolean isBlemished(Path file)
    {
        return read(file).contains(BLEMISHED_WRITER);
    }

    private static String read(Path file)
    {
        try {
            return Files.readString(file, ISO_8859_1);
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
