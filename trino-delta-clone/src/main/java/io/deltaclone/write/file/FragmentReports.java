package io.deltaclone.write.file;

import io.airlift.slice.Slice;
import io.deltaclone.error.Failures;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.write.common.Fragment;
import io.deltaclone.write.common.Fragments;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;

import static io.airlift.slice.Slices.utf8Slice;
import static io.airlift.slice.Slices.wrappedBuffer;
import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * How a sink's fragments reach the coordinator. The engine keeps all that the sinks return on its heap, so a long list goes through a file
 * in the table's folder instead.
 */
public final class FragmentReports
{
    private static final int MOST_RETURNED = 100;
    private static final String PREFIX = "written-";

    private FragmentReports() {}

    public static Collection<Slice> encode(List<Fragment> fragments, NewFiles files)
    {
        if (fragments.size() <= MOST_RETURNED) {
            return fragments.stream().map(fragment -> wrappedBuffer(Fragments.toBytes(fragment))).toList();
        }
        String name = PREFIX + files.target().id().newFileId() + ".json";
        NewFile list = files.start(name);
        try {
            for (Fragment fragment : fragments) {
                list.write(Fragments.toBytes(fragment));
                list.write('\n');
            }
            list.publish();
        }
        catch (IOException e) {
            throw files.failure(e);
        }
        return List.of(utf8Slice(name));
    }

    /**
     * Deletes the files that it has read.
     */
    public static void decode(Collection<Slice> reported, Storage storage, StoragePath root, Consumer<byte[]> fragments)
    {
        for (Slice report : reported) {
            if (!report.toStringUtf8().startsWith(PREFIX)) {
                fragments.accept(report.getBytes());
                continue;
            }
            StoragePath list = root.child(report.toStringUtf8());
            try {
                try (BufferedReader lines = new BufferedReader(new InputStreamReader(storage.inputFile(list).newStream(), UTF_8))) {
                    lines.lines().forEach(line -> fragments.accept(line.getBytes(UTF_8)));
                }
                storage.delete(List.of(list));
            }
            catch (IOException | UncheckedIOException e) {
                throw Failures.ofStorage("read", list, e);
            }
        }
    }
}
