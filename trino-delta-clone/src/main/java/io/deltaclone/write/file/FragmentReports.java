package io.deltaclone.write.file;

import io.airlift.slice.Slice;
import io.deltaclone.error.Failures;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.write.common.Fragment;
import io.deltaclone.write.common.Fragments;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;

import static io.airlift.slice.Slices.utf8Slice;
import static io.airlift.slice.Slices.wrappedBuffer;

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
        String name = PREFIX + files.target().id().newFileId() + ".bin";
        NewFile list = files.start(name);
        try {
            DataOutputStream output = new DataOutputStream(list);
            output.writeInt(fragments.size());
            for (Fragment fragment : fragments) {
                byte[] bytes = Fragments.toBytes(fragment);
                output.writeInt(bytes.length);
                output.write(bytes);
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
                try (DataInputStream input = new DataInputStream(new BufferedInputStream(storage.inputFile(list).newStream()))) {
                    for (int left = input.readInt(); left > 0; left--) {
                        fragments.accept(input.readNBytes(input.readInt()));
                    }
                }
                storage.delete(List.of(list));
            }
            catch (IOException e) {
                throw Failures.ofStorage("read", list, e);
            }
        }
    }
}
