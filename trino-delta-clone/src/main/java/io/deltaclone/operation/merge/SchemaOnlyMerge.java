package io.deltaclone.operation.merge;

import com.google.common.collect.Maps;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.lineage.BaseSchema;
import io.deltaclone.operation.lineage.CloneBase;
import io.deltaclone.operation.lineage.CloneDefinition;
import io.deltaclone.operation.lineage.OwnChanges;
import io.deltaclone.operation.merge.definition.DefinitionMerge;
import io.deltaclone.operation.merge.definition.MergedFit;
import io.deltaclone.operation.merge.definition.NewRules;
import io.deltaclone.operation.merge.definition.SourceColumns;
import io.deltaclone.operation.merge.side.Side;
import io.deltaclone.operation.merge.side.Sides;
import io.deltaclone.operation.merge.side.Wording;
import io.deltaclone.scan.TypeChanges;
import io.deltaclone.scan.diff.SchemaFit;
import io.deltaclone.table.TableName;
import io.deltaclone.table.TableVersion;
import io.deltaclone.table.definition.ColumnIds;
import io.deltaclone.table.definition.PropertyChanges;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.write.common.ClusteringColumns;
import io.deltaclone.write.expression.term.Environment;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static java.util.stream.Collectors.joining;

/**
 * Merges a source's columns into its Delta clone, whose files stay as they are.
 *
 * @param base the version with the base's rows
 * @param written the definition that its files were written with, in the clone's terms
 * @param lineage the clone's, with a base that has been moved past any publish
 */
public record SchemaOnlyMerge(Snapshot head, Lineage lineage, Snapshot base, TableDefinition written, TableVersion source, Wording wording)
{
    public static SchemaOnlyMerge of(TableName name, Snapshot clone, Lineage lineage, TableVersion source, Wording wording)
    {
        if (!(source instanceof Snapshot delta)) {
            Snapshot base = CloneBase.load(clone, lineage.baseVersion(), name);
            return new SchemaOnlyMerge(clone, lineage, base, base.definition(), source, wording);
        }
        Branch branch = Branch.of(name, clone, lineage, delta);
        // A source that has lost a publish lacks that publish's columns, and has not dropped them
        branch.checkEarlierPublishes(wording);
        Lineage moved = branch.baseVersion() == lineage.baseVersion()
                ? lineage
                : lineage.withBase(lineage.sourceVersion(), branch.baseVersion(), false);
        return new SchemaOnlyMerge(clone, moved, branch.base(), branch.baseAsWritten(), source, wording);
    }

    /**
     * The definition that the clone is to have; empty if the source's columns are as it last took them in.
     */
    public Optional<TableDefinition> merge(Call call, Merger merger)
    {
        TableDefinition before = BaseSchema.ofBase(head, lineage.baseVersion(), written);
        TableDefinition seen = CloneDefinition.asInClone(source, lineage);
        if (lineage.sourceFormat() == SourceFormat.ICEBERG) {
            seen = SourceColumns.withNewFieldsNamedById(seen, written);
        }
        TableDefinition taken = new SourceColumns(seen, before, head.definition(), wording).onBase();
        if (taken.equals(before)) {
            return Optional.empty();
        }
        checkNoColumnIsBack(before, seen);

        // As in every merge, the result is the source with the clone's changes. No id needs to change any more
        Side baseSide = Side.base("base", base, before);
        Side clone = new Side("clone", head, head.definition(), true);
        Set<String> overridden = lineage.overrides().keySet();
        Sides sides = new Sides(baseSide, clone, Side.base("source", base, taken), taken, overridden, wording, Integer.MAX_VALUE);
        TableDefinition merged = inClone(DefinitionMerge.of(sides).merge(), taken);

        checkKeepsValues(merged);
        checkFilesFit(new Sides(baseSide, baseSide, clone, head.definition(), overridden, wording), merged);
        NewRules.of(merged, clone).check(Environment.of(call.session()), wording, wording.incoming(), consumer ->
                merger.rowReader(call, sides).forEachRow(clone, merged, consumer));
        return Optional.of(merged);
    }

    private TableDefinition inClone(TableDefinition merged, TableDefinition taken)
    {
        TableDefinition changed = BaseSchema.of(taken.protocol(), merged.metadata()).applyTo(head.definition());
        Map<String, String> properties = new HashMap<>(changed.metadata().configuration());
        properties.keySet().removeIf(lineage::isOverridden);
        properties.putAll(Maps.filterKeys(head.definition().metadata().configuration(), lineage::isOverridden));
        Lineage recorded = lineage.withBaseSchema(Optional.of(BaseSchema.of(taken.protocol(), taken.metadata()).toJson()));
        TableDefinition result = new TableDefinition(changed.protocol(), head.definition().metadata())
                .withMetadata(changed.metadata().withConfiguration(recorded.movedIn(properties)));
        PropertyChanges.checkCombination(result);
        return result;
    }

    // The files that the clone has rewritten without the column would show nulls for it, and a publish would pass those on.
    private void checkNoColumnIsBack(TableDefinition before, TableDefinition seen)
    {
        Set<String> present = Side.physicalNames(before);
        Set<String> once = Side.physicalNames(written);
        int lastOldId = lastIdWhenParted();
        seen.schema().allFields()
                .filter(field -> !present.contains(field.physicalName(seen.mapping())))
                .filter(field -> once.contains(field.physicalName(seen.mapping()))
                        || field.mappingId().orElse(Integer.MAX_VALUE) <= lastOldId)
                .findFirst()
                .ifPresent(field -> {
                    throw wording.refusal(wording.conflictCode(), ("the source has brought back the dropped column %s, whose values come "
                            + "only with its rows. Nothing was changed. Refresh without schema_only").formatted(field.name()));
                });
    }

    // The highest column id of a Delta source, at the version that the clone last took rows from.
    private int lastIdWhenParted()
    {
        if (!(source instanceof Snapshot delta) || delta.definition().mapping() == ColumnMapping.NONE) {
            return 0;
        }
        long parted = lineage.sourceVersion();
        TableDefinition then = parted >= delta.log().earliestVersion() && parted <= delta.version()
                ? delta.log().atVersion(parted).definition()
                : written;
        return then.mapping() == ColumnMapping.NONE ? 0 : ColumnIds.highest(then.metadata());
    }

    private void checkKeepsValues(TableDefinition merged)
    {
        TableDefinition now = head.definition();
        if (SchemaFit.keepsEveryField(now, merged)) {
            return;
        }
        Set<String> kept = Side.physicalNames(merged);
        String lost = now.schema().allFields()
                .filter(field -> !kept.contains(field.physicalName(now.mapping())))
                .map(DeltaField::name)
                .collect(joining(", "));
        if (lineage.baseInSource() || OwnChanges.changesRowsAfter(head, lineage.baseVersion())) {
            throw wording.conflict("the source has dropped %s, in which the rows that the clone has changed may have values"
                    .formatted(lost));
        }
        if (!ClusteringColumns.of(head).stream().allMatch(kept::containsAll)) {
            throw wording.conflict("the source has dropped %s, and the clone is clustered by that".formatted(lost));
        }
    }

    private void checkFilesFit(Sides sides, TableDefinition merged)
    {
        TableDefinition now = head.definition();
        // A type that the source has changed by rewriting its files must not meet narrower ones from the clone in a publish
        TableDefinition withSourceFeatures = new TableDefinition(source.definition().protocol(), merged.metadata());
        if (!TypeChanges.isReadableAs(now.schema(), now.mapping(), merged.schema(), merged.mapping())
                || !new MergedFit(sides, merged).suitsTargetFiles()
                || !new MergedFit(sides, withSourceFeatures).suitsTargetFiles()) {
            throw wording.conflict("the source has replaced or removed a column, or changed its type, in a way that needs other files "
                    + "than the clone's");
        }
    }
}
