package io.deltaclone.storage.s3;

import com.google.common.base.Strings;
import com.google.common.hash.HashCode;
import io.deltaclone.storage.StoreChecksum;
import io.deltaclone.storage.object.ObjectStore;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ServerSideEncryption;
import software.amazon.awssdk.services.s3.model.StorageClass;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Reads an object's ETag as a checksum, where it is one.
 */
final class EntityTags
{
    private static final Pattern TAG = Pattern.compile("\"?([0-9a-f]{32})(?:-([1-9]\\d{0,4}))?\"?");

    private EntityTags() {}

    static Optional<StoreChecksum> checksum(S3Key key)
            throws IOException
    {
        try {
            HeadObjectResponse object = key.head().orElseThrow(() -> new FileNotFoundException(key.path().toString()));
            Matcher tag = TAG.matcher(Strings.nullToEmpty(object.eTag()));
            if (!tag.matches() || !isDigest(object)) {
                return Optional.empty();
            }
            // Only the store knows where the parts ended
            List<Long> parts = IntStream.rangeClosed(1, tag.group(2) == null ? 0 : Integer.parseInt(tag.group(2)))
                    .mapToObj(key::partSize)
                    .toList();
            if (!parts.isEmpty() && (parts.contains(0L) || parts.stream().mapToLong(Long::longValue).sum() != object.contentLength())) {
                return Optional.empty();
            }
            return Optional.of(new StoreChecksum(HashCode.fromString(tag.group(1)), parts, S3Key.isWrittenHere(object)));
        }
        catch (SdkException e) {
            // The object itself may be readable all the same
            if (AwsCalls.isRefusal(e)) {
                return Optional.empty();
            }
            throw ObjectStore.failure("look up", key.path(), e);
        }
    }

    // Under a KMS key or a customer's key, and in a directory bucket, the tag looks the same but says nothing of the content.
    private static boolean isDigest(HeadObjectResponse object)
    {
        return object.sseCustomerAlgorithm() == null
                && (object.serverSideEncryption() == null || object.serverSideEncryption() == ServerSideEncryption.AES256)
                && object.storageClass() != StorageClass.EXPRESS_ONEZONE;
    }
}
