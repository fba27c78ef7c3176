package io.deltaclone.storage;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.util.List;
import java.util.Map;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_LOCATION;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_NOT_ALLOWED;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestStorageModule
{
    @ParameterizedTest
    @CsvSource({
            "dbfs:/mnt/t, the scheme 'dbfs' is not supported",
            "hdfs://namenode:8020/t, the scheme 'hdfs' is not supported",
            "/data/t, fs.local.enabled=true",
            "local:///t, fs.local.enabled=true",
            "s3a://bucket/t, fs.s3.enabled=true",
            "abfss://c@a.dfs.core.windows.net/t, fs.azure.enabled=true",
            "gs://bucket/t, fs.gcs.enabled=true",
    })
    void namesSchemeThatCannotBeReached(String location, String message)
    {
        try (TestingStorage catalog = new TestingStorage(Map.of())) {
            Storage storage = catalog.storage();
            assertTrinoExceptionThrownBy(() -> storage.locate(location)).hasErrorCode(DELTA_CLONE_INVALID_LOCATION).hasMessageContaining(message);
            assertTrinoExceptionThrownBy(() -> storage.inputFile(StoragePath.parse(location))).hasMessageContaining(message);
        }
    }

    // Locating sends no request.
    @Test
    void allowedLocationHoldsUnderEverySpellingOnAzure()
    {
        try (TestingStorage catalog = new TestingStorage(Map.of("delta.clone.allowed-locations", "wasbs://c@a.blob.localhost/dev"))) {
            for (String container : List.of("abfs://c@a.dfs.localhost", "wasb://c@a.blob.localhost", "https://a.blob.localhost/c")) {
                catalog.storage().checkAllowed(StoragePath.parse(container + "/dev/t"));
                assertTrinoExceptionThrownBy(() -> catalog.storage().checkAllowed(StoragePath.parse(container + "/prod/t")))
                        .hasErrorCode(DELTA_CLONE_LOCATION_NOT_ALLOWED);
            }
        }
    }

    @Test
    void checksLocationsOnAzureAndGcs()
    {
        try (TestingStorage catalog = new TestingStorage(Map.of(
                "fs.azure.enabled", "true",
                "azure.auth-type", "ACCESS_KEY",
                "azure.access-key", "a2V5",
                "fs.gcs.enabled", "true",
                "gcs.auth-type", "ACCESS_TOKEN",
                "gcs.project-id", "test",
                "gcs.endpoint", "http://127.0.0.1:1"))) {
            Storage storage = catalog.storage();
            for (String valid : List.of("abfss://my-data@account.dfs.core.windows.net/t", "wasbs://data@account.blob.core.windows.net/t", "gs://my_bucket/t")) {
                assertThat(storage.locate(" " + valid + "/ ")).hasToString(valid);
            }
            for (String invalid : List.of("abfss://data/t", "abfs://data@account.blob.core.windows.net/t", "gs:///t", "gs://user@bucket/t")) {
                assertTrinoExceptionThrownBy(() -> storage.locate(invalid)).hasErrorCode(DELTA_CLONE_INVALID_LOCATION).hasMessageContaining("Write it like");
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
            "delta.clone.log-store, dynamodb, needs fs.s3.enabled=true",
            "delta.clone.log-store, zookeeper, delta.clone.log-store",
            "delta.clone.dynamodb.table-name, commits, was not used",
            "delta.clone.s3.multipart-copy-threshold, 6GB, 5GB",
            "delta.clone.allowed-locations, relative/folder, not an absolute location",
            "delta.clone.allowed-locations, dbfs:/mnt, the scheme 'dbfs'",
    })
    void refusesBadProperty(String name, String value, String message)
    {
        assertThatThrownBy(() -> new TestingStorage(Map.of(name, value))).hasMessageContaining(message);
    }
}
