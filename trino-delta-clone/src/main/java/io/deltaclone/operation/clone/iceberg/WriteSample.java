package io.deltaclone.operation.clone.iceberg;

import io.deltaclone.table.action.AddFile;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Picks one file of each write, since the files of a write store their columns alike. A log does not say who wrote a file, so writes are
 * told apart by the form of their files' names and by their time. The more there are, the longer the period that counts as one.
 * Not thread-safe.
 */
final class WriteSample
{
    private final int limit;
    private Map<Write, AddFile> picked = new HashMap<>();
    // A period is 2 to this power of milliseconds
    private int periodBits = 10;

    private record Write(int nameForm, long period) {}

    WriteSample(int limit)
    {
        this.limit = limit;
    }

    void see(AddFile add)
    {
        if (hasTooManyForms()) {
            return;
        }
        picked.computeIfAbsent(new Write(nameForm(add.path()), add.modificationTime() >>> periodBits), _ -> add.withoutStats());
        while (picked.size() > limit && periodBits < Long.SIZE - 1) {
            Map<Write, AddFile> fewer = new HashMap<>();
            picked.forEach((write, file) -> fewer.putIfAbsent(new Write(write.nameForm(), write.period() >>> 1), file));
            picked = fewer;
            periodBits++;
        }
    }

    /**
     * Whether the names alone tell more writes apart than the limit allows, so that some have no file in the sample.
     */
    boolean hasTooManyForms()
    {
        return picked.size() > limit;
    }

    Stream<AddFile> files()
    {
        return picked.values().stream();
    }

    // A hash of the name's punctuation, and of the letters in its extensions, which often name the codec.
    private static int nameForm(String path)
    {
        int form = 0;
        boolean inExtension = false;
        for (int index = path.lastIndexOf('/') + 1; index < path.length(); index++) {
            char next = path.charAt(index);
            if (!Character.isLetterOrDigit(next)) {
                inExtension = next == '.';
                form = 31 * form + next;
            }
            else if (inExtension && Character.isLetter(next)) {
                form = 31 * form + next;
            }
        }
        return form;
    }
}
