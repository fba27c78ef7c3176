package io.deltaclone.protect.entry;

import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.hash.Hashing;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Names that are safe as file names, whatever the text that they stand for. They are stored, so they must never change.
 */
public final class Keys
{
    private static final JsonMapper JSON = new JsonMapper();

    private Keys() {}

    public static String of(String... parts)
    {
        return Hashing.sha256().hashString(JSON.valueToTree(parts).toString(), UTF_8).toString().substring(0, 32);
    }

    public static String of(StoragePath folder)
    {
        return of(folder.canonical());
    }

    public static String of(TableName name)
    {
        return of(name.catalog(), name.schema(), name.table());
    }

    /**
     * Several external tables may share a folder.
     */
    public static String of(DroppedTable table)
    {
        return table.managed() ? of(table.location()) : of(table.location()) + "-" + of(table.name());
    }
}
