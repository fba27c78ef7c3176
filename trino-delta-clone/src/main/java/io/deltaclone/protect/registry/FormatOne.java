package io.deltaclone.protect.registry;

import io.deltaclone.protect.entry.Claim;
import io.deltaclone.protect.entry.CloneEntry;
import io.deltaclone.protect.entry.CloneRecord;
import io.deltaclone.protect.entry.IcebergCloneEntry;
import io.deltaclone.protect.entry.KnownPeer;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;

import java.util.List;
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

    private final EntryFolder<Fence> fence;
    private final EntryFolder<CloneEntry> delta;
    private final EntryFolder<IcebergCloneEntry> iceberg;
    private final EntryFolder<KnownPeer> peers;

    record Fence(String purpose) {}

    FormatOne(Storage storage, StoragePath registry)
    {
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
        return Stream.concat(delta.keys().stream(), iceberg.keys().stream()).filter(key -> !key.equals(FENCE)).distinct().toList();
    }

    /**
     * The folder may have held a clone of each format.
     */
    public List<CloneRecord> records(String key)
    {
        return Stream.concat(delta.find(key).map(CloneEntry::toRecord).stream(), iceberg.find(key).map(IcebergCloneEntry::toRecord)
                        .stream())
                .toList();
    }

    /**
     * All of them: this format is not filed by lender.
     */
    List<Claim> claims()
    {
        Stream<CloneRecord> clones = Stream.concat(
                delta.read(delta.keys().stream().filter(key -> !key.equals(FENCE)).toList()).values().stream().map(CloneEntry::toRecord),
                iceberg.startingWith("").values().stream().map(IcebergCloneEntry::toRecord));
        return clones.flatMap(clone -> claimsOf(clone).stream()).toList();
    }

    /**
     * A clone without a name had been dropped, and claims nothing.
     */
    public static List<Claim> claimsOf(CloneRecord clone)
    {
        return clone.names().isEmpty() ? List.of() : clone.lenders().stream().map(clone::claimOn).toList();
    }

    public EntryFolder<KnownPeer> peers()
    {
        return peers;
    }

    public void delete(String key)
    {
        delta.delete(key);
        iceberg.delete(key);
    }

    boolean isFenced()
    {
        return fence.isIntact(FENCE);
    }
}
