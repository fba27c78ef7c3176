package io.deltaclone.protect.entry;

import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;
import io.deltaclone.table.lineage.SourceFormat;

import java.util.regex.Pattern;
import java.util.stream.Stream;

import static java.util.Objects.requireNonNull;

/**
 * A tag on an Iceberg table that keeps the snapshot which a clone borrows from. It is recorded before the tag is set.
 *
 * @param cloneName the name that the clone had then
 * @param location the clone's folder
 */
public record SnapshotPin(
        TableName cloneName,
        StoragePath location,
        SourceFormat cloneFormat,
        TableName source,
        StoragePath sourceLocation,
        String sourceTableId,
        long snapshotId)
{
    /**
     * The table property of a clone whose refreshes pin their snapshots too.
     */
    public static final String WANTED = "clone.pinSnapshot";

    private static final Pattern TAG = Pattern.compile("clone_[0-9a-f]{16}_-?\\d+");

    public SnapshotPin
    {
        Stream.of(cloneName, location, cloneFormat, source, sourceLocation, sourceTableId)
                .forEach(field -> requireNonNull(field, "a field is missing"));
    }

    public static boolean isTag(String reference)
    {
        return TAG.matcher(reference).matches();
    }

    /**
     * How the tags of the clone in a folder start.
     */
    public static String tagPrefix(StoragePath clone)
    {
        return "clone_%s_".formatted(Keys.of(clone).substring(0, 16));
    }

    public String tag()
    {
        return tagPrefix(location) + snapshotId;
    }

    public String key()
    {
        return Keys.of(location) + "-" + Keys.of(sourceTableId, Long.toString(snapshotId));
    }
}
