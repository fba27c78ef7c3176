package io.deltaclone.protect.registry;

import com.google.common.collect.Sets;
import io.deltaclone.protect.entry.CloneRecord;
import io.deltaclone.protect.entry.Keys;
import io.deltaclone.storage.Memo;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.TrinoException;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.UUID.randomUUID;
import static java.util.stream.Collectors.groupingBy;

/**
 * The records of clones, a folder for each clone. They say what a clone is called and which claims it may have posted.
 */
public final class CloneRecords
{
    // A quarter of a page, and so of a request
    private static final long LISTED_FOR_EACH_FOLDER = 250;

    private final EntryFolder<CloneRecord> records;
    private final FormatOne formatOne;
    private final Memo memo;

    CloneRecords(EntryFolder<CloneRecord> records, FormatOne formatOne, Memo memo)
    {
        this.records = records;
        this.formatOne = formatOne;
        this.memo = memo;
    }

    /**
     * All that the records of the clone in this folder say.
     */
    public Optional<CloneRecord> find(StoragePath location)
    {
        return find(Keys.of(location));
    }

    private Optional<CloneRecord> find(String key)
    {
        // In this order: an entry is converted before it is deleted
        List<CloneRecord> old = formatOne.records(key);
        return combine(old, keysOf(key));
    }

    /**
     * Tells the memo which of these folders have no records, so that {@link #find} makes no request for them. It gives up where a listing
     * of all records would cost nearly as much.
     */
    public void listAhead(Collection<StoragePath> locations)
    {
        // Before the listing, for the same reason as in find
        formatOne.cloneKeys();
        records.keysUpTo(locations.size() * LISTED_FOR_EACH_FOLDER).ifPresent(keys -> {
            Set<String> clones = keys.stream().map(EntryFolder::subfolderOf).collect(toImmutableSet());
            locations.stream().map(Keys::of).filter(key -> !clones.contains(key)).forEach(key -> records.noteEmpty(key, memo));
        });
    }

    private List<String> keysOf(String clone)
    {
        // An entry of the first format may have been converted since an earlier listing
        return records.keys(clone, formatOne.mayHave(clone) ? Memo.NONE : memo);
    }

    /**
     * @param unreadable told of each clone whose records can't be read
     */
    public List<CloneRecord> all(Consumer<TrinoException> unreadable)
    {
        List<CloneRecord> clones = new ArrayList<>();
        for (ListedClone clone : list()) {
            try {
                clone.read().ifPresent(clones::add);
            }
            catch (TrinoException e) {
                unreadable.accept(e);
            }
        }
        return clones;
    }

    /**
     * Reads no record.
     */
    public List<ListedClone> list()
    {
        Set<String> old = Set.copyOf(formatOne.cloneKeys());
        Map<String, List<String>> byClone = records.keys().stream().collect(groupingBy(EntryFolder::subfolderOf));
        List<ListedClone> clones = new ArrayList<>();
        for (String key : new TreeSet<>(Sets.union(old, byClone.keySet()))) {
            List<String> keys = byClone.getOrDefault(key, List.of());
            boolean isOld = old.contains(key);
            // An old entry may be converted before it is read, into records that this listing lacks
            clones.add(new ListedClone(key, keys, isOld, () -> isOld ? find(key) : combine(List.of(), keys)));
        }
        return clones;
    }

    /**
     * Adds a record, unless it says nothing new.
     *
     * @param known what {@link #find} has given
     */
    public void add(Optional<CloneRecord> known, CloneRecord record)
    {
        if (known.filter(earlier -> earlier.followedBy(record).equals(earlier)).isEmpty()) {
            records.put("%s/%016d-%s".formatted(Keys.of(record.location()), micros(), randomUUID()) + ListedClone.suffix(record), record);
        }
    }

    /**
     * Does nothing for a table that is no clone.
     */
    public void amend(StoragePath location, UnaryOperator<CloneRecord> change)
    {
        Optional<CloneRecord> known = find(location);
        known.ifPresent(clone -> add(known, change.apply(clone)));
    }

    /**
     * For a statement that has worked out anew what they said.
     */
    public void deleteDamaged(StoragePath location)
    {
        String key = Keys.of(location);
        records.delete(records.keys(key).stream().filter(record -> !records.isIntact(record)).toList());
        try {
            formatOne.records(key);
        }
        catch (DamagedEntryException _) {
            formatOne.delete(key);
        }
    }

    boolean exist(StoragePath location)
    {
        return !records.keys(Keys.of(location)).isEmpty() || formatOne.cloneKeys().contains(Keys.of(location));
    }

    void delete(StoragePath location)
    {
        String key = Keys.of(location);
        formatOne.delete(key);
        records.delete(keysOf(key));
        records.deleteIfEmpty(key);
    }

    private Optional<CloneRecord> combine(List<CloneRecord> old, List<String> keys)
    {
        return Stream.concat(old.stream(), records.read(keys).values().stream()).reduce(CloneRecord::followedBy);
    }

    private static long micros()
    {
        return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    }
}
