package io.deltaclone.format.parquet.plain;

import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.List;

import static com.google.common.base.Preconditions.checkArgument;

/**
 * A caller may also give each {@link #field} its value, and the struct is then not null in that row.
 */
public final class StructEncoder
        implements ColumnEncoder
{
    private final int definitionLevel;
    private final ColumnEncoder[] fields;

    StructEncoder(GroupType type, int definitionLevel)
    {
        this.definitionLevel = definitionLevel;
        this.fields = type.getFields().stream().map(field -> encoderOf(field, definitionLevel + 1)).toArray(ColumnEncoder[]::new);
    }

    private static ColumnEncoder encoderOf(Type field, int definitionLevel)
    {
        checkArgument(field.isRepetition(Type.Repetition.OPTIONAL), "%s is not optional", field);
        if (field.isPrimitive()) {
            return new LeafEncoder(field.asPrimitiveType(), definitionLevel);
        }
        GroupType group = field.asGroupType();
        return group.getType(0).isRepetition(Type.Repetition.REPEATED) ? new RepeatedEncoder(group.getType(0).asGroupType(), definitionLevel) : new StructEncoder(group, definitionLevel);
    }

    public ColumnEncoder field(int index)
    {
        return fields[index];
    }

    @Override
    public void add(@Nullable Object value)
    {
        if (value == null) {
            addNulls(definitionLevel - 1, 1);
            return;
        }
        Object[] values = (Object[]) value;
        for (int index = 0; index < fields.length; index++) {
            fields[index].add(values[index]);
        }
    }

    @Override
    public void addNulls(int definitionLevel, int rows)
    {
        for (ColumnEncoder field : fields) {
            field.addNulls(definitionLevel, rows);
        }
    }

    @Override
    public void finish(PageCompressor compressor, List<EncodedPage> pages)
            throws IOException
    {
        for (ColumnEncoder field : fields) {
            field.finish(compressor, pages);
        }
    }
}
