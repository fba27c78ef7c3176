package io.deltaclone.operation.merge;

import com.google.common.collect.Maps;
import io.deltaclone.operation.call.CloneRights;
import io.deltaclone.operation.merge.definition.DefinitionChange;
import io.deltaclone.table.definition.ColumnIds;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.schema.DeltaField;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.SchemaTableName;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

/**
 * Asks for the rights that making a merge's changes to its target by hand would need.
 */
@SuppressWarnings("NullAway") // the engine's access control demands a null context
final class MergeRights
{
    private final ConnectorAccessControl access;
    private final SchemaTableName table;
    private final TableDefinition before;
    private final TableDefinition after;

    private MergeRights(ConnectorAccessControl access, SchemaTableName table, MergePlan plan)
    {
        this.access = access;
        this.table = table;
        this.before = plan.sides().into();
        this.after = plan.definition();
    }

    static void check(CloneRights rights, SchemaTableName table, MergePlan plan)
    {
        MergeRights checks = new MergeRights(rights.accessControl(), table, plan);
        checks.checkRows(plan);
        checks.checkColumns();
        checks.checkProperties(!plan.domains().isEmpty());
    }

    private void checkRows(MergePlan plan)
    {
        if (plan.adds()) {
            access.checkCanInsertIntoTable(null, table, Optional.empty());
        }
        if (plan.removes()) {
            access.checkCanDeleteFromTable(null, table, Optional.empty());
        }
    }

    private void checkColumns()
    {
        Map<String, DeltaField> old = byPhysicalName(before);
        Map<String, DeltaField> now = byPhysicalName(after);
        if (!old.keySet().containsAll(now.keySet()) || ColumnIds.highest(before.metadata()) != ColumnIds.highest(after.metadata())) {
            access.checkCanAddColumn(null, table);
        }
        if (!now.keySet().containsAll(old.keySet())) {
            access.checkCanDropColumn(null, table);
        }
        List<String> kept = old.keySet().stream().filter(now::containsKey).toList();
        kept.forEach(name -> checkColumn(old.get(name), now.get(name)));
        if (!kept.equals(now.keySet().stream().filter(old::containsKey).toList())) {
            access.checkCanAlterColumn(null, table);
        }
        if (!before.physicalPartitionNames().equals(after.physicalPartitionNames())) {
            access.checkCanDropTable(null, table);
        }
    }

    private void checkColumn(DeltaField old, DeltaField now)
    {
        if (!old.name().equals(now.name())) {
            access.checkCanRenameColumn(null, table);
        }
        if (!old.comment().equals(now.comment())) {
            access.checkCanSetColumnComment(null, table);
        }
        if (!essence(old).equals(essence(now))) {
            access.checkCanAlterColumn(null, table);
        }
        if (!old.text(DeltaField.IDENTITY_HIGH_WATER_MARK).equals(now.text(DeltaField.IDENTITY_HIGH_WATER_MARK))) {
            access.checkCanInsertIntoTable(null, table, Optional.empty());
        }
    }

    private void checkProperties(boolean changesClustering)
    {
        if (!before.metadata().description().equals(after.metadata().description())) {
            access.checkCanSetTableComment(null, table);
        }
        Map<String, String> now = after.metadata().configuration();
        Map<String, Optional<Object>> changed = DefinitionChange.differingKeys(before.metadata().configuration(), now).stream()
                .filter(key -> !key.equals(TableSetting.MAX_COLUMN_ID))
                .collect(toImmutableMap(key -> key, key -> Optional.ofNullable(now.get(key))));
        if (!changed.isEmpty() || changesClustering || !before.withMetadata(after.metadata()).protocol().equals(after.protocol())) {
            access.checkCanSetTableProperties(null, table, changed);
        }
    }

    private static DeltaField essence(DeltaField field)
    {
        return field.withName("").without(DeltaField.COMMENT).without(DeltaField.IDENTITY_HIGH_WATER_MARK);
    }

    private static Map<String, DeltaField> byPhysicalName(TableDefinition table)
    {
        return Maps.uniqueIndex(table.schema().fields(), field -> field.physicalName(table.mapping()));
    }
}
