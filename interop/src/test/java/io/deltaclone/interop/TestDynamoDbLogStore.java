package io.deltaclone.interop;

import io.deltaclone.interop.FaultyProxy.Fault;
import io.deltaclone.interop.FaultyProxy.Request;
import io.deltaclone.storage.LogStore;
import io.deltaclone.storage.LogStoreContract;
import io.deltaclone.storage.OutcomeUnknownException;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TestingStorage;
import io.deltaclone.testing.Sampled;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static io.deltaclone.storage.TestingStorage.bytes;
import static io.deltaclone.storage.TestingStorage.commit;
import static io.deltaclone.storage.TestingStorage.commitName;
import static io.deltaclone.storage.TestingStorage.names;
import static io.deltaclone.storage.TestingStorage.read;
import static io.deltaclone.storage.TestingStorage.with;
import static io.deltaclone.storage.TestingStorage.write;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromS;

@Sampled(oneIn = 2)
final class TestDynamoDbLogStore
        extends LogStoreContract
{
    private final String itemTable = "commits_" + randomNameSuffix();

    @AutoClose
    private FaultyProxy s3;
    @AutoClose
    private FaultyProxy dynamoDb;
    @AutoClose
    private DynamoDbClient client;
    private Map<String, String> properties;
    @AutoClose
    private TestingStorage catalog;
    private Storage storage;
    private String bucket;

    /**
     * The first request of a commit that a stopped writer no longer makes.
     */
    enum Step
    {
        WRITE_TEMPORARY_FILE(false),
        CLAIM(false),
        COPY(true),
        MARK_COMPLETE(true);

        private final boolean afterCommit;

        Step(boolean afterCommit)
        {
            this.afterCommit = afterCommit;
        }

        boolean isAfterCommit()
        {
            return afterCommit;
        }

        boolean startsWith(Request request)
        {
            boolean putItem = request.header("x-amz-target").endsWith("PutItem");
            return switch (this) {
                case WRITE_TEMPORARY_FILE -> request.method().equals("PUT") && request.path().contains("/_delta_log/.tmp/");
                case CLAIM -> putItem && request.json().contains("ConditionExpression");
                case COPY -> request.isCopy() && request.path().endsWith(".json");
                case MARK_COMPLETE -> putItem && request.json().contains("expireTime");
            };
        }

        /**
         * From this step on no request gets through, so the writer can neither finish nor tidy up.
         */
        void stopWriter(FaultyProxy s3, FaultyProxy dynamoDb)
        {
            AtomicBoolean stopped = new AtomicBoolean();
            Predicate<Request> isStopped = request -> {
                stopped.compareAndSet(false, startsWith(request));
                return stopped.get();
            };
            s3.injectAlways(Fault.DENY, isStopped);
            dynamoDb.injectAlways(Fault.DENY, isStopped);
        }
    }

    @BeforeAll
    void start()
    {
        s3 = FaultyProxy.beforeMinio();
        dynamoDb = FaultyProxy.beforeMoto();
        client = Moto.shared().client(DynamoDbClient.builder());
        bucket = Minio.shared().createBucket();
        properties = with(Minio.shared().catalogProperties(), Map.of(
                "s3.endpoint", s3.endpoint(),
                "s3.streaming.part-size", "5MB",
                "delta.clone.log-store", "dynamodb",
                "delta.clone.dynamodb.endpoint", dynamoDb.endpoint(),
                "delta.clone.dynamodb.table-name", itemTable));
        catalog = new TestingStorage(properties);
        storage = catalog.storage();
    }

    @AfterEach
    void mendNetwork()
    {
        s3.reset();
        dynamoDb.reset();
    }

    @Override
    protected LogStore newLog()
    {
        return storage.logStore(StoragePath.parse("s3a://%s/new york/c++ 5%%/%s".formatted(bucket, randomNameSuffix())));
    }

    @Test
    void itemIsLaidOutAsSparksAre()
            throws IOException
    {
        Instant start = Instant.now();
        LogStore log = storage.logStore(storage.locate("s3a://%s/as spark/".formatted(bucket)));
        commit(log, 0, bytes("first"));

        Map<String, AttributeValue> item = item("s3a://%s/as spark".formatted(bucket), 0);
        assertThat(item).containsOnlyKeys("tablePath", "fileName", "tempPath", "complete", "expireTime").containsEntry("complete", fromS("true"));
        assertThat(item.get("tempPath").s()).matches("\\.tmp/0{20}\\.json\\.[0-9a-f-]{36}");
        assertThat(read(log.open(item.get("tempPath").s()))).isEqualTo(bytes("first"));
        assertThat(Instant.ofEpochSecond(Long.parseLong(item.get("expireTime").n())).minus(Duration.ofDays(1))).isBetween(start.minusSeconds(1), Instant.now());
        assertThat(s3.requests()).as("the store need not have conditional writes").noneMatch(Request::isConditional);
        assertThat(dynamoDb.requests()).allMatch(request -> request.header("authorization").contains("Credential=" + Minio.ACCESS_KEY + "/"));
    }

    @Test
    void schemeAndKeysCanBeSet()
            throws IOException
    {
        try (TestingStorage other = new TestingStorage(with(properties, Map.of(
                "delta.clone.dynamodb.scheme", "s3",
                "delta.clone.dynamodb.aws-access-key", "own-key",
                "delta.clone.dynamodb.aws-secret-key", "own-secret")))) {
            commit(other.storage().logStore(StoragePath.parse("s3a://%s/respelled".formatted(bucket))), 0, bytes("first"));
        }
        assertThat(item("s3://%s/respelled".formatted(bucket), 0)).isNotEmpty();
        assertThat(dynamoDb.requests()).allMatch(request -> request.header("authorization").contains("Credential=own-key/"));
    }

    @ParameterizedTest
    @EnumSource(Step.class)
    void stoppedWriterIsRecoveredByReader(Step step)
            throws IOException
    {
        LogStore log = logOfWriterStoppedAt(step);
        assertThat(log.listFrom("")).hasSize(step.isAfterCommit() ? 2 : 1);
        assertThat(commit(log, 1, bytes("next"))).isEqualTo(!step.isAfterCommit());
        assertThat(read(log.open(commitName(1)))).isEqualTo(bytes(step.isAfterCommit() ? "stopped" : "next"));
        assertThat(item(log, 1)).containsEntry("complete", fromS("true"));
    }

    @ParameterizedTest
    @EnumSource(Step.class)
    void stoppedWriterIsRecoveredByWriter(Step step)
            throws IOException
    {
        LogStore log = logOfWriterStoppedAt(step);
        assertThat(commit(log, step.isAfterCommit() ? 2 : 1, bytes("next"))).isTrue();
        assertThat(read(log.open(commitName(1)))).isEqualTo(bytes(step.isAfterCommit() ? "stopped" : "next"));
        assertThat(item(log, 1)).containsEntry("complete", fromS("true"));
    }

    @Test
    void loserFinishesWinnersCommitAndTidiesUp()
            throws IOException
    {
        LogStore log = logOfWriterStoppedAt(Step.COPY);
        assertThat(commit(log, 1, bytes("loser"))).isFalse();
        assertThat(read(log.open(commitName(1)))).isEqualTo(bytes("stopped"));
        assertThat(log.listSubfolder(".tmp")).hasSize(2);

        log.delete(log.listFrom("").subList(0, 1));
        assertThat(getOnlyElement(names(log.listSubfolder(".tmp")))).startsWith(commitName(1));
    }

    @Test
    void retriedClaimKnowsItsOwnItem()
            throws IOException
    {
        LogStore log = newLog();
        commit(log, 0, bytes("first"));
        dynamoDb.reset();
        dynamoDb.inject(Fault.DROP_REPLY, 1, Step.CLAIM::startsWith);
        assertThat(commit(log, 1, bytes("second"))).isTrue();
        assertThat(dynamoDb.requests()).filteredOn(Step.CLAIM::startsWith).hasSize(2);
        assertThat(read(log.open(commitName(1)))).isEqualTo(bytes("second"));
    }

    @Test
    void claimWithoutAnyReplyHasUnknownOutcome()
            throws IOException
    {
        LogStore log = newLog();
        commit(log, 0, bytes("first"));
        AtomicBoolean claimed = new AtomicBoolean();
        dynamoDb.inject(request -> claimed.get() ? Fault.DENY : Step.CLAIM.startsWith(request) && !claimed.getAndSet(true) ? Fault.DROP_REPLY : Fault.NONE);
        assertThatThrownBy(() -> commit(log, 1, bytes("second"))).isInstanceOf(OutcomeUnknownException.class);
        mendNetwork();
        assertThat(names(log.listFrom(""))).containsExactly(commitName(0), commitName(1));
    }

    @Test
    void writerOutsideProtocolIsNoticed()
            throws IOException
    {
        LogStore log = newLog();
        commit(log, 0, bytes("first"));
        takeNameDuringClaim(log, 1);
        assertThat(commit(log, 1, bytes("ours"))).isFalse();
        assertThat(read(log.open(commitName(1)))).isEqualTo(bytes("theirs"));
    }

    @Test
    void commitNeedsItsPredecessor()
            throws IOException
    {
        LogStore log = newLog();
        write(storage, log.folder().child(commitName(0)), bytes("from before DynamoDB"));
        assertThatThrownBy(() -> commit(log, 2, bytes("gap"))).hasMessageContaining(commitName(1) + ", which does not exist");
        assertThat(commit(log, 1, bytes("next"))).isTrue();
    }

    @Test
    void itemsOfDeletedTableAreNamed()
            throws IOException
    {
        LogStore log = logOfWriterStoppedAt(Step.COPY);
        storage.deleteFolder(log.folder());
        assertThat(log.listFrom("")).isEmpty();
        assertTrinoExceptionThrownBy(() -> commit(log, 0, bytes("new table"))).hasErrorCode(DELTA_CLONE_BAD_LOG).hasMessageContaining(itemTable);
    }

    @Test
    void writersExcludeEachOtherHoweverTheySpellTheLocation()
            throws IOException
    {
        LogStore log = logOfWriterStoppedAt(Step.COPY);
        LogStore respelled = storage.logStore(StoragePath.parse("s3://" + bucket + log.folder().parent().path()));
        assertThat(commit(respelled, 1, bytes("rival"))).isFalse();
        assertThat(read(log.open(commitName(1)))).isEqualTo(bytes("stopped"));
    }

    @Test
    void locationOfDeletedTableIsFreeOnceItsItemsExpire()
            throws IOException
    {
        LogStore log = newLog();
        for (int version = 0; version < 3; version++) {
            commit(log, version, bytes("old table"));
        }
        storage.deleteFolder(log.folder());
        expire(log, 0);
        expire(log, 1);
        assertTrinoExceptionThrownBy(() -> commit(log, 0, bytes("too early")))
                .hasErrorCode(DELTA_CLONE_BAD_LOG)
                .hasMessageContainingAll("after " + Instant.ofEpochSecond(Long.parseLong(item(log, 2).get("expireTime").n())), "delete-item", itemTable);
        assertThat(TestingStorage.list(storage, log.folder())).isEmpty();

        expire(log, 2);
        assertThat(commit(log, 0, bytes("new table"))).isTrue();
        assertThat(item(log, 2)).as("it would hide the new table's latest item").isEmpty();
        assertThat(commit(log, 1, bytes("next"))).isTrue();
        expire(log, 1);
        assertThat(commit(log, 1, bytes("late"))).isFalse();
        assertThat(read(log.open(commitName(1)))).isEqualTo(bytes("next"));
    }

    @Test
    void refusedClaimLeavesNoFile()
            throws IOException
    {
        LogStore log = newLog();
        dynamoDb.injectAlways(Fault.DENY, Step.CLAIM::startsWith);
        assertThatThrownBy(() -> commit(log, 0, bytes("first"))).isExactlyInstanceOf(IOException.class);
        assertThat(TestingStorage.list(storage, log.folder())).isEmpty();
    }

    @Test
    void unreadableFileInPlaceOfCommitHasUnknownOutcome()
            throws IOException
    {
        LogStore log = newLog();
        commit(log, 0, bytes("first"));
        takeNameDuringClaim(log, 1);
        s3.injectAlways(Fault.DENY, request -> request.method().equals("GET") && request.path().endsWith(commitName(1)));
        assertThatThrownBy(() -> commit(log, 1, bytes("ours"))).isInstanceOf(OutcomeUnknownException.class);
    }

    @Test
    void proxyAndRetriesAreThoseOfS3()
    {
        String server = Moto.shared().endpoint().toString();
        dynamoDb.injectAlways(Fault.THROTTLE, _ -> true);
        try (TestingStorage other = new TestingStorage(with(properties, Map.of(
                "delta.clone.dynamodb.endpoint", server,
                "s3.http-proxy", URI.create(dynamoDb.endpoint()).getAuthority(),
                "s3.max-error-retries", "2")))) {
            assertThatThrownBy(() -> other.storage().logStore(newLog().folder().parent()).listFrom("")).hasMessageContaining(itemTable);
        }
        assertThat(dynamoDb.requests()).hasSize(2).allMatch(request -> request.target().startsWith(server));
    }

    private void takeNameDuringClaim(LogStore log, long version)
    {
        dynamoDb.inject(request -> {
            if (Step.CLAIM.startsWith(request)) {
                Minio.shared().client().putObject(put -> put.bucket(bucket).key(log.folder().child(commitName(version)).path().substring(1)), RequestBody.fromString("theirs"));
            }
            return Fault.NONE;
        });
    }

    private void expire(LogStore log, long version)
    {
        Map<String, AttributeValue> item = new HashMap<>(item(log, version));
        item.put("expireTime", AttributeValue.fromN(Long.toString(Instant.now().minusSeconds(60).getEpochSecond())));
        client.putItem(request -> request.tableName(itemTable).item(item));
    }

    private LogStore logOfWriterStoppedAt(Step step)
            throws IOException
    {
        LogStore log = newLog();
        commit(log, 0, bytes("first"));
        step.stopWriter(s3, dynamoDb);
        if (step.isAfterCommit()) {
            assertThat(commit(log, 1, bytes("stopped"))).isTrue();
            assertThat(item(log, 1)).containsEntry("complete", fromS("false")).doesNotContainKey("expireTime");
        }
        else {
            assertThatThrownBy(() -> commit(log, 1, bytes("stopped"))).isExactlyInstanceOf(IOException.class);
        }
        mendNetwork();
        assertThat(log.open(commitName(1)).exists()).isEqualTo(step == Step.MARK_COMPLETE);
        return log;
    }

    private Map<String, AttributeValue> item(LogStore log, long version)
    {
        return item(log.folder().parent().toString(), version);
    }

    private Map<String, AttributeValue> item(String tablePath, long version)
    {
        return client.getItem(request -> request.tableName(itemTable).key(Map.of("tablePath", fromS(tablePath), "fileName", fromS(commitName(version))))).item();
    }
}
