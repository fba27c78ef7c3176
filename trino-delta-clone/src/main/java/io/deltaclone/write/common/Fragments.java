package io.deltaclone.write.common;

import com.google.common.collect.ImmutableMap;
import io.airlift.json.JsonCodec;
import io.airlift.slice.Slice;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.write.common.Fragment.WrittenFile;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

import static io.airlift.slice.Slices.wrappedBuffer;

/**
 * Everything that the workers of one statement have reported.
 */
public record Fragments(List<Fragment> all)
{
    private static final JsonCodec<Fragment> CODEC = JsonCodec.jsonCodec(Fragment.class);

    public static Fragments decode(Collection<Slice> fragments)
    {
        return new Fragments(fragments.stream().map(fragment -> CODEC.fromJson(fragment.getInput())).toList());
    }

    public Collection<Slice> encode()
    {
        return all.stream().map(fragment -> wrappedBuffer(CODEC.toJsonBytes(fragment))).toList();
    }

    public <T extends Fragment> Stream<T> of(Class<T> kind)
    {
        return all.stream().filter(kind::isInstance).map(kind::cast);
    }

    public <T extends Fragment> long sum(Class<T> kind, ToLongFunction<T> measure)
    {
        return of(kind).mapToLong(measure).sum();
    }

    public Stream<AddFile> newFiles()
    {
        return of(WrittenFile.class).map(WrittenFile::toAction);
    }

    /**
     * Under the names that Spark gives the metrics of a write.
     */
    public Map<String, Long> outputMetrics()
    {
        return ImmutableMap.of(
                "numFiles", of(WrittenFile.class).count(),
                "numOutputRows", sum(WrittenFile.class, WrittenFile::rows),
                "numOutputBytes", sum(WrittenFile.class, WrittenFile::size));
    }
}
