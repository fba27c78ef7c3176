package io.deltaclone.write.common;

import com.google.common.collect.ImmutableMap;
import io.airlift.json.JsonCodec;
import io.deltaclone.storage.RecordSpool;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.write.common.Fragment.WrittenFile;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * Everything that the workers of one statement have reported. It lies on disk once it is large. Thread-safe.
 */
public final class Fragments
        implements AutoCloseable
{
    private static final JsonCodec<Fragment> CODEC = JsonCodec.jsonCodec(Fragment.class);

    private final Map<Class<? extends Fragment>, RecordSpool> byKind = new ConcurrentHashMap<>();

    public static byte[] toBytes(Fragment fragment)
    {
        return CODEC.toJsonBytes(fragment);
    }

    public static Fragment fromBytes(byte[] fragment)
    {
        return CODEC.fromJson(fragment);
    }

    public void add(byte[] fragment)
    {
        byKind.computeIfAbsent(CODEC.fromJson(fragment).getClass(), _ -> new RecordSpool("the list of written files")).append(fragment);
    }

    public <T extends Fragment> Stream<T> of(Class<T> kind)
    {
        RecordSpool spool = byKind.get(kind);
        return spool == null ? Stream.empty() : spool.records().map(CODEC::fromJson).map(kind::cast);
    }

    @Override
    public void close()
    {
        byKind.values().forEach(RecordSpool::close);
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
