package io.deltaclone.connector.ddl;

import io.deltaclone.log.TableDefinition;
import io.deltaclone.log.feature.TableSetting;
import io.deltaclone.schema.DeltaField;
import io.trino.spi.TrinoException;

import java.util.Set;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_SCHEMA_CHANGE;
import static java.util.Locale.ENGLISH;

/**
 * Names that a column can't have.
 */
final class ColumnNames
{
    private static final Set<String> CHANGE_FEED = Set.of("_change_type", "_commit_version", "_commit_timestamp");

    private ColumnNames() {}

    static void check(TableDefinition definition)
    {
        for (DeltaField field : definition.schema().fields()) {
            String name = field.name().toLowerCase(ENGLISH);
            if (CHANGE_FEED.contains(name) && definition.setting(TableSetting.CHANGE_DATA_FEED)) {
                throw new TrinoException(DELTA_CLONE_INVALID_SCHEMA_CHANGE, "Column name '%s' belongs to the change data feed. Choose another, or leave the feed off".formatted(name));
            }
        }
    }
}
