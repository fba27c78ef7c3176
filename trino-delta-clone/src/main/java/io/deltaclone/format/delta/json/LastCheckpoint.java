package io.deltaclone.format.delta.json;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaclone.storage.LogStore;
import io.deltaclone.storage.StagedFile;

import java.io.IOException;
import java.io.InputStream;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * The {@code _last_checkpoint} file: a hint for where to start listing, which may be missing, empty or stale.
 */
public final class LastCheckpoint
{
    private LastCheckpoint() {}

    public static long versionOrZero(LogStore store)
    {
        try (InputStream input = store.open(LogNames.LAST_CHECKPOINT).newStream()) {
            return Math.max(0, ActionParser.JSON.readTree(input).path("version").asLong());
        }
        catch (IOException _) {
            return 0;
        }
    }

    public static void write(LogStore store, long version, long actions, long sizeInBytes, long adds)
            throws IOException
    {
        ObjectNode json = ActionParser.JSON.createObjectNode()
                .put("version", version)
                .put("size", actions)
                .put("sizeInBytes", sizeInBytes)
                .put("numOfAddFiles", adds);
        try (StagedFile file = store.stage(LogNames.LAST_CHECKPOINT)) {
            file.output().write((json + "\n").getBytes(UTF_8));
            file.publish();
        }
    }
}
