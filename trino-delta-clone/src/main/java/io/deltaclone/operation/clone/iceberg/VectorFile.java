package io.deltaclone.operation.clone.iceberg;

import io.deltaclone.format.delta.vector.DeletionVectors;
import io.deltaclone.format.iceberg.CopiedFiles;
import io.deltaclone.format.iceberg.IcebergDefinition;
import io.deltaclone.format.iceberg.IcebergFailures;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableVersion;
import io.deltaclone.table.action.DeletionVector;
import io.trino.spi.TrinoException;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.puffin.Blob;
import org.apache.iceberg.puffin.BlobMetadata;
import org.apache.iceberg.puffin.Puffin;
import org.apache.iceberg.puffin.PuffinWriter;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;

/**
 * Writes Delta's deletion vectors as Iceberg's, into one Puffin file. The bitmaps have the same form, but Iceberg has none inline.
 */
final class VectorFile
{
    private VectorFile() {}

    static List<DeleteFile> write(Conversion conversion, StoragePath path, List<ListedFile> files)
    {
        if (files.isEmpty()) {
            return List.of();
        }
        if (conversion.definition().metadata().formatVersion() < IcebergDefinition.VERSION_WITH_VECTORS) {
            throw new TrinoException(DELTA_CLONE_BAD_LOG, ("File %s has a deletion vector, but its table's protocol lacks the feature "
                    + "deletionVectors. Switch them on in that table").formatted(files.getFirst().path()));
        }
        return IcebergFailures.guard(path, () -> {
            List<Map.Entry<ListedFile, BlobMetadata>> written = new ArrayList<>();
            PuffinWriter writer = Puffin.write(conversion.target().io().newOutputFile(path.toString())).build();
            try (writer) {
                conversion.forEach(files.stream(), file -> {
                    Blob blob = blob(conversion, file);
                    synchronized (written) {
                        written.add(Map.entry(file, writer.write(blob)));
                    }
                });
            }
            FileMetadata.Builder entry = FileMetadata.deleteFileBuilder(conversion.definition().metadata().spec());
            return written.stream().map(vector -> entry.ofPositionDeletes()
                    .withFormat(FileFormat.PUFFIN)
                    .withPath(path.toString())
                    .withFileSizeInBytes(writer.fileSize())
                    .withPartition(conversion.entries().partition(vector.getKey().partition()))
                    .withReferencedDataFile(conversion.entries().location(vector.getKey()).toString())
                    .withRecordCount(vector.getKey().vector().orElseThrow().cardinality())
                    .withContentOffset(vector.getValue().offset())
                    .withContentSizeInBytes(vector.getValue().length())
                    .build()).toList();
        });
    }

    private static Blob blob(Conversion conversion, ListedFile file)
    {
        TableVersion source = conversion.source();
        DeletionVector vector = file.vector().orElseThrow();
        ByteArrayOutputStream framed = new ByteArrayOutputStream();
        try {
            DeletionVectors.writeFramed(
                    framed,
                    DeletionVectors.serialize(DeletionVectors.load(source.storage(), source.root(), source.definition(), vector)));
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return CopiedFiles.vectorBlob(conversion.entries().location(file), vector.cardinality(), framed.toByteArray());
    }
}
