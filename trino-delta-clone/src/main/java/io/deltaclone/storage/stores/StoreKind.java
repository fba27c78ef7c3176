package io.deltaclone.storage.stores;

import io.deltaclone.storage.StoragePath;
import io.trino.spi.TrinoException;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_LOCATION;

enum StoreKind
{
    LOCAL("fs.local.enabled"),
    S3("fs.s3.enabled"),
    AZURE("fs.azure.enabled"),
    GCS("fs.gcs.enabled");

    private final String enablingProperty;

    StoreKind(String enablingProperty)
    {
        this.enablingProperty = enablingProperty;
    }

    static StoreKind of(StoragePath path)
    {
        return switch (path.canonicalScheme()) {
            case "file", "local" -> LOCAL;
            case "s3" -> S3;
            case "abfs", "wasb" -> AZURE;
            case "gs" -> GCS;
            default -> throw new TrinoException(
                    DELTA_CLONE_INVALID_LOCATION,
                    "Cannot reach %s: the scheme '%s' is not supported. Use the location on the store itself, with one of s3, s3a, s3n, abfs, abfss, wasb, wasbs, gs, file or local".formatted(path, path.scheme()));
        };
    }

    String enablingProperty()
    {
        return enablingProperty;
    }
}
