package io.deltaclone.scan.skipping;

import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.schema.TrinoTypes;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.type.Type;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static java.util.stream.Collectors.joining;

/**
 * A column of a scan: one of the table's, a field within one, or a hidden one.
 *
 * @param field for a field within a struct, its top-level column with all other fields pruned away
 * @param depth how many structs lie between the column and the field that is read
 */
public record Column(DeltaField field, int depth, Kind kind)
        implements ColumnHandle
{
    public enum Kind
    {
        TABLE,
        PATH,
        FILE_SIZE,
        FILE_MODIFIED_TIME,
        ROW_INDEX,
        ROW_ID,
        ROW_COMMIT_VERSION,
        MERGE_ROW_ID,
        // Put together from other columns once they have been read
        STORED_VALUES,
    }

    public static final Column PATH = hidden("$path", Primitive.STRING, Kind.PATH);
    public static final Column FILE_SIZE = hidden("$file_size", Primitive.LONG, Kind.FILE_SIZE);
    public static final Column FILE_MODIFIED_TIME = hidden("$file_modified_time", Primitive.TIMESTAMP, Kind.FILE_MODIFIED_TIME);
    public static final Column ROW_INDEX = hidden("$row_index", Primitive.LONG, Kind.ROW_INDEX);
    public static final Column ROW_ID = hidden("$row_id", Primitive.LONG, Kind.ROW_ID);
    public static final Column ROW_COMMIT_VERSION = hidden("$row_commit_version", Primitive.LONG, Kind.ROW_COMMIT_VERSION);
    /**
     * The row's {@link DataFile} as JSON, its position in that file, and its row id if the table tracks rows.
     */
    public static final Column MERGE_ROW_ID = hidden(
            "$merge_row_id",
            DeltaStruct.of(DeltaField.of("file", Primitive.STRING), DeltaField.of("position", Primitive.LONG), DeltaField.of("row_id", Primitive.LONG)),
            Kind.MERGE_ROW_ID);

    public static Column of(DeltaField field)
    {
        return new Column(field, 0, Kind.TABLE);
    }

    /**
     * The table's columns, followed by the hidden ones whose names they leave free.
     */
    public static List<Column> all(TableDefinition table)
    {
        Stream<Column> hidden = Stream.concat(
                Stream.of(PATH, FILE_SIZE, FILE_MODIFIED_TIME, ROW_INDEX),
                table.setting(TableSetting.ROW_TRACKING) ? Stream.of(ROW_ID, ROW_COMMIT_VERSION) : Stream.empty());
        return Stream.concat(table.schema().fields().stream().map(Column::of), hidden.filter(column -> table.schema().field(column.name()).isEmpty()))
                .collect(toImmutableList());
    }

    private static Column hidden(String name, DeltaType type, Kind kind)
    {
        return new Column(DeltaField.of(name, type), 0, kind);
    }

    /**
     * One field of this struct.
     */
    public Column child(int index)
    {
        List<DeltaField> path = path();
        DeltaField pruned = ((DeltaStruct) path.getLast().type()).fields().get(index);
        for (DeltaField parent : path.reversed()) {
            pruned = parent.withType(DeltaStruct.of(pruned));
        }
        return new Column(pruned, depth + 1, kind);
    }

    /**
     * The fields from the top-level column down to the one that is read.
     */
    public List<DeltaField> path()
    {
        List<DeltaField> path = new ArrayList<>(List.of(field));
        while (path.size() <= depth) {
            path.add(((DeltaStruct) path.getLast().type()).fields().getFirst());
        }
        return path;
    }

    public DeltaField leaf()
    {
        return path().getLast();
    }

    public String name()
    {
        return path().stream().map(DeltaField::name).collect(joining("."));
    }

    public Type type()
    {
        return kind == Kind.FILE_MODIFIED_TIME ? TIMESTAMP_TZ_MILLIS : TrinoTypes.toTrino(leaf().type());
    }

    public ColumnMetadata metadata()
    {
        return ColumnMetadata.builder()
                .setName(name())
                .setType(type())
                .setNullable(path().stream().anyMatch(DeltaField::nullable))
                .setComment(leaf().comment())
                .setHidden(kind != Kind.TABLE)
                .build();
    }

    public boolean partitions(TableDefinition table)
    {
        return kind == Kind.TABLE && table.partitionFields().stream().anyMatch(partition -> partition.name().equals(field.name()));
    }

    /**
     * Whether the log gives the value, which is then the same for all rows of a file.
     */
    public boolean comesFromLog(TableDefinition table)
    {
        return kind == Kind.PATH || kind == Kind.FILE_SIZE || kind == Kind.FILE_MODIFIED_TIME || partitions(table);
    }

    @Override
    public String toString()
    {
        return name() + ":" + type().getDisplayName();
    }
}
