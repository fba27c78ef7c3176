package io.deltaclone.format.delta.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Strings;
import io.deltaclone.storage.LogStore;
import io.deltaclone.storage.StoredFile;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * What a purge writes over an earlier commit. The file has to stay: a writer that began before the purge would otherwise find its version
 * free, and make a commit that no reader sees. Its protocol names a feature that no engine has, so every engine refuses that version.
 * It also adds a file that does not exist, for an engine that has read the protocol earlier and would take it for an empty commit.
 */
public final class PurgedCommit
{
    // All have one size, so that a listing tells which files are worth a look
    private static final int SIZE = 419;
    private static final String START = "{\"commitInfo\":{\"operation\":\"PURGED\",";
    private static final String REST =
            """
            "inCommitTimestamp":%1$s,"timestamp":%1$s,"operationParameters":{}}}
            {"protocol":{"minReaderVersion":3,"minWriterVersion":7,\
            "readerFeatures":["versionWasPurged"],"writerFeatures":["versionWasPurged"]}}
            {"add":{"path":"version-was-purged","partitionValues":{},"size":1,"modificationTime":%1$s,"dataChange":true}}""";

    private PurgedCommit() {}

    public static byte[] content(long timestamp)
    {
        return (Strings.padEnd(START + REST.formatted(timestamp), SIZE - 1, ' ') + "\n").getBytes(UTF_8);
    }

    /**
     * True also if log retention has deleted the file since it was listed.
     */
    public static boolean is(LogStore store, StoredFile commit)
    {
        if (commit.size() != SIZE) {
            return false;
        }
        try (InputStream input = store.open(commit).newStream()) {
            return new String(input.readNBytes(START.length()), UTF_8).equals(START);
        }
        catch (FileNotFoundException _) {
            return true;
        }
        catch (IOException e) {
            throw LogErrors.unreadable(commit.path(), e);
        }
    }

    static boolean isFirstLine(JsonNode line)
    {
        return "PURGED".equals(line.path("commitInfo").path("operation").textValue());
    }
}
