package org.apache.iceberg;

import org.apache.iceberg.encryption.PlaintextEncryptionManager;
import org.apache.iceberg.io.OutputFile;

import java.io.IOException;
import java.util.List;
import java.util.Map;

import static java.util.Objects.requireNonNullElse;

/**
 * Reaches the library's writer of manifest lists and its snapshots, which are not public. Its public commits renumber the files that they
 * add, which changes the rows that equality deletes apply to, and they hold every file on the heap.
 */
public final class ManifestListAccess
{
    private ManifestListAccess() {}

    /**
     * Writes the list of a snapshot without a parent.
     *
     * @return how many row ids it has used up
     */
    public static long write(int formatVersion, OutputFile file, long snapshotId, long sequenceNumber, long firstRowId, List<ManifestFile> manifests)
            throws IOException
    {
        try (ManifestListWriter writer = ManifestLists.write(formatVersion, file, PlaintextEncryptionManager.instance(), snapshotId, null, sequenceNumber, firstRowId)) {
            writer.addAll(manifests);
            return requireNonNullElse(writer.nextRowId(), firstRowId) - firstRowId;
        }
    }

    /**
     * The snapshot of such a list, as the table's next.
     */
    public static Snapshot snapshot(TableMetadata table, long id, long sequenceNumber, Map<String, String> summary, String list, long rows)
    {
        boolean numbersRows = table.formatVersion() >= TableMetadata.MIN_FORMAT_VERSION_ROW_LINEAGE;
        return new BaseSnapshot(
                sequenceNumber,
                id,
                null,
                Math.max(System.currentTimeMillis(), table.lastUpdatedMillis()),
                DataOperations.OVERWRITE,
                summary,
                table.currentSchemaId(),
                list,
                numbersRows ? table.nextRowId() : null,
                numbersRows ? rows : null,
                null);
    }
}
