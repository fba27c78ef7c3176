package io.deltaclone.operation.merge.row;

import io.deltaclone.storage.RecordSpool;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Lines of one length, sorted into numbered chapters and kept on disk, so that one chapter at a time can be read back.
 */
final class Chapters
        implements AutoCloseable
{
    private static final int LINES_IN_SHEET = 128;

    private final int lineBytes;
    private final RecordSpool spool;
    private final Map<Integer, Chapter> chapters = new HashMap<>();

    private record Chapter(List<Long> fullSheets, ByteBuffer sheet) {}

    /**
     * @param contents for error messages
     */
    Chapters(String contents, int lineBytes)
    {
        this.lineBytes = lineBytes;
        this.spool = new RecordSpool(contents);
    }

    /**
     * Gives room for one line. Not thread-safe.
     */
    ByteBuffer newLine(int number)
    {
        Chapter chapter = chapters.computeIfAbsent(number, _ ->
                new Chapter(new ArrayList<>(), ByteBuffer.allocate(LINES_IN_SHEET * lineBytes)));
        if (!chapter.sheet().hasRemaining()) {
            chapter.fullSheets().add(spool.append(chapter.sheet().array()));
            chapter.sheet().clear();
        }
        return chapter.sheet();
    }

    /**
     * The numbers of those that have lines.
     */
    List<Integer> numbers()
    {
        return List.copyOf(chapters.keySet());
    }

    /**
     * Several chapters may be read at once, but not while lines are added.
     *
     * @param reader must take exactly one line from the buffer
     */
    void read(int number, Consumer<ByteBuffer> reader)
    {
        Chapter chapter = chapters.get(number);
        if (chapter != null) {
            chapter.fullSheets().forEach(offset -> read(ByteBuffer.wrap(spool.read(offset)), reader));
            read(chapter.sheet().duplicate().flip(), reader);
        }
    }

    private static void read(ByteBuffer sheet, Consumer<ByteBuffer> reader)
    {
        while (sheet.hasRemaining()) {
            reader.accept(sheet);
        }
    }

    @Override
    public void close()
    {
        spool.close();
    }
}
