package io.deltaclone.format.delta.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.io.ByteStreams;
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
        try {
            return version(store);
        }
        catch (IOException _) {
            return 0;
        }
    }

    /**
     * Zero if it names none.
     */
    public static long version(LogStore store)
            throws IOException
    {
        // The file may list a checkpoint's whole schema and sidecars. Writers put the version before those
        try (InputStream input = ByteStreams.limit(store.open(LogNames.LAST_CHECKPOINT).newStream(), LogMemory.LARGE_BYTES);
                JsonParser json = ActionParser.JSON.createParser(input)) {
            json.nextToken();
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                json.nextToken();
                if (name.equals("version")) {
                    return Math.max(0, json.getValueAsLong());
                }
                json.skipChildren();
            }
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
