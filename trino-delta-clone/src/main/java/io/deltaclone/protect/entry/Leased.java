package io.deltaclone.protect.entry;

import com.fasterxml.jackson.annotation.JsonIgnore;

import java.time.Instant;

/**
 * A registry entry that counts only while its writer keeps renewing it.
 */
public interface Leased
{
    Instant leaseUntil();

    @JsonIgnore
    default boolean isLive()
    {
        return Instant.now().isBefore(leaseUntil());
    }
}
