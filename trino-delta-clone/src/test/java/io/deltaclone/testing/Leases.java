package io.deltaclone.testing;

import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.Hashing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

/**
 * Edits a registry on the local disk as the passing of time would, going by its documented format alone.
 */
public final class Leases
{
    private static final JsonMapper JSON = new JsonMapper();
    private static final String LEASE_END = "leaseUntil";

    private Leases() {}

    /**
     * Ends every lease in the registry that the lake's catalogs share by default.
     */
    public static void lapse(Lake lake)
    {
        lapse(lake.folder().resolve("registry"));
    }

    /**
     * Ends every lease, as if the servers had been down for longer than one lasts. Not for a registry that other tests are using.
     */
    public static void lapse(Path registry)
    {
        if (Files.notExists(registry)) {
            return;
        }
        try (Stream<Path> files = Files.walk(registry)) {
            List<Path> entries = files.filter(file -> file.getFileName().toString().matches("[^.].*\\.json")).toList();
            for (Path entry : entries) {
                lapseEntry(entry);
            }
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void lapseEntry(Path file)
            throws IOException
    {
        ObjectNode entry = (ObjectNode) JSON.readTree(Files.readString(file));
        if (!entry.has(LEASE_END)) {
            return;
        }
        entry.put(LEASE_END, Instant.EPOCH.toString()).remove("checksum");
        entry.put("checksum", Hashing.sha256().hashString(entry.toString(), UTF_8).toString().substring(0, 16));
        // A statement may be polling the entry, and must never see half of it
        Path edited = Files.writeString(file.resolveSibling("." + file.getFileName()), entry.toPrettyString() + "\n");
        Files.move(edited, file, ATOMIC_MOVE);
    }
}
