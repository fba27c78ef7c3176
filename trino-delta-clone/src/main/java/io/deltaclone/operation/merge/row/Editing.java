package io.deltaclone.operation.merge.row;

import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import io.deltaclone.job.work.Routine;
import io.deltaclone.job.work.Site;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.write.common.Fragment;
import io.deltaclone.write.common.Fragment.FileChange;
import io.deltaclone.write.common.Fragments;
import io.deltaclone.write.common.WriteTarget;
import io.deltaclone.write.file.NewFiles;
import io.deltaclone.write.merge.ChangeWriter;
import io.deltaclone.write.merge.RemovedRows;
import io.deltaclone.write.merge.RowRemover;
import io.trino.spi.Page;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Writes the files that add some rows to a merge's target, or remove some from it. The results are fragments.
 *
 * @param storage that of the output's folder
 * @param target the folder of the table whose files lose rows
 */
public record Editing(Storage storage, WriteTarget output, StoragePath target, boolean removes, boolean withFeed)
        implements Routine<Editing.Share>
{
    /**
     * @param positions as {@link Roaring64NavigableMap#serialize} writes them
     */
    public record Rows(PartSource source, byte[] positions)
    {
        static Rows of(PartSource source, Roaring64NavigableMap positions)
        {
            ByteArrayDataOutput bytes = ByteStreams.newDataOutput();
            try {
                positions.serialize(bytes);
            }
            catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return new Rows(source, bytes.toByteArray());
        }

        private Roaring64NavigableMap bitmap()
        {
            Roaring64NavigableMap bitmap = new Roaring64NavigableMap();
            try {
                bitmap.deserialize(ByteStreams.newDataInput(positions));
            }
            catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return bitmap;
        }
    }

    public record Share(List<Rows> parts) {}

    @Override
    public Class<Share> taskType()
    {
        return Share.class;
    }

    @Override
    public boolean computes()
    {
        return true;
    }

    @Override
    public long bytes(Share share)
    {
        return share.parts().stream().mapToLong(rows -> rows.source().rows().file().size()).sum();
    }

    @Override
    public void run(Site site, Share share, Consumer<byte[]> results)
    {
        NewFiles files = new NewFiles(storage, output);
        List<Fragment> fragments = new ArrayList<>();
        try {
            ChangeWriter changes = site.sinks().changeWriter(site.session(), files, withFeed);
            if (removes) {
                fragments.addAll(remove(site, share, files, changes));
            }
            else {
                add(site, share, changes);
            }
            fragments.addAll(changes.finish());
            site.checkCancelled().run();
        }
        catch (RuntimeException e) {
            files.discardAll();
            throw e;
        }
        fragments.forEach(fragment -> results.accept(Fragments.toBytes(fragment)));
    }

    private List<FileChange> remove(Site site, Share share, NewFiles files, ChangeWriter changes)
    {
        Storage targetStorage = share.parts().getFirst().source().storage();
        return new RowRemover(site.session(), site.reader(), targetStorage, target, files, changes)
                .remove(share.parts().stream().map(rows -> RemovedRows.deleted(rows.source().rows().file(), rows.bitmap())).toList());
    }

    private static void add(Site site, Share share, ChangeWriter changes)
    {
        for (Rows rows : share.parts()) {
            try (Stream<Page> pages = rows.source().pages(site, rows.bitmap())) {
                pages.forEach(changes::inserted);
            }
        }
    }
}
