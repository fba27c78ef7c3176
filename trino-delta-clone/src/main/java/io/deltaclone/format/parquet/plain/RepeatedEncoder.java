package io.deltaclone.format.parquet.plain;

import io.airlift.slice.Slice;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.List;

/**
 * A list or a map of primitive values.
 */
final class RepeatedEncoder
        implements ColumnEncoder
{
    private final int definitionLevel;
    private final LeafEncoder[] members;
    private final LevelRuns repetitions = new LevelRuns();

    RepeatedEncoder(GroupType entry, int definitionLevel)
    {
        this.definitionLevel = definitionLevel;
        this.members = entry.getFields().stream()
                .map(member -> new LeafEncoder(member.asPrimitiveType(), definitionLevel + (member.isRepetition(Type.Repetition.OPTIONAL) ? 2 : 1)))
                .toArray(LeafEncoder[]::new);
    }

    @Override
    public void add(@Nullable Object value)
    {
        if (!(value instanceof Object[] values) || values.length == 0) {
            addNulls(value == null ? definitionLevel - 1 : definitionLevel, 1);
            return;
        }
        for (int first = 0; first < values.length; first += members.length) {
            repetitions.add(first == 0 ? 0 : 1, 1);
            for (int member = 0; member < members.length; member++) {
                members[member].add(values[first + member]);
            }
        }
    }

    @Override
    public void addNulls(int definitionLevel, int rows)
    {
        repetitions.add(0, rows);
        for (LeafEncoder member : members) {
            member.addNulls(definitionLevel, rows);
        }
    }

    @Override
    public void finish(PageCompressor compressor, List<EncodedPage> pages)
            throws IOException
    {
        Slice levels = repetitions.finish();
        for (LeafEncoder member : members) {
            pages.add(member.finish(compressor, levels));
        }
    }
}
