package io.deltaclone.interop;

import io.deltaclone.interop.FaultyProxy.Fault;
import io.deltaclone.interop.FaultyProxy.Request;
import io.deltaclone.job.copy.Copier;
import io.deltaclone.job.copy.Transfer;
import io.deltaclone.storage.LinkKind;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.storage.TestingStorage;
import io.deltaclone.table.file.FileStamp;
import io.deltaclone.testing.Sampled;
import io.trino.spi.security.AccessDeniedException;
import io.trino.spi.security.ConnectorIdentity;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.StorageClass;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_LOCATION;
import static io.deltaclone.storage.TestingStorage.bytes;
import static io.deltaclone.storage.TestingStorage.list;
import static io.deltaclone.storage.TestingStorage.randomBytes;
import static io.deltaclone.storage.TestingStorage.read;
import static io.deltaclone.storage.TestingStorage.with;
import static io.deltaclone.storage.TestingStorage.write;
import static io.trino.filesystem.s3.S3FileSystemConstants.EXTRA_CREDENTIALS_ACCESS_KEY_PROPERTY;
import static io.trino.filesystem.s3.S3FileSystemConstants.EXTRA_CREDENTIALS_SECRET_KEY_PROPERTY;
import static io.trino.filesystem.s3.S3FileSystemConstants.EXTRA_CREDENTIALS_SESSION_TOKEN_PROPERTY;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Copies and listings on MinIO. What MinIO lacks without further servers (roles, KMS, any access key) is tried on Moto's S3.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Sampled(oneIn = 2)
final class TestS3Storage
{
    private static final int SMALL = 100_000;
    private static final int LARGE = 5 * 1024 * 1024 + 100;

    @AutoClose
    private FaultyProxy minio;
    @AutoClose
    private FaultyProxy moto;
    @AutoClose
    private S3Client motoClient;
    @AutoClose
    private TestingStorage catalog;
    private Storage storage;

    @BeforeAll
    void start()
    {
        minio = FaultyProxy.beforeMinio();
        moto = FaultyProxy.beforeMoto();
        motoClient = Moto.shared().client(S3Client.builder().forcePathStyle(true));
        catalog = catalogOn(minio, Map.of());
        storage = catalog.storage();
    }

    @AfterEach
    void mendNetwork()
    {
        minio.reset();
        moto.reset();
    }

    @ParameterizedTest
    @CsvSource({"0, 1", SMALL + ", 1", LARGE + ", 2"})
    void copiesOnServer(int size, int copyRequests)
            throws IOException
    {
        StoragePath source = newBucket().child("p=new york/c++ 5%25 ü?#.parquet");
        StoragePath target = newBucket().child("p=a+b/copy");
        write(storage, source, randomBytes(1, size));
        write(storage, target, bytes("stale"));
        minio.reset();
        storage.copy(storage, source, size, target);

        assertThat(minio.requests()).filteredOn(Request::isCopy).hasSize(copyRequests);
        assertThat(minio.bytesPassed()).isLessThan(10_000);
        assertHolds(storage, target, randomBytes(1, size));
    }

    @ParameterizedTest
    @CsvSource({"NOT_IMPLEMENTED, " + SMALL, "DENY, " + LARGE})
    void streamsWhenStoreRefusesToCopy(Fault refusal, int size)
            throws IOException
    {
        StoragePath bucket = newBucket();
        write(storage, bucket.child("source"), randomBytes(1, size));
        minio.injectAlways(refusal, Request::isCopy);
        storage.copy(storage, bucket.child("source"), size, bucket.child("copy"));

        assertHolds(storage, bucket.child("copy"), randomBytes(1, size));
        assertThat(Minio.shared().client().listMultipartUploads(request -> request.bucket(bucket.authority()).prefix("copy")).uploads()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(value = Fault.class, names = {"THROTTLE", "DROP_REPLY"})
    void eachRequestIsRetried(Fault fault)
            throws IOException
    {
        StoragePath bucket = newBucket();
        Set<String> seen = ConcurrentHashMap.newKeySet();
        minio.inject(request -> seen.add(request.toString()) ? fault : Fault.NONE);
        write(storage, bucket.child("source"), randomBytes(1, LARGE));
        storage.copy(storage, bucket.child("source"), LARGE, bucket.child("copy"));
        storage.delete(List.of(bucket.child("source"), bucket.child("missing")));

        assertThat(list(storage, bucket)).containsExactly("copy");
        assertHolds(storage, bucket.child("copy"), randomBytes(1, LARGE));
    }

    @Test
    void copyOfWrongFileFails()
            throws IOException
    {
        StoragePath bucket = newBucket();
        write(storage, bucket.child("source"), bytes("12345"));
        assertThatThrownBy(() -> storage.copy(storage, bucket.child("source"), 4, bucket.child("copy"))).hasMessageContaining("has 5 bytes, but 4 were expected");
        assertThatThrownBy(() -> storage.copy(storage, bucket.child("missing"), 5, bucket.child("copy"))).isInstanceOf(FileNotFoundException.class);

        minio.inject(request -> {
            if (request.isCopy()) {
                Minio.shared().client().putObject(put -> put.bucket(bucket.authority()).key("source"), RequestBody.fromString("changed since"));
            }
            return Fault.NONE;
        });
        assertThatThrownBy(() -> storage.copy(storage, bucket.child("source"), 5, bucket.child("copy"))).hasMessageContaining("has 13 bytes");
        assertThat(list(storage, bucket)).containsExactly("source");
    }

    @Test
    void copiesInOneRequestOnlyWhatIsUnchanged()
            throws IOException
    {
        StoragePath bucket = newBucket();
        StoragePath source = bucket.child("source");
        write(storage, source, bytes("12345"));
        Instant written = storage.find(source).orElseThrow().lastModified();

        assertThat(storage.tryCopyUnchanged(storage, source, 5, written.minusSeconds(2), bucket.child("changed"))).isFalse();
        assertThat(storage.tryCopyUnchanged(storage, bucket.child("missing"), 5, written, bucket.child("gone"))).isFalse();
        assertThat(storage.tryCopyUnchanged(storage, source, LARGE, written, bucket.child("large"))).isFalse();
        assertThat(storage.tryCopyUnchanged(storage, source, 5, written, bucket.child("copy"))).isTrue();
        assertThat(list(storage, bucket)).containsExactlyInAnyOrder("source", "copy");
        assertHolds(storage, bucket.child("copy"), bytes("12345"));
    }

    @Test
    void copiesARewritableFileInOneRequest()
            throws IOException
    {
        StoragePath source = newBucket().child("source");
        StoragePath target = source.parent().child("copy");
        write(storage, source, bytes("12345"));
        FileStamp stamp = new FileStamp(5, storage.find(source).orElseThrow().lastModified().toEpochMilli());
        minio.reset();
        new Copier(storage, storage, Optional.empty())
                .run(new Transfer(source, target, OptionalLong.of(5), Optional.of(stamp), Optional.empty()), Optional.empty());

        assertThat(minio.requests()).filteredOn(Request::isCopy).hasSize(1);
        assertHolds(storage, target, bytes("12345"));
    }

    @Test
    void listsPageByPageAndOnlyOwnFolder()
            throws IOException
    {
        StoragePath bucket = newMotoBucket();
        Stream.concat(IntStream.range(0, 1005).mapToObj(file -> "t/_delta_log/" + file), Stream.of("t/", "t2/file", "t/a//b"))
                .forEach(key -> motoClient.putObject(request -> request.bucket(bucket.authority()).key(key), RequestBody.empty()));
        try (TestingStorage other = catalogOn(moto, Map.of())) {
            Storage onMoto = other.storage();
            try (Stream<StoredFile> files = onMoto.list(bucket.child("t"))) {
                files.iterator().next();
                assertThat(moto.requests()).hasSize(1);
            }
            assertThat(list(onMoto, bucket.child("t"))).hasSize(1005);
            assertThat(onMoto.logStore(bucket.child("t")).listFrom("")).hasSize(1005);
            assertThat(onMoto.find(bucket.child("t"))).isEmpty();
            onMoto.deleteFolder(bucket.child("t"));
            assertThat(list(onMoto, bucket)).containsExactly("t2/file");
        }
    }

    @Test
    void badLocationIsNamed()
    {
        assertThatThrownBy(() -> list(storage, storage.locate("s3://no-such-bucket/t"))).hasMessageContainingAll("s3://no-such-bucket/t", "bucket does not exist");
        assertTrinoExceptionThrownBy(() -> storage.locate("s3:///t")).hasErrorCode(DELTA_CLONE_INVALID_LOCATION).hasMessageContaining("s3://bucket/folder");
        assertTrinoExceptionThrownBy(() -> storage.link(LinkKind.HARD, storage.locate("s3://b/x"), storage.locate("s3://b/y"))).hasErrorCode(NOT_SUPPORTED);
    }

    @ParameterizedTest
    @ValueSource(ints = {SMALL, LARGE})
    void writesAndCopiesCarryEncryptionAndRole(int size)
            throws IOException
    {
        StoragePath bucket = newMotoBucket();
        try (TestingStorage other = catalogOn(moto, Map.of(
                "s3.sse.type", "KMS",
                "s3.sse.kms-key-id", "lake-key",
                "s3.storage-class", "STANDARD_IA",
                "s3.requester-pays", "true",
                "s3.auth-type", "IAM_ROLE",
                "s3.iam-role", "arn:aws:iam::123456789012:role/lake",
                "s3.sts.endpoint", Moto.shared().endpoint().toString()))) {
            writeAndCopy(other.storage(), bucket, size);
        }
        assertThat(moto.requests())
                .anyMatch(Request::isCopy)
                .allMatch(request -> accessKey(request).startsWith("ASIA") && request.header("x-amz-request-payer").equals("requester"));
        for (String key : List.of("source", "copy")) {
            HeadObjectResponse object = motoClient.headObject(request -> request.bucket(bucket.authority()).key(key));
            assertThat(object.ssekmsKeyId()).isEqualTo("lake-key");
            assertThat(object.storageClass()).isEqualTo(StorageClass.STANDARD_IA);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {SMALL, LARGE})
    void writesAndCopiesCarryUsersKeys(int size)
            throws IOException
    {
        String customerKey = Base64.getEncoder().encodeToString(randomBytes(1, 32));
        try (TestingStorage other = catalogOn(moto, Map.of("s3.sse.type", "CUSTOMER", "s3.sse.customer-key", customerKey))) {
            ConnectorIdentity alice = ConnectorIdentity.forUser("alice")
                    .withExtraCredentials(Map.of(
                            EXTRA_CREDENTIALS_ACCESS_KEY_PROPERTY, "alices-key",
                            EXTRA_CREDENTIALS_SECRET_KEY_PROPERTY, "secret",
                            EXTRA_CREDENTIALS_SESSION_TOKEN_PROPERTY, "token"))
                    .build();
            writeAndCopy(other.storage(alice), newMotoBucket(), size);
        }
        assertThat(moto.requests())
                .allMatch(request -> accessKey(request).equals("alices-key") && request.header("x-amz-server-side-encryption-customer-key").equals(customerKey))
                .filteredOn(Request::isCopy)
                .isNotEmpty()
                .allMatch(request -> request.header("x-amz-copy-source-server-side-encryption-customer-key").equals(customerKey));
    }

    @Test
    void eachSideKeepsItsMappedCredentials()
            throws IOException
    {
        StoragePath prod = newMotoBucket();
        StoragePath dev = newMotoBucket();
        Path mapping = Files.writeString(Workspace.newFolder("mapping").resolve("mapping.json"),
                """
                {"mappings": [
                  {"prefix": "%s", "accessKey": "prod-key", "secretKey": "secret"},
                  {"prefix": "%s", "accessKey": "dev-key", "secretKey": "secret"}]}
                """.formatted(prod, dev));
        try (TestingStorage other = catalogOn(moto, Map.of("s3.security-mapping.enabled", "true", "s3.security-mapping.config-file", mapping.toString()))) {
            Storage mapped = other.storage();
            writeAndCopy(mapped, prod, SMALL);
            mapped.copy(mapped, prod.child("source"), SMALL, dev.child("copy"));
            assertHolds(mapped, dev.child("copy"), randomBytes(1, SMALL));
            assertThatThrownBy(() -> write(mapped, StoragePath.parse("s3://unmapped/file"), bytes("data"))).isInstanceOf(AccessDeniedException.class);
        }
        assertThat(moto.requests())
                .allMatch(request -> accessKey(request).equals(request.path().startsWith("/" + prod.authority()) ? "prod-key" : "dev-key"))
                .filteredOn(Request::isCopy)
                .extracting(Request::path)
                .containsExactly("/" + prod.authority() + "/copy");
    }

    @Test
    void copiesBetweenCatalogs()
            throws IOException
    {
        StoragePath source = newBucket().child("source");
        write(storage, source, randomBytes(1, SMALL));
        try (TestingStorage sameKeys = catalogOn(minio, Map.of()); TestingStorage otherServer = catalogOn(moto, Map.of())) {
            sameKeys.storage().copy(storage, source, SMALL, source.parent().child("copy"));
            assertThat(minio.requests()).anyMatch(Request::isCopy);

            StoragePath target = newMotoBucket().child("copy");
            otherServer.storage().copy(storage, source, SMALL, target);
            assertThat(moto.requests()).noneMatch(Request::isCopy);
            assertHolds(otherServer.storage(), target, randomBytes(1, SMALL));
        }
    }

    private static TestingStorage catalogOn(FaultyProxy proxy, Map<String, String> properties)
    {
        return new TestingStorage(with(
                with(Minio.shared().catalogProperties(), properties),
                Map.of("s3.endpoint", proxy.endpoint(), "s3.streaming.part-size", "5MB", "delta.clone.s3.multipart-copy-threshold", "5MB")));
    }

    private static StoragePath newBucket()
    {
        return StoragePath.parse("s3://" + Minio.shared().createBucket());
    }

    private StoragePath newMotoBucket()
    {
        String bucket = "bucket-" + randomNameSuffix();
        motoClient.createBucket(request -> request.bucket(bucket));
        return StoragePath.parse("s3://" + bucket);
    }

    private static void writeAndCopy(Storage storage, StoragePath folder, int size)
            throws IOException
    {
        write(storage, folder.child("source"), randomBytes(1, size));
        storage.copy(storage, folder.child("source"), size, folder.child("copy"));
    }

    private static void assertHolds(Storage storage, StoragePath path, byte[] content)
            throws IOException
    {
        assertThat(Arrays.mismatch(read(storage.inputFile(path)), content)).isEqualTo(-1);
    }

    private static String accessKey(Request request)
    {
        return request.header("authorization").replaceAll(".*Credential=([^/]*)/.*", "$1");
    }
}
