package io.deltaclone.storage.dynamodb;

import java.time.Instant;
import java.util.Optional;

/**
 * @param tempPath where the commit's content lies, relative to {@code _delta_log}
 * @param complete whether that content is known to have been copied to {@code fileName}
 * @param expiry from when on a complete item may be deleted
 */
record CommitItem(String fileName, String tempPath, boolean complete, Optional<Instant> expiry)
{
    boolean isExpired()
    {
        return complete && expiry.filter(Instant.now()::isAfter).isPresent();
    }
}
