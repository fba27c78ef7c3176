package io.deltaclone.operation.clone;

import io.deltaclone.catalog.OpenTable;
import io.deltaclone.operation.source.Origin;
import io.deltaclone.table.TableName;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.lineage.Follow;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.TrinoException;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HISTORY_CONFLICT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_PROPERTY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;

/**
 * Says whether a clone is to have its source's history, and refuses a source or a target for which that can't be true.
 */
public record HistoryRules(Origin origin, CloneRequest request)
{
    // The source's commits would not be true of a table that differs in these
    private static final List<TableSetting<?>> FIXED = List.of(
            TableSetting.CHANGE_DATA_FEED,
            TableSetting.COLUMN_MAPPING,
            TableSetting.APPEND_ONLY);

    /**
     * @param existing the table that has the target's name
     * @param isRestored whether that is put back from itself or a descendant, and goes on following what it did
     */
    boolean decide(SourceFormat format, Optional<? extends OpenTable> existing, boolean isRestored)
    {
        boolean had = existing.filter(HistoryRules::hasHistory).isPresent();
        if (isRestored && !request.history().orElse(false)) {
            return had && request.history().isEmpty();
        }
        if (!request.history().orElse(had && request.options().mode() == CloneMode.REFRESH)) {
            return false;
        }
        checkSource(format);
        existing.ifPresent(table -> checkTarget(table, isRestored));
        return true;
    }

    /**
     * The checks that need no target.
     */
    public void checkSource(SourceFormat format)
    {
        if (origin.format() != SourceFormat.DELTA || format != SourceFormat.DELTA) {
            throw new TrinoException(DELTA_CLONE_UNSUPPORTED_FEATURE, ("Can't clone the history of %s: that needs a Delta clone of a Delta "
                    + "table. Clone it without history").formatted(origin.displayName()));
        }
        if (request.follow().equals(Optional.of(Follow.NAME))) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, "A clone with history can't follow a name, since a rebuilt source "
                    + "numbers its versions anew. Leave out follow, or pass history => false");
        }
        checkOverrides(request.options().properties());
    }

    static void checkOverrides(Map<String, String> overrides)
    {
        overrides.forEach((key, value) -> {
            boolean losesTimes = key.equalsIgnoreCase(TableSetting.IN_COMMIT_TIMESTAMPS.key()) && !value.strip().equalsIgnoreCase("true");
            if (losesTimes || FIXED.stream().anyMatch(setting -> setting.key().equalsIgnoreCase(key))) {
                throw new TrinoException(DELTA_CLONE_INVALID_PROPERTY, ("Can't set table property '%s' on a clone with history: the "
                        + "source's commits were not written for it. Leave it out, or pass history => false").formatted(key));
            }
        });
    }

    private void checkTarget(OpenTable table, boolean isRestored)
    {
        TableName name = request.target().qualifiedName();
        boolean follows = hasHistory(table) && table.lineage().filter(origin::isSourceOf).isPresent();
        // After a fail-over, the source is a replica of the target or was made from it, and the two number their versions alike
        boolean followsBack = origin.lineage()
                .filter(its -> its.sourceTableId().equals(table.tableId()))
                .filter(its -> its.sourceVersion() == its.baseVersion())
                .isPresent();
        if (hasHistory(table) && !follows && !origin.selfAndAncestors().contains(table.tableId())) {
            throw new TrinoException(DELTA_CLONE_SOURCE_CHANGED, ("%s is not the table whose history %s has, so its versions can't be "
                    + "added. Clone it to a new name with history => true").formatted(origin.displayName(), name));
        }
        if (isRestored || !(follows || followsBack)) {
            throw new TrinoException(DELTA_CLONE_HISTORY_CONFLICT, ("Can't give %s the history of %s: it has versions of its own under "
                    + "those numbers. Clone to a new name, or pass history => false").formatted(name, origin.displayName()));
        }
        if (request.options().mode() == CloneMode.REFRESH && request.options().expiresAfter().isPresent()) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, ("A refresh can't renew the expiry of %s, since that would use up a "
                    + "version number of its history. Leave out expires_after, or pass history => false").formatted(name));
        }
    }

    public static boolean hasHistory(OpenTable table)
    {
        return TableSetting.HISTORY.in(table.properties()) && table.lineage().isPresent();
    }
}
