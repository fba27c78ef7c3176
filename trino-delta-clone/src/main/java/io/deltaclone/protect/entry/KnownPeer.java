package io.deltaclone.protect.entry;

import io.deltaclone.storage.StoragePath;

import java.util.stream.Stream;

import static java.util.Objects.requireNonNull;

/**
 * A referral in the registry's first format.
 */
public record KnownPeer(String catalog, StoragePath registry, StoragePath lender)
{
    public KnownPeer
    {
        Stream.of(catalog, registry, lender).forEach(field -> requireNonNull(field, "a field is missing"));
    }

    public Referral toReferral()
    {
        return new Referral(lender, catalog, registry, false);
    }
}
