package io.deltaclone.table.action;

import io.deltaclone.kernel.Z85;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.TrinoException;

import java.util.Optional;
import java.util.OptionalInt;
import java.util.UUID;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_DELETION_VECTOR;

/**
 * Says where the bitmap of a file's deleted rows lies.
 *
 * @param storageType {@code u}: in the table's folder, by UUID; {@code p}: at an absolute path; {@code i}: inline
 */
public record DeletionVector(String storageType, String pathOrInlineDv, OptionalInt offset, int sizeInBytes, long cardinality)
{
    /**
     * A vector in {@code deletion_vector_<id>.bin}, directly in the table's folder.
     */
    public static DeletionVector inTable(UUID fileId, int offset, int sizeInBytes, long cardinality)
    {
        return new DeletionVector("u", Z85.encode(fileId), OptionalInt.of(offset), sizeInBytes, cardinality);
    }

    public static String fileName(UUID fileId)
    {
        return "deletion_vector_" + fileId + ".bin";
    }

    /**
     * Empty for an inline vector.
     */
    public Optional<StoragePath> file(StoragePath tableRoot)
    {
        return switch (storageType) {
            case "i" -> Optional.empty();
            case "p" -> Optional.of(tableRoot.resolveUri(pathOrInlineDv));
            case "u" -> {
                int prefixLength = Math.max(0, pathOrInlineDv.length() - Z85.UUID_LENGTH);
                UUID fileId = Z85.decodeUuid(pathOrInlineDv.substring(prefixLength));
                yield Optional.of(tableRoot.child(pathOrInlineDv.substring(0, prefixLength) + "/" + fileName(fileId)));
            }
            default -> throw new TrinoException(DELTA_CLONE_BAD_DELETION_VECTOR, "A deletion vector of the table at %s has the unknown storage type '%s'. Purge the table's vectors with the engine that wrote them".formatted(tableRoot, storageType));
        };
    }

    public byte[] inlineBytes()
    {
        return Z85.decode(pathOrInlineDv, sizeInBytes);
    }

    /**
     * The same vector in another place.
     */
    public DeletionVector movedTo(String storageType, String pathOrInlineDv)
    {
        return new DeletionVector(storageType, pathOrInlineDv, offset, sizeInBytes, cardinality);
    }

    public String uniqueId()
    {
        return storageType + pathOrInlineDv + (offset.isPresent() ? "@" + offset.getAsInt() : "");
    }
}
