package io.deltaclone.format.delta.checkpoint;

import io.deltaclone.format.delta.json.ActionKind;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableFeature;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The columns of one table's checkpoint, with statistics in the forms that the table asks for.
 */
record CheckpointLayout(boolean statsAsJson, Optional<DeltaStruct> parsedPartition, Optional<DeltaStruct> parsedStats, boolean v2)
{
    /**
     * In the order of their columns.
     */
    static final List<ActionKind> KINDS = List.of(ActionKind.TRANSACTION, ActionKind.ADD, ActionKind.REMOVE, ActionKind.METADATA, ActionKind.PROTOCOL, ActionKind.DOMAIN);

    static CheckpointLayout of(TableDefinition table)
    {
        boolean asStruct = table.setting(TableSetting.STATS_AS_STRUCT);
        return new CheckpointLayout(
                // Deletion vectors and row tracking need the row counts, so one form must stay
                table.setting(TableSetting.STATS_AS_JSON) || !asStruct,
                Optional.of(CheckpointSchema.parsedPartition(table)).filter(partition -> asStruct && !partition.fields().isEmpty()),
                asStruct ? Optional.of(CheckpointSchema.parsedStats(table)) : Optional.empty(),
                table.supports(TableFeature.V2_CHECKPOINT) && table.setting(TableSetting.CHECKPOINT_POLICY).equals("v2"));
    }

    DeltaStruct columns()
    {
        List<DeltaField> fields = new ArrayList<>();
        KINDS.forEach(kind -> fields.add(DeltaField.of(kind.key(), kind == ActionKind.ADD ? add() : CheckpointSchema.of(kind))));
        if (v2) {
            fields.add(CheckpointSchema.CHECKPOINT_METADATA);
            fields.add(DeltaField.of(ActionKind.SIDECAR.key(), CheckpointSchema.of(ActionKind.SIDECAR)));
        }
        return new DeltaStruct(fields);
    }

    DeltaStruct add()
    {
        List<DeltaField> fields = new ArrayList<>(CheckpointSchema.of(ActionKind.ADD).fields());
        if (statsAsJson) {
            fields.add(CheckpointSchema.text(CheckpointSchema.STATS));
        }
        parsedPartition.ifPresent(struct -> fields.add(DeltaField.of(CheckpointSchema.PARSED_PARTITION, struct)));
        parsedStats.ifPresent(struct -> fields.add(DeltaField.of(CheckpointSchema.PARSED_STATS, struct)));
        return new DeltaStruct(fields);
    }
}
