package io.deltaclone.format.delta;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.deltaclone.format.delta.json.LogErrors;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.DomainMetadata;
import io.deltaclone.table.action.RowIds;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableFeature;
import io.deltaclone.table.definition.TableSetting;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.util.Optional;

import static com.google.common.base.Preconditions.checkArgument;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;

/**
 * Gives each new file the next free range of row ids, on tables that track rows.
 */
public final class RowIdAssigner
{
    private static final JsonMapper JSON = new JsonMapper();
    private static final String HIGH_WATER_MARK = "rowIdHighWaterMark";

    private final StoragePath root;
    private final long version;
    private final boolean active;
    private final long firstFree;
    private long nextFree;

    RowIdAssigner(StoragePath root, Optional<Snapshot> previous, TableDefinition table, long version)
    {
        this.root = root;
        this.version = version;
        this.active = isActive(table);
        this.firstFree = previous.filter(_ -> active).map(snapshot -> snapshot.domains().get(DomainMetadata.ROW_TRACKING)).map(this::highWaterMark).orElse(-1L) + 1;
        this.nextFree = firstFree;
    }

    public static boolean isActive(TableDefinition table)
    {
        return table.supports(TableFeature.ROW_TRACKING) && !table.setting(TableSetting.ROW_TRACKING_SUSPENDED);
    }

    public static long requireRowCount(StoragePath table, AddFile add)
    {
        return add.physicalRows().orElseThrow(() -> new TrinoException(
                DELTA_CLONE_UNSUPPORTED_FEATURE,
                "The table at %s tracks rows (feature rowTracking), which needs a row count for %s, and its statistics have none. Compute statistics with Spark first".formatted(table, add.path())));
    }

    AddFile assign(AddFile add)
    {
        if (!active || add.rowIds().isPresent()) {
            return add;
        }
        RowIds ids = new RowIds(nextFree, version);
        nextFree += requireRowCount(root, add);
        return add.withRowIds(Optional.of(ids));
    }

    Optional<DomainMetadata> newHighWaterMark()
    {
        if (nextFree == firstFree) {
            return Optional.empty();
        }
        return Optional.of(new DomainMetadata(DomainMetadata.ROW_TRACKING, JSON.createObjectNode().put(HIGH_WATER_MARK, nextFree - 1).toString(), false));
    }

    private long highWaterMark(DomainMetadata domain)
    {
        try {
            JsonNode mark = JSON.readTree(domain.configuration()).path(HIGH_WATER_MARK);
            checkArgument(mark.canConvertToLong(), "the domain %s has no %s", domain.domain(), HIGH_WATER_MARK);
            return mark.asLong();
        }
        catch (IOException | IllegalArgumentException e) {
            throw LogErrors.unreadable(root, e);
        }
    }
}
