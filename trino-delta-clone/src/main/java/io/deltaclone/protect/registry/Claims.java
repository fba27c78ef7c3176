package io.deltaclone.protect.registry;

import com.google.common.base.Splitter;
import io.deltaclone.protect.entry.Claim;
import io.deltaclone.protect.entry.Keys;
import io.deltaclone.protect.entry.Referral;
import io.deltaclone.storage.Memo;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.Together;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

import static java.util.stream.Collectors.joining;

/**
 * Claims and referrals, filed under their lender's path with a folder for each of its segments. So those that concern one table take the
 * same few listings, however many others there are.
 */
public final class Claims
{
    // No segment's hash has this name
    private static final String HERE = "on";
    private static final String CLAIM = "/clone-";
    private static final String REFERRAL = "/registry-";
    // Two segments that collide only make a cleanup read each other's claims
    private static final int SEGMENT_LENGTH = 10;

    private final Storage storage;
    private final Together together;
    private final EntryFolder<Claim> claims;
    private final EntryFolder<Referral> referrals;

    public record Found(List<Claim> claims, List<Referral> referrals) {}

    Claims(Storage storage, StoragePath folder)
    {
        this.storage = storage;
        this.together = Together.at(folder);
        this.claims = new EntryFolder<>(storage, folder, Claim.class);
        this.referrals = new EntryFolder<>(storage, folder, Referral.class);
    }

    /**
     * Those on the folder, on one above it or on one below it, by the path that was given and by its real one.
     */
    Found concerning(StoragePath folder, Memo memo)
    {
        Set<String> subfolders = new LinkedHashSet<>();
        // Earlier releases filed a claim on Azure only under the spelling that the clone's log has
        for (StoragePath path : new RealPaths(storage).withRealPaths(Set.copyOf(folder.spellings()))) {
            subfolders.add(shelf(path));
            for (StoragePath below = path; !below.path().isEmpty(); below = below.parent()) {
                subfolders.add(shelf(below.parent()) + "/" + HERE);
            }
        }
        List<String> keys = together.map(subfolders, subfolder -> claims.keys(subfolder, memo)).stream()
                .flatMap(List::stream)
                .distinct()
                .toList();
        return new Found(
                List.copyOf(claims.read(keys.stream().filter(key -> !key.contains(REFERRAL)).toList()).values()),
                List.copyOf(referrals.read(keys.stream().filter(key -> key.contains(REFERRAL)).toList()).values()));
    }

    void post(Claim claim)
    {
        // One that an earlier clone of the other format has left would make cleanups look for a table that is not there
        if (claims.findIntact(keyOf(claim)).filter(found -> found.borrowerFormat() == claim.borrowerFormat()).isEmpty()) {
            postFirst(claim);
        }
    }

    /**
     * For a borrower that has had no record, and so no claim to look for.
     */
    void postFirst(Claim claim)
    {
        claims.put(keyOf(claim), claim);
    }

    void post(Referral referral)
    {
        referrals.putUnlessIntact(shelf(referral.lender()) + "/" + HERE + REFERRAL + Keys.of(referral.registry()), referral);
    }

    boolean has(Claim claim)
    {
        return claims.isIntact(keyOf(claim));
    }

    void withdraw(Claim claim)
    {
        claims.delete(keyOf(claim));
        claims.deleteIfEmpty(shelf(claim.lender()) + "/" + HERE);
    }

    /**
     * Takes a look at every entry, and reads none.
     *
     * @param subject a borrower's folder, or a registry that referrals lead to
     * @return whether there was any
     */
    boolean withdrawAllOf(StoragePath subject)
    {
        List<String> keys = claims.keys().stream().filter(key -> key.endsWith("-" + Keys.of(subject))).toList();
        claims.delete(keys);
        return !keys.isEmpty();
    }

    private static String keyOf(Claim claim)
    {
        return shelf(claim.lender()) + "/" + HERE + CLAIM + Keys.of(claim.borrower());
    }

    private static String shelf(StoragePath folder)
    {
        Stream<String> segments = Splitter.on('/').omitEmptyStrings().splitToStream(folder.path());
        return Stream.concat(Stream.of(folder.canonicalScheme() + "://" + folder.authority()), segments)
                .map(segment -> Keys.of(segment).substring(0, SEGMENT_LENGTH))
                .collect(joining("/"));
    }
}
