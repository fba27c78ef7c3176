package io.deltaclone.operation.schema.base;

import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.lineage.CloneDefinition;
import io.deltaclone.operation.lineage.OwnChanges;
import io.deltaclone.operation.merge.NetChanges;
import io.deltaclone.table.FileComparison;
import io.deltaclone.table.definition.PropertyChanges;
import io.deltaclone.table.definition.RowKey;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.schema.DeltaField;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static com.google.common.collect.ImmutableSetMultimap.toImmutableSetMultimap;

/**
 * Whether tables differ in what a reader gets. Compaction, and writes that cancel out, don't count.
 */
public record TableChanges(NetChanges rows)
{
    // A table's upkeep and its readers rest on these, whichever statement has built its rows
    private static final Set<String> LASTING_PROPERTIES = Stream.of(
                    TableSetting.LOG_RETENTION,
                    TableSetting.LOG_CLEANUP,
                    TableSetting.DELETED_FILE_RETENTION,
                    TableSetting.TRANSACTION_RETENTION,
                    TableSetting.CHECKPOINT_INTERVAL,
                    TableSetting.CHANGE_DATA_FEED,
                    TableSetting.DELETION_VECTORS,
                    TableSetting.IN_COMMIT_TIMESTAMPS)
            .map(TableSetting::key)
            .collect(toImmutableSet());

    /**
     * A phrase for how a table has changed after one of its versions; empty if it has not.
     *
     * @param withDefinition whether its columns and properties count, and not just its rows
     */
    public Optional<String> since(Snapshot table, long version, boolean withDefinition)
    {
        if (version == table.version()) {
            return Optional.empty();
        }
        if (!hasVersion(table, version)) {
            return Optional.of("no longer has version %s in its log, so it may have changed since".formatted(version));
        }
        Snapshot before = table.log().atVersion(version);
        Optional<String> redefined = DefinitionDifference.between(before.definition(), table.definition()).filter(_ -> withDefinition);
        if (redefined.isPresent()) {
            return Optional.of("has been altered since its version %s (%s)".formatted(version, redefined.get()));
        }
        boolean mayDiffer = hasRenewedColumn(before, table) || OwnChanges.changesRowsAfter(table, version);
        boolean changed = mayDiffer && haveOtherRows(before, table);
        return changed ? Optional.of("has changed rows since its version " + version) : Optional.empty();
    }

    /**
     * Whether giving the one table's content to the other would change nothing.
     */
    public boolean isSame(Snapshot source, Snapshot built)
    {
        return DefinitionDifference.between(source.definition(), replacing(source, built)).isEmpty()
                && CloneDefinition.clustering(source).equals(CloneDefinition.clustering(built))
                && !haveOtherRows(source, built);
    }

    boolean isSameAsVersion(Snapshot source, long version, Snapshot built)
    {
        return hasVersion(source, version) && isSame(source.log().atVersion(version), built);
    }

    /**
     * The definition that the source's table gets with the other's content.
     */
    public static TableDefinition replacing(Snapshot source, Snapshot built)
    {
        TableDefinition definition = PropertyChanges.apply(built.definition(), lastingProperties(source, built));
        return CloneDefinition.keepingMapping(definition, source.definition());
    }

    /**
     * Those of the source's properties that stay unless the other table sets them.
     */
    public static Map<String, String> lastingProperties(Snapshot source, Snapshot built)
    {
        boolean keyFits = RowKey.names(source.definition()).stream().allMatch(name -> built.definition().schema().field(name).isPresent());
        return Maps.filterKeys(source.definition().metadata().configuration(), key ->
                !built.definition().metadata().configuration().containsKey(key)
                        && (LASTING_PROPERTIES.contains(key) || (keyFits && key.equals(RowKey.PROPERTY))));
    }

    private static boolean hasVersion(Snapshot table, long version)
    {
        return version <= table.version() && version >= table.log().earliestVersion();
    }

    // A column that has been dropped and added again reads as null from the very same files.
    private boolean haveOtherRows(Snapshot before, Snapshot after)
    {
        return (hasRenewedColumn(before, after) && FileComparison.ofVersions(before, after).keptTotals().files() > 0)
                || rows.differ(before, after);
    }

    private static boolean hasRenewedColumn(Snapshot before, Snapshot after)
    {
        SetMultimap<String, String> old = physicalNames(before.definition());
        return physicalNames(after.definition()).entries().stream()
                .anyMatch(field -> old.containsKey(field.getKey()) && !old.containsEntry(field.getKey(), field.getValue()));
    }

    private static SetMultimap<String, String> physicalNames(TableDefinition table)
    {
        return table.schema().allFields()
                .collect(toImmutableSetMultimap(DeltaField::name, field -> field.physicalName(table.mapping())));
    }
}
