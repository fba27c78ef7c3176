package io.deltaclone.catalog;

import io.deltaclone.storage.StoragePath;

import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Recognises the folders that Unity Catalog makes for its managed tables, and deletes when they are dropped. The path alone tells, so any
 * catalog and any node can ask.
 */
public final class ManagedFolders
{
    private static final Pattern TABLE_ID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    private ManagedFolders() {}

    /**
     * The id that Unity Catalog has given to the table in this folder.
     */
    public static Optional<String> tableIdOf(StoragePath folder)
    {
        return Optional.of(folder.name()).filter(name -> TABLE_ID.matcher(name).matches() && folder.parent().name().equals("tables"));
    }
}
