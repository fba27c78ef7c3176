package io.deltaclone.protect.registry;

import com.google.common.collect.Maps;
import io.deltaclone.protect.entry.Claim;
import io.deltaclone.protect.entry.CloneEntry;
import io.deltaclone.protect.entry.CloneRecord;
import io.deltaclone.protect.entry.IcebergCloneEntry;
import io.deltaclone.protect.entry.KnownPeer;
import io.deltaclone.protect.entry.Referral;
import io.deltaclone.storage.Memo;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.Together;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * What release 0.1.0 has written, or still writes, where this release has claims and records. Its entries are read as they lie.
 */
public final class FormatOne
{
    /**
     * An entry that makes that release, which can't see claims, refuse to vacuum and keep all files at a DROP.
     */
    static final String FENCE = "format-" + EntryFolder.FORMAT_VERSION;
    static final String FENCED_FOLDER = "clones";

    private final Together together;
    private final Memo memo;
    private final EntryFolder<Fence> fence;
    private final EntryFolder<CloneEntry> delta;
    private final EntryFolder<IcebergCloneEntry> iceberg;
    private final EntryFolder<KnownPeer> peers;

    record Fence(String purpose) {}

    FormatOne(Storage storage, StoragePath registry, Memo memo)
    {
        this.together = Together.at(registry);
        this.memo = memo;
        this.fence = new EntryFolder<>(storage, registry.child(FENCED_FOLDER), Fence.class);
        this.delta = new EntryFolder<>(storage, registry.child(FENCED_FOLDER), CloneEntry.class);
        this.iceberg = new EntryFolder<>(storage, registry.child("iceberg"), IcebergCloneEntry.class);
        this.peers = new EntryFolder<>(storage, registry.child("peers"), KnownPeer.class);
    }

    void fence()
    {
        fence.putUnlessIntact(FENCE, new Fence("Keeps earlier releases from deleting files that clones have claimed. Never delete it."));
    }

    public List<String> cloneKeys()
    {
        return together.map(List.of(delta, iceberg), folder -> folder.keys("", memo)).stream()
                .flatMap(List::stream)
                .filter(key -> !key.equals(FENCE))
                .distinct()
                .toList();
    }

    /**
     * With a memo, two listings answer this for every key.
     */
    boolean mayHave(String key)
    {
        return !memo.remembers() || delta.once(memo, "keys of both formats", () -> Set.copyOf(cloneKeys())).contains(key);
    }

    /**
     * The folder may have held a clone of each format.
     */
    public List<CloneRecord> records(String key)
    {
        if (!mayHave(key)) {
            return List.of();
        }
        Supplier<Optional<CloneRecord>> asIceberg = together.start(() -> iceberg.find(key).map(IcebergCloneEntry::toRecord));
        return Stream.concat(delta.find(key).map(CloneEntry::toRecord).stream(), asIceberg.get().stream()).toList();
    }

    /**
     * All of them: this format is not filed by lender.
     */
    List<Claim> claims()
    {
        return delta.once(memo, "claims", () -> {
            List<String> keys = delta.keys("", memo).stream().filter(key -> !key.equals(FENCE)).toList();
            Stream<CloneRecord> clones = Stream.concat(
                    delta.read(keys).values().stream().map(CloneEntry::toRecord),
                    iceberg.read(iceberg.keys("", memo)).values().stream().map(IcebergCloneEntry::toRecord));
            return clones.flatMap(clone -> claimsOf(clone).stream()).toList();
        });
    }

    List<Referral> referrals()
    {
        return peers.once(memo, "referrals", () -> peers.startingWith("").values().stream().map(KnownPeer::toReferral).toList());
    }

    /**
     * A clone without a name had been dropped, and claims nothing.
     */
    public static List<Claim> claimsOf(CloneRecord clone)
    {
        return clone.names().isEmpty() ? List.of() : clone.lenders().stream().map(clone::claimOn).toList();
    }

    /**
     * @return whether there was any
     */
    boolean deleteReferralsTo(StoragePath registry)
    {
        Set<String> keys = Maps.filterValues(peers.startingWith(""), peer -> peer.registry().equals(registry)).keySet();
        keys.forEach(peers::delete);
        return !keys.isEmpty();
    }

    public EntryFolder<KnownPeer> peers()
    {
        return peers;
    }

    public void delete(String key)
    {
        if (mayHave(key)) {
            delta.delete(key);
            iceberg.delete(key);
        }
    }

    boolean isFenced()
    {
        return fence.isIntact(FENCE);
    }
}
