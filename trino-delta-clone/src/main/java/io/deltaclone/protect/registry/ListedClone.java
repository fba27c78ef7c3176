package io.deltaclone.protect.registry;

import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import io.deltaclone.protect.entry.CloneRecord;
import io.deltaclone.protect.entry.Keys;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.lineage.SourceFormat;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.stream.Collectors.joining;

/**
 * A clone whose records have been listed and not yet read. A record's file name ends in a short hash of each name and origin in it, so a
 * listing tells which of a thousand clones a query may be about. An index would tell the same, for three more writes with every clone.
 * <p>
 * The hashes only rule clones out. A clone with a record that has none is never ruled out.
 */
public final class ListedClone
{
    private static final char SEPARATOR = '_';
    private static final int HASH_LENGTH = 6;
    // A file's name may have 255 bytes
    private static final int MOST_HASHES = 20;
    private static final String SCHEMA = "schema";
    private static final String TABLE = "table";
    private static final String ORIGIN = "origin";
    // Other connectors rename an Iceberg clone within its schema, and its records never learn of that
    private static final String ANY_TABLE = hash(TABLE, "");

    private final String key;
    private final List<String> recordKeys;
    private final boolean hasFormatOne;
    private final Supplier<Optional<CloneRecord>> reader;

    ListedClone(String key, List<String> recordKeys, boolean hasFormatOne, Supplier<Optional<CloneRecord>> reader)
    {
        this.key = key;
        this.recordKeys = recordKeys;
        this.hasFormatOne = hasFormatOne;
        this.reader = reader;
    }

    /**
     * All that its records say. Empty if they have gone since they were listed.
     */
    public Optional<CloneRecord> read()
    {
        return reader.get();
    }

    public static Predicate<ListedClone> mayBeIn(Set<String> schemas)
    {
        return mayHaveAnyOf(hashes(SCHEMA, schemas));
    }

    public static Predicate<ListedClone> mayBeNamed(Set<String> tables)
    {
        return mayHaveAnyOf(Sets.union(hashes(TABLE, tables), Set.of(ANY_TABLE)));
    }

    /**
     * @param origins tables' ids, qualified names and canonical folders
     */
    public static Predicate<ListedClone> mayComeFrom(Set<String> origins)
    {
        return mayHaveAnyOf(hashes(ORIGIN, origins));
    }

    public static Predicate<ListedClone> liesIn(Set<StoragePath> folders)
    {
        Set<String> keys = folders.stream().map(Keys::of).collect(toImmutableSet());
        return clone -> keys.contains(clone.key);
    }

    /**
     * How the record's key is to end.
     */
    static String suffix(CloneRecord record)
    {
        Stream<String> origins = Streams.concat(
                record.descent().stream(),
                record.ancestors().stream(),
                record.lenders().stream().map(StoragePath::canonical));
        Set<String> hashes = Streams.concat(
                        record.names().stream().flatMap(name -> Stream.of(hash(SCHEMA, name.schema()), hash(TABLE, name.table()))),
                        Stream.of(ANY_TABLE).filter(_ -> record.format() != SourceFormat.DELTA),
                        origins.map(origin -> hash(ORIGIN, origin)))
                .collect(toImmutableSet());
        // Another engine's clone is known by its lenders alone, and the folders of those were guessed from its files' paths
        if (hashes.size() > MOST_HASHES || record.madeElsewhere()) {
            return "";
        }
        return hashes.stream().map(hash -> SEPARATOR + hash).collect(joining());
    }

    private static Predicate<ListedClone> mayHaveAnyOf(Set<String> hashes)
    {
        return clone -> clone.hasFormatOne || clone.recordKeys.stream().anyMatch(record ->
                record.indexOf(SEPARATOR) < 0 || Splitter.on(SEPARATOR).splitToStream(record).anyMatch(hashes::contains));
    }

    private static Set<String> hashes(String kind, Set<String> texts)
    {
        return texts.stream().map(text -> hash(kind, text)).collect(toImmutableSet());
    }

    private static String hash(String kind, String text)
    {
        return Keys.of(kind, text).substring(0, HASH_LENGTH);
    }
}
