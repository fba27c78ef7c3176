package io.deltaclone.storage.dynamodb;

import com.google.common.primitives.Longs;
import io.deltaclone.storage.OutcomeUnknownException;
import io.deltaclone.storage.s3.AwsCalls;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;
import software.amazon.awssdk.identity.spi.IdentityProvider;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeDefinition;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.BillingMode;
import software.amazon.awssdk.services.dynamodb.model.ConditionalCheckFailedException;
import software.amazon.awssdk.services.dynamodb.model.GetItemResponse;
import software.amazon.awssdk.services.dynamodb.model.KeySchemaElement;
import software.amazon.awssdk.services.dynamodb.model.KeyType;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;
import software.amazon.awssdk.services.dynamodb.model.QueryRequest;
import software.amazon.awssdk.services.dynamodb.model.QueryResponse;
import software.amazon.awssdk.services.dynamodb.model.ResourceInUseException;
import software.amazon.awssdk.services.dynamodb.model.ResourceNotFoundException;
import software.amazon.awssdk.services.dynamodb.model.ScalarAttributeType;
import software.amazon.awssdk.services.dynamodb.waiters.DynamoDbWaiter;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromN;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromS;

/**
 * One Delta table's items in DynamoDB, laid out as Spark's S3DynamoDBLogStore has them. All reads are consistent.
 */
final class CommitItems
{
    private static final String TABLE_PATH = "tablePath";
    private static final String FILE_NAME = "fileName";
    private static final String TEMP_PATH = "tempPath";
    private static final String COMPLETE = "complete";
    private static final String EXPIRE_TIME = "expireTime";

    private final DynamoDbClient client;
    private final DynamoDbConfig config;
    private final AwsRequestOverrideConfiguration signed;
    private final String tablePath;

    CommitItems(DynamoDbClient client, DynamoDbConfig config, IdentityProvider<? extends AwsCredentialsIdentity> credentials, String tablePath)
    {
        this.client = client;
        this.config = config;
        this.signed = AwsRequestOverrideConfiguration.builder().credentialsProvider(credentials).build();
        this.tablePath = tablePath;
    }

    Optional<CommitItem> findLatest()
            throws IOException
    {
        try {
            // Only the lack of a next page says that there is no item. An empty page does not
            for (QueryResponse page : client.queryPaginator(newestFirst().limit(1).build())) {
                if (!page.items().isEmpty()) {
                    return Optional.of(parse(page.items().getFirst()));
                }
            }
            return Optional.empty();
        }
        catch (ResourceNotFoundException _) {
            return Optional.empty();
        }
        catch (SdkException e) {
            throw failure("read", e);
        }
    }

    Optional<CommitItem> find(String fileName)
            throws IOException
    {
        try {
            GetItemResponse response = AwsCalls.despiteInterrupt(() -> client.getItem(request -> request
                    .overrideConfiguration(signed).tableName(config.getTableName()).consistentRead(true)
                    .key(key(fileName))));
            return response.item().isEmpty() ? Optional.empty() : Optional.of(parse(response.item()));
        }
        catch (ResourceNotFoundException _) {
            return Optional.empty();
        }
        catch (SdkException e) {
            throw failure("read", e);
        }
    }

    /**
     * Puts the item unless its file has one. This is the moment of commit.
     *
     * @return the item that the file has now
     * @throws OutcomeUnknownException if the item may have been put; any other failure means that it has not
     */
    CommitItem claim(CommitItem item)
            throws IOException
    {
        try {
            putIfAbsent(item);
            return item;
        }
        catch (SdkException e) {
            // Even a failed condition proves nothing: a retry may have met our own item.
            try {
                Optional<CommitItem> holder = find(item.fileName());
                if (holder.isPresent()) {
                    return holder.get();
                }
            }
            catch (IOException lookup) {
                e.addSuppressed(lookup);
            }
            if (AwsCalls.hadNoEffect(e)) {
                throw failure("write", e);
            }
            throw new OutcomeUnknownException("Cannot tell whether %s was committed to %s: %s".formatted(item.fileName(), this, e.getMessage()), e);
        }
    }

    void markComplete(CommitItem item)
            throws IOException
    {
        Instant expiry = Instant.now().plus(config.getTtl().toJavaTime());
        Map<String, AttributeValue> attributes = attributes(new CommitItem(item.fileName(), item.tempPath(), true, Optional.of(expiry)));
        try {
            client.putItem(request -> request.overrideConfiguration(signed).tableName(config.getTableName()).item(attributes));
        }
        catch (SdkException e) {
            throw failure("write", e);
        }
    }

    /**
     * Does what DynamoDB's time to live would. The oldest item goes last, so that a writer who meets it takes up a broken run.
     */
    void deleteExpired()
            throws IOException
    {
        try {
            for (Map<String, AttributeValue> attributes : client.queryPaginator(newestFirst().build()).items()) {
                CommitItem item = parse(attributes);
                if (item.isExpired()) {
                    deleteIfUnchanged(item);
                }
            }
        }
        catch (SdkException e) {
            throw failure("delete the expired ones of", e);
        }
    }

    @Override
    public String toString()
    {
        return "the items with tablePath '%s' in the DynamoDB table '%s'".formatted(tablePath, config.getTableName());
    }

    private QueryRequest.Builder newestFirst()
    {
        return QueryRequest.builder()
                .overrideConfiguration(signed).tableName(config.getTableName()).consistentRead(true)
                .keyConditionExpression(TABLE_PATH + " = :path").expressionAttributeValues(Map.of(":path", fromS(tablePath)))
                .scanIndexForward(false);
    }

    private void deleteIfUnchanged(CommitItem item)
    {
        try {
            client.deleteItem(request -> request
                    .overrideConfiguration(signed).tableName(config.getTableName()).key(key(item.fileName()))
                    .conditionExpression(TEMP_PATH + " = :temp").expressionAttributeValues(Map.of(":temp", fromS(item.tempPath()))));
        }
        catch (ConditionalCheckFailedException _) {
            // Another writer has deleted it, and may have committed in its place.
        }
    }

    private void putIfAbsent(CommitItem item)
            throws IOException
    {
        PutItemRequest request = PutItemRequest.builder()
                .overrideConfiguration(signed).tableName(config.getTableName())
                .item(attributes(item)).conditionExpression("attribute_not_exists(%s)".formatted(FILE_NAME))
                .build();
        try {
            client.putItem(request);
        }
        catch (ResourceNotFoundException _) {
            createTable();
            client.putItem(request);
        }
    }

    private void createTable()
            throws IOException
    {
        try (DynamoDbWaiter waiter = client.waiter()) {
            requestTable();
            waiter.waitUntilTableExists(
                    request -> request.overrideConfiguration(signed).tableName(config.getTableName()),
                    wait -> wait.backoffStrategyV2(BackoffStrategy.fixedDelayWithoutJitter(Duration.ofSeconds(1))).maxAttempts(120));
        }
        catch (SdkException e) {
            throw new IOException("Cannot create the DynamoDB table '%s': %s".formatted(config.getTableName(), e.getMessage()), e);
        }
    }

    private void requestTable()
    {
        try {
            client.createTable(request -> request
                    .overrideConfiguration(signed).tableName(config.getTableName()).billingMode(BillingMode.PAY_PER_REQUEST)
                    .attributeDefinitions(stringAttribute(TABLE_PATH), stringAttribute(FILE_NAME))
                    .keySchema(keyElement(TABLE_PATH, KeyType.HASH), keyElement(FILE_NAME, KeyType.RANGE)));
        }
        catch (ResourceInUseException _) {
            // Another writer is creating it.
        }
    }

    private Map<String, AttributeValue> key(String fileName)
    {
        return Map.of(TABLE_PATH, fromS(tablePath), FILE_NAME, fromS(fileName));
    }

    private Map<String, AttributeValue> attributes(CommitItem item)
    {
        Map<String, AttributeValue> attributes = new HashMap<>(key(item.fileName()));
        attributes.put(TEMP_PATH, fromS(item.tempPath()));
        attributes.put(COMPLETE, fromS(Boolean.toString(item.complete())));
        item.expiry().ifPresent(expiry -> attributes.put(EXPIRE_TIME, fromN(Long.toString(expiry.getEpochSecond()))));
        return attributes;
    }

    private CommitItem parse(Map<String, AttributeValue> attributes)
            throws IOException
    {
        Optional<Instant> expiry = Optional.ofNullable(attributes.get(EXPIRE_TIME)).map(AttributeValue::n).map(Longs::tryParse).map(Instant::ofEpochSecond);
        return new CommitItem(text(attributes, FILE_NAME), text(attributes, TEMP_PATH), text(attributes, COMPLETE).equals("true"), expiry);
    }

    private String text(Map<String, AttributeValue> attributes, String name)
            throws IOException
    {
        return Optional.ofNullable(attributes.get(name))
                .map(AttributeValue::s)
                .orElseThrow(() -> new IOException("One of %s lacks the string attribute %s".formatted(this, name)));
    }

    private IOException failure(String action, SdkException cause)
    {
        return new IOException("Cannot %s %s: %s".formatted(action, this, cause.getMessage()), cause);
    }

    private static AttributeDefinition stringAttribute(String name)
    {
        return AttributeDefinition.builder().attributeName(name).attributeType(ScalarAttributeType.S).build();
    }

    private static KeySchemaElement keyElement(String name, KeyType type)
    {
        return KeySchemaElement.builder().attributeName(name).keyType(type).build();
    }
}
