package io.deltaclone.format.delta.vector;

import io.deltaclone.format.parquet.ParquetFailures;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.DeletionVector;
import io.deltaclone.table.definition.TableDefinition;
import io.trino.filesystem.TrinoInput;
import io.trino.filesystem.TrinoInputFile;
import io.trino.spi.TrinoException;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.zip.CRC32;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_DELETION_VECTOR;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;

/**
 * Loads the bitmaps of deletion vectors, and writes them in the protocol's portable format.
 */
public final class DeletionVectors
{
    private static final int PORTABLE_MAGIC = 1681511377;
    private static final int NATIVE_MAGIC = 1681511376;
    // A vector file starts with one byte for its format version
    private static final int FIRST_OFFSET = 1;

    private DeletionVectors() {}

    public static Roaring64NavigableMap load(Storage storage, StoragePath root, TableDefinition table, DeletionVector vector)
    {
        return load(storage, root, vector, new MissingFiles(root, table, Optional.empty()));
    }

    public static Roaring64NavigableMap load(Storage storage, StoragePath root, DeletionVector vector, MissingFiles missing)
    {
        Optional<StoragePath> file = vector.file(root);
        String name = file.map(path -> "Deletion vector file " + path).orElse("An inline deletion vector of the table at " + root);
        byte[] bytes;
        try {
            bytes = file.isPresent() ? read(storage, file.get(), vector, name) : vector.inlineBytes();
        }
        catch (IOException e) {
            if (ParquetFailures.isMissingFile(e)) {
                throw missing.describe("Deletion vector file", file.orElseThrow(), e);
            }
            throw new TrinoException(DELTA_CLONE_STORAGE_ERROR, "%s could not be read: %s. Check that the storage is reachable".formatted(name, e.getMessage()), e);
        }
        Roaring64NavigableMap rows;
        try {
            rows = deserialize(bytes);
        }
        catch (IOException | RuntimeException e) {
            TrinoException failure = damaged(name, "it holds no valid bitmap");
            failure.addSuppressed(e);
            throw failure;
        }
        if (rows.getLongCardinality() != vector.cardinality()) {
            throw damaged(name, "it marks %s rows, but the log says %s".formatted(rows.getLongCardinality(), vector.cardinality()));
        }
        return rows;
    }

    /**
     * The magic number and the bitmap, without the size and checksum that surround them in a file.
     */
    public static byte[] serialize(Roaring64NavigableMap rows)
    {
        rows.runOptimize();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeInt(Integer.reverseBytes(PORTABLE_MAGIC));
            rows.serializePortable(out);
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /**
     * A serialized bitmap as a file holds it, between its size and its checksum.
     */
    public static void writeFramed(OutputStream file, byte[] bitmap)
            throws IOException
    {
        CRC32 checksum = new CRC32();
        checksum.update(bitmap);
        DataOutputStream output = new DataOutputStream(file);
        output.writeInt(bitmap.length);
        output.write(bitmap);
        output.writeInt((int) checksum.getValue());
    }

    static int startOf(DeletionVector vector)
    {
        return vector.offset().orElse(FIRST_OFFSET);
    }

    private static byte[] read(Storage storage, StoragePath path, DeletionVector vector, String name)
            throws IOException
    {
        storage.checkAllowed(path);
        int size = vector.sizeInBytes();
        int offset = startOf(vector);
        TrinoInputFile file = storage.inputFile(path);
        if (size < 0 || offset < 0 || size > Integer.MAX_VALUE - 2 * Long.BYTES || (long) offset + size + 2 * Integer.BYTES > file.length()) {
            throw damaged(name, "it is too short for the %s bytes that the log places at offset %s".formatted(size, offset));
        }
        ByteBuffer framed = ByteBuffer.allocate(size + 2 * Integer.BYTES);
        try (TrinoInput input = file.newInput()) {
            input.readFully(offset, framed.array(), 0, framed.capacity());
        }
        int storedSize = framed.getInt();
        if (storedSize != size) {
            throw damaged(name, "the vector at offset %s has %s bytes, but the log says %s".formatted(offset, storedSize, size));
        }
        byte[] bytes = new byte[size];
        framed.get(bytes);
        CRC32 checksum = new CRC32();
        checksum.update(bytes);
        if (framed.getInt() != (int) checksum.getValue()) {
            throw damaged(name, "the checksum of the vector at offset %s does not match".formatted(offset));
        }
        return bytes;
    }

    private static Roaring64NavigableMap deserialize(byte[] bytes)
            throws IOException
    {
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
        Roaring64NavigableMap rows = new Roaring64NavigableMap();
        int magic = Integer.reverseBytes(in.readInt());
        if (magic == PORTABLE_MAGIC) {
            rows.deserializePortable(in);
            return rows;
        }
        // Spark wrote the older format's numbers in little-endian order, and the protocol's example has them in big-endian
        boolean bigEndian = magic == Integer.reverseBytes(NATIVE_MAGIC);
        if (magic != NATIVE_MAGIC && !bigEndian) {
            throw new IOException("Unknown magic number " + magic);
        }
        // The older format: a count, then for each run of 2^32 rows a size and a bitmap
        int count = bigEndian ? in.readInt() : Integer.reverseBytes(in.readInt());
        for (long high = 0; high < count; high++) {
            in.skipNBytes(Integer.BYTES);
            RoaringBitmap low = new RoaringBitmap();
            low.deserialize(in);
            long base = high << Integer.SIZE;
            low.stream().forEach(row -> rows.addLong(base + Integer.toUnsignedLong(row)));
        }
        return rows;
    }

    private static TrinoException damaged(String name, String reason)
    {
        return new TrinoException(DELTA_CLONE_BAD_DELETION_VECTOR, "%s is damaged: %s. Restore it from a backup, or read an earlier version".formatted(name, reason));
    }
}
