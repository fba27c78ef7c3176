package io.deltaclone.storage.s3;

import io.airlift.log.Logger;
import io.deltaclone.storage.StoragePath;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.CopyObjectRequest;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.MetadataDirective;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.TaggingDirective;
import software.amazon.awssdk.services.s3.model.UploadPartCopyResponse;
import software.amazon.awssdk.services.s3.model.UploadPartResponse;

import java.net.HttpURLConnection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * The requests about one object, each with the catalog's settings. They throw {@link SdkException} once the client has given up retrying.
 * Each write leaves its id on the object, by which a writer that lost the reply can tell its own object from a rival's.
 */
record S3Key(S3Access access, StoragePath path)
{
    private static final Logger log = Logger.get(S3Key.class);
    private static final String WRITE_ID = "delta-clone-write-id";
    private static final String CONTENT_TYPE = "application/octet-stream";

    enum Condition
    {
        NONE,
        IF_ABSENT;

        private @Nullable String ifNoneMatch()
        {
            return this == IF_ABSENT ? "*" : null;
        }
    }

    Optional<HeadObjectResponse> head()
    {
        try {
            return Optional.of(access.client().headObject(request -> request
                    .overrideConfiguration(access::sign).requestPayer(access.payer()).bucket(bucket()).key(key())
                    .sseCustomerAlgorithm(access.customerAlgorithm()).sseCustomerKey(access.customerSecret()).sseCustomerKeyMD5(access.customerDigest())));
        }
        catch (NoSuchKeyException _) {
            return Optional.empty();
        }
    }

    long partSize(int number)
    {
        return access.client().headObject(request -> request
                        .overrideConfiguration(access::sign).requestPayer(access.payer()).bucket(bucket()).key(key()).partNumber(number))
                .contentLength();
    }

    static boolean isWrittenHere(HeadObjectResponse object)
    {
        return object.metadata().keySet().stream().anyMatch(WRITE_ID::equalsIgnoreCase);
    }

    /**
     * Whether the object is that of the given write; empty if there is no object.
     */
    Optional<Boolean> isFrom(UUID write)
    {
        // Stores differ in the letter case of the names that they give back.
        return head().map(object -> object.metadata().entrySet().stream()
                .anyMatch(entry -> entry.getKey().equalsIgnoreCase(WRITE_ID) && entry.getValue().equals(write.toString())));
    }

    void put(UUID write, PartBuffer content, Condition condition)
    {
        access.client().putObject(
                request -> request
                        .overrideConfiguration(access::sign).requestPayer(access.payer()).bucket(bucket()).key(key())
                        .sseCustomerAlgorithm(access.customerAlgorithm()).sseCustomerKey(access.customerSecret()).sseCustomerKeyMD5(access.customerDigest())
                        .serverSideEncryption(access.encryption()).ssekmsKeyId(access.kmsKeyId()).storageClass(access.storageClass()).acl(access.acl())
                        .metadata(Map.of(WRITE_ID, write.toString()))
                        .contentMD5(content.contentMd5()).ifNoneMatch(condition.ifNoneMatch()),
                body(content));
    }

    // A copy takes over neither metadata nor tags, just as a streamed one: tags can put a file under an expiry rule.
    void copy(S3Key source, Consumer<CopyObjectRequest.Builder> sourceCondition)
    {
        access.client().copyObject(request -> request
                .overrideConfiguration(access::sign).requestPayer(access.payer()).destinationBucket(bucket()).destinationKey(key())
                .sseCustomerAlgorithm(access.customerAlgorithm()).sseCustomerKey(access.customerSecret()).sseCustomerKeyMD5(access.customerDigest())
                .serverSideEncryption(access.encryption()).ssekmsKeyId(access.kmsKeyId()).storageClass(access.storageClass()).acl(access.acl())
                .sourceBucket(source.bucket()).sourceKey(source.key()).applyMutation(sourceCondition)
                .copySourceSSECustomerAlgorithm(source.access.customerAlgorithm())
                .copySourceSSECustomerKey(source.access.customerSecret())
                .copySourceSSECustomerKeyMD5(source.access.customerDigest())
                .metadata(Map.of(WRITE_ID, UUID.randomUUID().toString()))
                .metadataDirective(MetadataDirective.REPLACE).contentType(CONTENT_TYPE).taggingDirective(TaggingDirective.REPLACE));
    }

    /**
     * @return the upload's id
     */
    String startUpload(UUID write)
    {
        return access.client().createMultipartUpload(request -> request
                        .overrideConfiguration(access::sign).requestPayer(access.payer()).bucket(bucket()).key(key())
                        .sseCustomerAlgorithm(access.customerAlgorithm()).sseCustomerKey(access.customerSecret()).sseCustomerKeyMD5(access.customerDigest())
                        .serverSideEncryption(access.encryption()).ssekmsKeyId(access.kmsKeyId()).storageClass(access.storageClass()).acl(access.acl())
                        .metadata(Map.of(WRITE_ID, write.toString())))
                .uploadId();
    }

    CompletedPart uploadPart(String upload, int number, PartBuffer content)
    {
        UploadPartResponse response = access.client().uploadPart(
                request -> request
                        .overrideConfiguration(access::sign).requestPayer(access.payer()).bucket(bucket()).key(key())
                        .sseCustomerAlgorithm(access.customerAlgorithm()).sseCustomerKey(access.customerSecret()).sseCustomerKeyMD5(access.customerDigest())
                        .uploadId(upload).partNumber(number).contentMD5(content.contentMd5()),
                body(content));
        return CompletedPart.builder().partNumber(number).eTag(response.eTag()).build();
    }

    CompletedPart copyPart(String upload, int number, S3Key source, String sourceTag, long offset, long length)
    {
        UploadPartCopyResponse response = access.client().uploadPartCopy(request -> request
                .overrideConfiguration(access::sign).requestPayer(access.payer()).destinationBucket(bucket()).destinationKey(key())
                .sseCustomerAlgorithm(access.customerAlgorithm()).sseCustomerKey(access.customerSecret()).sseCustomerKeyMD5(access.customerDigest())
                .uploadId(upload).partNumber(number)
                .sourceBucket(source.bucket()).sourceKey(source.key()).copySourceIfMatch(sourceTag)
                .copySourceSSECustomerAlgorithm(source.access.customerAlgorithm())
                .copySourceSSECustomerKey(source.access.customerSecret())
                .copySourceSSECustomerKeyMD5(source.access.customerDigest())
                .copySourceRange("bytes=" + offset + "-" + (offset + length - 1)));
        return CompletedPart.builder().partNumber(number).eTag(response.copyPartResult().eTag()).build();
    }

    void completeUpload(String upload, List<CompletedPart> parts, Condition condition)
    {
        access.client().completeMultipartUpload(request -> request
                .overrideConfiguration(access::sign).requestPayer(access.payer()).bucket(bucket()).key(key())
                .sseCustomerAlgorithm(access.customerAlgorithm()).sseCustomerKey(access.customerSecret()).sseCustomerKeyMD5(access.customerDigest())
                .uploadId(upload).multipartUpload(whole -> whole.parts(parts))
                .ifNoneMatch(condition.ifNoneMatch()));
    }

    /**
     * Never fails: an upload that stays behind is invisible, and costs only storage.
     */
    void abortUpload(String upload)
    {
        try {
            AwsCalls.despiteInterrupt(() -> access.client().abortMultipartUpload(request -> request
                    .overrideConfiguration(access::sign).requestPayer(access.payer()).bucket(bucket()).key(key()).uploadId(upload)));
        }
        catch (SdkException e) {
            if (AwsCalls.status(e) != HttpURLConnection.HTTP_NOT_FOUND) {
                log.warn(e, "Cannot abort the upload of %s", path);
            }
        }
    }

    void delete()
    {
        access.client().deleteObject(request -> request.overrideConfiguration(access::sign).requestPayer(access.payer()).bucket(bucket()).key(key()));
    }

    private String bucket()
    {
        return path.authority();
    }

    private String key()
    {
        return path.path().substring(1);
    }

    private static RequestBody body(PartBuffer content)
    {
        return RequestBody.fromContentProvider(content::read, content.size(), CONTENT_TYPE);
    }
}
