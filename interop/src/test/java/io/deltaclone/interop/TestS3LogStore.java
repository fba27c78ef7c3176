package io.deltaclone.interop;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import io.deltaclone.interop.FaultyProxy.Fault;
import io.deltaclone.interop.FaultyProxy.Request;
import io.deltaclone.storage.LogStore;
import io.deltaclone.storage.LogStoreContract;
import io.deltaclone.storage.OutcomeUnknownException;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.storage.TestingStorage;
import io.trino.filesystem.TrinoInput;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

import static com.google.common.base.Preconditions.checkState;
import static com.google.common.collect.Iterables.getOnlyElement;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSAFE_LOG_STORE;
import static io.deltaclone.storage.TestingStorage.bytes;
import static io.deltaclone.storage.TestingStorage.commit;
import static io.deltaclone.storage.TestingStorage.commitName;
import static io.deltaclone.storage.TestingStorage.randomBytes;
import static io.deltaclone.storage.TestingStorage.read;
import static io.deltaclone.storage.TestingStorage.with;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Conditional writes on MinIO, also over a bad network.
 */
final class TestS3LogStore
        extends LogStoreContract
{
    private static final int TWO_PARTS = 5 * 1024 * 1024 + 1;

    @AutoClose
    private FaultyProxy proxy;
    @AutoClose
    private TestingStorage catalog;
    private String bucket;

    @BeforeAll
    void start()
    {
        proxy = FaultyProxy.beforeMinio();
        bucket = Minio.shared().createBucket();
        catalog = new TestingStorage(with(Minio.shared().catalogProperties(), Map.of("s3.endpoint", proxy.endpoint(), "s3.streaming.part-size", "5MB", "s3.max-error-retries", "3")));
    }

    @AfterEach
    void noUploadIsLeftOpen()
    {
        proxy.reset();
        // MinIO lists the uploads of all buckets here.
        assertThat(Minio.shared().client().listMultipartUploads(request -> request.bucket(bucket)).uploads()).noneMatch(upload -> upload.key().startsWith("new york/"));
    }

    @Override
    protected LogStore newLog()
    {
        return catalog.storage().logStore(StoragePath.parse("s3a://%s/new york/c++ 5%%/%s".formatted(bucket, randomNameSuffix())));
    }

    @ParameterizedTest
    @CsvSource({"DROP_REPLY, 1, 10", "DROP_REPLY, 1, " + TWO_PARTS, "DROP_REPLY, 3, 10", "DROP_REQUEST, 2, 10", "THROTTLE, 2, " + TWO_PARTS, "CONFLICT, 2, 10"})
    void commitSurvivesPassingFault(Fault fault, int times, int size)
            throws IOException
    {
        LogStore log = newLog();
        proxy.inject(fault, times, TestS3LogStore::isCommit);
        assertThat(commit(log, 0, randomBytes(1, size))).isTrue();
        assertThat(proxy.requests()).filteredOn(TestS3LogStore::isCommit).hasSizeGreaterThan(1);
        assertThat(Arrays.mismatch(read(log.open(commitName(0))), randomBytes(1, size))).isEqualTo(-1);
    }

    @Test
    void conflictEndsAMultipartUploadAndTheCommitStartsAgain()
            throws IOException
    {
        LogStore log = newLog();
        proxy.inject(Fault.CONFLICT, 1, TestS3LogStore::isCommit);
        assertThat(commit(log, 0, randomBytes(1, TWO_PARTS))).isFalse();
        assertThat(commit(log, 0, randomBytes(1, TWO_PARTS))).isTrue();
        assertThat(proxy.requests()).filteredOn(TestS3LogStore::isCommit).extracting(Request::target).hasSize(2).doesNotHaveDuplicates();
    }

    // MinIO checks a digest that it is given, but unlike S3 it does not insist on one
    @Test
    void everyWriteHasTheChecksumThatObjectLockNeeds()
            throws IOException
    {
        LogStore log = newLog();
        proxy.injectAlways(Fault.DENY, request -> request.method().equals("PUT") && request.header("content-md5").isEmpty());
        assertThat(commit(log, 0, bytes("small"))).isTrue();
        assertThat(commit(log, 1, randomBytes(1, TWO_PARTS))).isTrue();
    }

    @Test
    void lostRefusalIsStillRefusal()
            throws IOException
    {
        LogStore log = newLog();
        commit(log, 0, bytes("same"));
        proxy.injectAlways(Fault.DROP_REPLY, TestS3LogStore::isCommit);
        assertThat(commit(log, 0, bytes("same"))).isFalse();
    }

    @Test
    void outcomeIsUnknownWhenNothingCanBeReadBack()
            throws IOException
    {
        LogStore log = newLog();
        proxy.injectAlways(Fault.DROP_REQUEST, TestS3LogStore::isCommit);
        assertThatThrownBy(() -> commit(log, 0, bytes("never arrives"))).isInstanceOf(OutcomeUnknownException.class);

        proxy.injectAlways(Fault.DROP_REPLY, request -> request.path().endsWith(".json"));
        assertThatThrownBy(() -> commit(log, 0, bytes("arrives"))).isInstanceOf(OutcomeUnknownException.class);
        proxy.reset();
        assertThat(read(log.open(commitName(0)))).isEqualTo(bytes("arrives"));
    }

    @Test
    void plainRefusalIsKnownOutcome()
    {
        LogStore log = newLog();
        proxy.injectAlways(Fault.DENY, TestS3LogStore::isCommit);
        assertThatThrownBy(() -> commit(log, 0, bytes("ours"))).isExactlyInstanceOf(IOException.class).hasMessageContaining("AccessDenied");
    }

    @Test
    void commitWithFailedPartIsNeverPublished()
            throws IOException
    {
        LogStore log = newLog();
        proxy.injectAlways(Fault.DENY, request -> request.target().contains("partNumber=1&"));
        try (StagedFile file = log.stageCommit(0)) {
            assertThatThrownBy(() -> file.output().write(new byte[LARGE])).isExactlyInstanceOf(IOException.class);
            proxy.reset();
            assertThatThrownBy(file::publishIfAbsent).isExactlyInstanceOf(IOException.class);
        }
        assertThat(log.listFrom("")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
            "STRIP_CONDITION, PUT, 10, ignores If-None-Match on PutObject",
            "STRIP_CONDITION, POST, " + TWO_PARTS + ", ignores If-None-Match on CompleteMultipartUpload",
            "NOT_IMPLEMENTED, PUT, 10, does not implement If-None-Match",
    })
    void storeWithoutConditionIsRefused(Fault fault, String method, int size, String message)
            throws IOException
    {
        String open = Minio.shared().createBucket();
        Minio.shared().client().putBucketPolicy(request -> request.bucket(open).policy(
                """
                {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Principal": "*", "Action": "s3:*", "Resource": ["arn:aws:s3:::%1$s", "arn:aws:s3:::%1$s/*"]}]}
                """.formatted(open)));
        try (TestingStorage unsigned = new TestingStorage(Map.of(
                "fs.s3.enabled", "true",
                "s3.endpoint", proxy.endpoint(),
                "s3.region", Minio.REGION,
                "s3.path-style-access", "true",
                "s3.auth-type", "ANONYMOUS",
                "s3.streaming.part-size", "5MB"))) {
            LogStore log = unsigned.storage().logStore(StoragePath.parse("s3://%s/table".formatted(open)));
            proxy.injectAlways(fault, request -> request.isConditional() && request.method().equals(method));
            assertThat(log.listFrom("")).isEmpty();
            assertThat(proxy.requests()).as("a reader never probes").extracting(Request::method).containsOnly("GET");

            assertTrinoExceptionThrownBy(() -> commit(log, 0, new byte[size])).hasErrorCode(DELTA_CLONE_UNSAFE_LOG_STORE).hasMessageContaining(message);
            assertThat(Minio.shared().client().listObjectsV2(request -> request.bucket(open)).contents()).isEmpty();

            proxy.reset();
            assertThat(commit(log, 0, new byte[size])).isTrue();
            proxy.reset();
            assertThat(commit(log, 1, new byte[size])).isTrue();
            assertThat(proxy.requests()).as("a pass is remembered").allMatch(request -> request.path().endsWith(commitName(1)));
        }
    }

    @Test
    @Tag("slow")
    void commitLargerThanHeapGoesThrough()
            throws Exception
    {
        String table = "s3://%s/%s".formatted(bucket, randomNameSuffix());
        Path output = Workspace.newFolder("huge-commit").resolve("output");
        Process writer = new ProcessBuilder(
                ProcessHandle.current().info().command().orElseThrow(),
                "-Xmx256m",
                "--add-modules=jdk.incubator.vector",
                "-cp",
                System.getProperty("java.class.path"),
                HugeCommit.class.getName(),
                table,
                Joiner.on(',').withKeyValueSeparator('=').join(Minio.shared().catalogProperties()))
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(writer.waitFor()).as(Files.readString(output)).isZero();
        }
        finally {
            writer.destroyForcibly();
        }
        LogStore log = catalog.storage().logStore(StoragePath.parse(table));
        StoredFile stored = getOnlyElement(log.listFrom(""));
        assertThat(stored.size()).isEqualTo((long) HugeCommit.BLOCKS * HugeCommit.BLOCK_SIZE);
        try (TrinoInput input = log.open(stored).newInput()) {
            for (int block = HugeCommit.BLOCKS - 1; block >= 0; block -= 30) {
                assertThat(input.readFully((long) block * HugeCommit.BLOCK_SIZE, 100).getBytes()).isEqualTo(randomBytes(block, 100));
            }
        }
        log.delete(List.of(stored));
    }

    private static boolean isCommit(Request request)
    {
        return request.isConditional() && request.path().endsWith(".json");
    }

    static final class HugeCommit
    {
        private static final int BLOCKS = 500;
        private static final int BLOCK_SIZE = 1024 * 1024;

        private HugeCommit() {}

        static void main(String[] arguments)
                throws IOException
        {
            try (TestingStorage catalog = new TestingStorage(Splitter.on(',').withKeyValueSeparator('=').split(arguments[1]));
                    StagedFile file = catalog.storage().logStore(StoragePath.parse(arguments[0])).stageCommit(0)) {
                for (int block = 0; block < BLOCKS; block++) {
                    file.output().write(Arrays.copyOf(randomBytes(block, 100), BLOCK_SIZE));
                }
                checkState(file.publishIfAbsent());
            }
        }
    }
}
