package io.deltaclone.write.merge;

import io.deltaclone.format.delta.vector.DeletionVectors;
import io.deltaclone.table.action.DeletionVector;
import io.deltaclone.write.file.NewFile;
import io.deltaclone.write.file.NewFiles;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.UUID;

/**
 * Packs deletion vectors into files in the table's folder. None is stored inline or by absolute path, since other engines' VACUUM
 * mishandles both.
 */
final class VectorWriter
{
    private static final int FORMAT_VERSION = 1;
    private static final int TARGET_FILE_SIZE = 2 << 20;

    private final NewFiles files;
    private final ByteArrayOutputStream buffer = new ByteArrayOutputStream();
    private UUID fileId;

    VectorWriter(NewFiles files)
    {
        this.files = files;
        this.fileId = files.target().id().newFileId();
    }

    /**
     * The vector can be read once {@link #endFile} has been called.
     */
    DeletionVector write(Roaring64NavigableMap rows)
            throws IOException
    {
        if (buffer.size() >= TARGET_FILE_SIZE) {
            endFile();
        }
        if (buffer.size() == 0) {
            buffer.write(FORMAT_VERSION);
        }
        byte[] bitmap = DeletionVectors.serialize(rows);
        DeletionVector vector = DeletionVector.inTable(fileId, buffer.size(), bitmap.length, rows.getLongCardinality());
        DeletionVectors.writeFramed(buffer, bitmap);
        return vector;
    }

    void endFile()
            throws IOException
    {
        if (buffer.size() > 0) {
            NewFile file = files.start(DeletionVector.fileName(fileId));
            buffer.writeTo(file);
            file.publish();
            buffer.reset();
            fileId = files.target().id().newFileId();
        }
    }
}
