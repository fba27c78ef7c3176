package io.deltaclone.operation.schema.clone;

import io.deltaclone.operation.clone.CloneMode;
import io.deltaclone.operation.clone.CloneOptions;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;
import io.deltaclone.table.lineage.Follow;

import java.time.Instant;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * @param source a schema, or a pattern with one {@code %}
 * @param location the target schema's, if it has to be created; in an existing one, the folder for external tables
 * @param included empty to take every table and view
 * @param selection the patterns behind {@code included} and {@code excluded}, by which a repeated statement knows itself
 * @param goesOn whether a table that fails its checks lets the others be cloned
 * @param otherFormats whether Iceberg and Hive tables are cloned too
 * @param history empty for each refreshed table to go on as it did
 */
public record SchemaCloneRequest(
        String source,
        CloneCatalog targetCatalog,
        String target,
        Optional<StoragePath> location,
        Optional<Instant> timestamp,
        CloneOptions options,
        Optional<Predicate<TableName>> included,
        Predicate<TableName> excluded,
        String selection,
        boolean prune,
        OwnWork ownWork,
        boolean goesOn,
        Optional<Follow> follow,
        boolean otherFormats,
        Optional<Boolean> history)
{
    /**
     * What a refresh does about that which has been changed in the target.
     */
    public enum OwnWork
    {
        REFUSE,
        DISCARD,
        MERGE,
    }

    boolean includes(TableName name)
    {
        return included.map(patterns -> patterns.test(name)).orElse(true);
    }

    boolean selects(TableName name)
    {
        return includes(name) && !excluded.test(name);
    }

    CloneMode mode()
    {
        return options.mode();
    }
}
