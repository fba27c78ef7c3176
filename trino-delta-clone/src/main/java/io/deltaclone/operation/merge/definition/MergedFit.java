package io.deltaclone.operation.merge.definition;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.deltaclone.operation.merge.side.Side;
import io.deltaclone.operation.merge.side.Sides;
import io.deltaclone.operation.merge.side.Wording;
import io.deltaclone.scan.diff.SchemaFit;
import io.deltaclone.table.FileComparison;
import io.deltaclone.table.definition.ColumnIds;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableFeature;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaType;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * How the files of the three sides go with a merged definition.
 */
public record MergedFit(Sides sides, TableDefinition merged)
{
    private static final Set<TableFeature> WIDENING = Set.of(TableFeature.TYPE_WIDENING, TableFeature.TYPE_WIDENING_PREVIEW);

    /**
     * Whether the rows of all three can be read with its columns, and compared.
     */
    public boolean isComparable()
    {
        return sides.base().fits(merged) && sides.incoming().fits(merged) && suitsTargetFiles();
    }

    /**
     * Whether the target's files can stay as they are.
     */
    public boolean suitsTargetFiles()
    {
        TableDefinition target = sides.target().definition();
        // Without column mapping, a column added later under a lost one's name would show the values that stay in the files
        return sides.target().fits(merged)
                && (keepsTypes(target) || WIDENING.stream().anyMatch(merged::supports))
                && (merged.mapping() != ColumnMapping.NONE || SchemaFit.keepsEveryField(target, merged))
                && !(bringsBackColumn(sides.incoming()) && !bringsBackColumn(sides.target()) && hasRewrittenBase());
    }

    /**
     * Refuses incoming rows that would lose values.
     */
    public void checkIncomingRowsFit()
    {
        Wording wording = sides.wording();
        if (!sides.incoming().fits(merged)) {
            throw wording.conflict("the rows of %s do not fit the schema or partitioning of %s"
                    .formatted(wording.incoming(), wording.target()));
        }
        // A table's own old rows lose nothing by a column that it has dropped since
        if (!sides.incoming().root().equals(sides.target().root()) && !SchemaFit.keepsEveryField(sides.incoming().definition(), merged)) {
            throw wording.conflict("%s has dropped a column, and the changed rows of %s have it"
                    .formatted(wording.target(), wording.incoming()));
        }
    }

    /**
     * Whether the incoming side's data files are valid in the target, or else must have their rows written anew.
     */
    public boolean takesIncomingFiles()
    {
        TableDefinition base = sides.base().definition();
        TableDefinition incoming = sides.incoming().definition();
        TableFeature storedPartitions = TableFeature.MATERIALIZE_PARTITION_COLUMNS;
        return Stream.of(TableSetting.ICEBERG_COMPAT_V1, TableSetting.ICEBERG_COMPAT_V2)
                .allMatch(setting -> !merged.setting(setting) || (base.setting(setting) && incoming.setting(setting)))
                && (!merged.supports(storedPartitions) || base.supports(storedPartitions))
                && keepsTypes(incoming)
                && (merged.mapping() == ColumnMapping.NONE || incoming.mapping() == ColumnMapping.NONE || idsAgree(incoming));
    }

    public boolean takesVectors()
    {
        return merged.setting(TableSetting.DELETION_VECTORS) && merged.supports(TableFeature.DELETION_VECTORS);
    }

    // This connector reads a narrower type than the schema's in any table, but other engines need not.
    private boolean keepsTypes(TableDefinition written)
    {
        Set<Map.Entry<String, List<DeltaType>>> types = DefinitionChange.types(merged);
        Set<String> names = types.stream().map(Map.Entry::getKey).collect(toImmutableSet());
        return DefinitionChange.types(written).stream().allMatch(field -> types.contains(field) || !names.contains(field.getKey()));
    }

    // Each id must mean the same field in the incoming files, or be one that they can't hold.
    private boolean idsAgree(TableDefinition incoming)
    {
        SetMultimap<String, Integer> ids = HashMultimap.create();
        incoming.schema().allFields().forEach(field -> ids.put(field.physicalName(incoming.mapping()), field.mappingId().orElse(0)));
        int highest = ColumnIds.highest(incoming.metadata());
        return merged.schema().allFields().allMatch(field -> {
            Set<Integer> known = ids.get(field.physicalName(merged.mapping()));
            int id = field.mappingId().orElse(0);
            return known.isEmpty() ? id > highest : known.contains(id);
        });
    }

    /**
     * Whether a side has a column again that the base had dropped. Its values stay only in files that nobody has rewritten since.
     */
    public boolean bringsBackColumn(Side side)
    {
        Set<String> inBase = sides.base().physicalNames();
        int highest = sides.lastSharedId();
        ColumnMapping mapping = side.definition().mapping();
        return mapping != ColumnMapping.NONE && side.definition().schema().allFields()
                .anyMatch(field -> field.mappingId().orElse(0) <= highest && !inBase.contains(field.physicalName(mapping)));
    }

    private boolean hasRewrittenBase()
    {
        return FileComparison.ofVersions(sides.base().table(), sides.target().table()).lostTotals().files() > 0;
    }
}
