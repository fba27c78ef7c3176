package io.deltaclone.format.delta.checkpoint;

import io.deltaclone.format.delta.json.ActionKind;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.MapOf;
import io.deltaclone.table.schema.DeltaType.Primitive;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/**
 * The columns of a checkpoint.
 */
final class CheckpointSchema
{
    static final String STATS = "stats";
    static final String PARSED_STATS = "stats_parsed";
    static final String PARSED_PARTITION = "partitionValues_parsed";

    private static final DeltaType TEXT_MAP = new MapOf(Primitive.STRING, Primitive.STRING, true);
    // Each column of the struct adds some 400 bytes to the footer for each row group
    private static final int MAX_REPEATED_COLUMNS = 128;
    private static final DeltaType TEXT_LIST = new ArrayOf(Primitive.STRING, true);

    // The codecs rely on the order of the fields of these two
    private static final DeltaStruct DELETION_VECTOR = DeltaStruct.of(text("storageType"), text("pathOrInlineDv"), integer("offset"), integer("sizeInBytes"), number("cardinality"));
    static final DeltaField CHECKPOINT_METADATA = DeltaField.of("checkpointMetadata", DeltaStruct.of(number("version"), map("tags")));

    private CheckpointSchema() {}

    /**
     * An add is given without its statistics, whose forms vary.
     */
    static DeltaStruct of(ActionKind kind)
    {
        DeltaField vector = DeltaField.of("deletionVector", DELETION_VECTOR);
        return switch (kind) {
            case ADD -> DeltaStruct.of(
                    text("path"),
                    map("partitionValues"),
                    number("size"),
                    number("modificationTime"),
                    flag("dataChange"),
                    map("tags"),
                    vector,
                    number("baseRowId"),
                    number("defaultRowCommitVersion"),
                    text("clusteringProvider"));
            case REMOVE -> DeltaStruct.of(
                    text("path"),
                    number("deletionTimestamp"),
                    flag("dataChange"),
                    flag("extendedFileMetadata"),
                    map("partitionValues"),
                    number("size"),
                    vector,
                    number("baseRowId"),
                    number("defaultRowCommitVersion"));
            case METADATA -> DeltaStruct.of(
                    text("id"),
                    text("name"),
                    text("description"),
                    DeltaField.of("format", DeltaStruct.of(text("provider"), map("options"))),
                    text("schemaString"),
                    list("partitionColumns"),
                    map("configuration"),
                    number("createdTime"));
            case PROTOCOL -> DeltaStruct.of(integer("minReaderVersion"), integer("minWriterVersion"), list("readerFeatures"), list("writerFeatures"));
            case TRANSACTION -> DeltaStruct.of(text("appId"), number("version"), number("lastUpdated"));
            case DOMAIN -> DeltaStruct.of(text("domain"), text("configuration"), flag("removed"));
            case SIDECAR -> DeltaStruct.of(text("path"), number("sizeInBytes"), number("modificationTime"), map("tags"));
            case CHANGE_FILE, COMMIT_INFO -> throw new IllegalArgumentException("A checkpoint has no " + kind.key());
        };
    }

    /**
     * What is read of a tombstone: which file went and when, and its size if that is stored as one. Nothing needs the other fields,
     * and writers get them wrong: delta-rs puts nulls among partition values that it declares to have none.
     */
    static DeltaStruct tombstone(DeltaStruct fileSchema)
    {
        Set<String> names = new HashSet<>(Set.of("path", "deletionTimestamp", "deletionVector"));
        if (fileSchema.field(ActionKind.REMOVE.key()).map(DeltaField::type).orElse(Primitive.VOID) instanceof DeltaStruct stored) {
            stored.field("size").filter(size -> size.type() == Primitive.LONG).ifPresent(_ -> names.add("size"));
        }
        return new DeltaStruct(of(ActionKind.REMOVE).fields().stream().filter(field -> names.contains(field.name())).toList());
    }

    static DeltaStruct parsedPartition(TableDefinition table)
    {
        return new DeltaStruct(table.partitionFields().stream()
                .filter(field -> hasBounds(field.type()) || field.type() == Primitive.BINARY)
                .map(field -> DeltaField.of(field.physicalName(table.mapping()), field.type()))
                .toList());
    }

    static DeltaStruct parsedStats(TableDefinition table)
    {
        // Where the struct is the only form, it must have room for every column
        long room = table.setting(TableSetting.STATS_AS_JSON) ? MAX_REPEATED_COLUMNS : Long.MAX_VALUE;
        long indexed = table.setting(TableSetting.INDEXED_COLUMNS);
        boolean everyColumn = indexed < 0 || !table.setting(TableSetting.STATS_AS_JSON) || table.metadata().configuration().containsKey(TableSetting.STATS_COLUMNS);
        DeltaStruct columns = firstLeaves(table.dataFields(), table.mapping(), new AtomicLong(Math.min(everyColumn ? Long.MAX_VALUE : indexed, room)));
        Optional<DeltaType> bounds = mapLeaves(columns, type -> Optional.of(type).filter(CheckpointSchema::hasBounds));

        List<DeltaField> fields = new ArrayList<>(List.of(number("numRecords")));
        bounds.ifPresent(type -> fields.addAll(List.of(DeltaField.of("minValues", type), DeltaField.of("maxValues", type))));
        mapLeaves(columns, _ -> Optional.of(Primitive.LONG)).ifPresent(type -> fields.add(DeltaField.of("nullCount", type)));
        fields.add(flag("tightBounds"));
        return new DeltaStruct(fields);
    }

    private static DeltaStruct firstLeaves(List<DeltaField> fields, ColumnMapping mapping, AtomicLong remaining)
    {
        List<DeltaField> kept = new ArrayList<>();
        for (DeltaField field : fields) {
            if (field.type() instanceof DeltaStruct struct) {
                kept.add(DeltaField.of(field.physicalName(mapping), firstLeaves(struct.fields(), mapping, remaining)));
            }
            else if (remaining.getAndDecrement() > 0) {
                kept.add(DeltaField.of(field.physicalName(mapping), field.type()));
            }
        }
        return new DeltaStruct(kept);
    }

    private static Optional<DeltaType> mapLeaves(DeltaType type, Function<DeltaType, Optional<DeltaType>> leaf)
    {
        if (!(type instanceof DeltaStruct struct)) {
            return leaf.apply(type);
        }
        List<DeltaField> fields = struct.fields().stream().flatMap(field -> mapLeaves(field.type(), leaf).map(field::withType).stream()).toList();
        return fields.isEmpty() ? Optional.empty() : Optional.of(new DeltaStruct(fields));
    }

    private static boolean hasBounds(DeltaType type)
    {
        return type instanceof DeltaType.Decimal || (type instanceof Primitive && type != Primitive.BINARY && type != Primitive.VARIANT && type != Primitive.VOID);
    }

    static DeltaField text(String name)
    {
        return DeltaField.of(name, Primitive.STRING);
    }

    private static DeltaField number(String name)
    {
        return DeltaField.of(name, Primitive.LONG);
    }

    private static DeltaField integer(String name)
    {
        return DeltaField.of(name, Primitive.INTEGER);
    }

    private static DeltaField flag(String name)
    {
        return DeltaField.of(name, Primitive.BOOLEAN);
    }

    private static DeltaField map(String name)
    {
        return DeltaField.of(name, TEXT_MAP);
    }

    private static DeltaField list(String name)
    {
        return DeltaField.of(name, TEXT_LIST);
    }
}
