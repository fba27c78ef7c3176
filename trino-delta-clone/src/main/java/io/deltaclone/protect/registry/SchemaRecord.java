package io.deltaclone.protect.registry;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.deltaclone.error.Failures;
import io.deltaclone.protect.entry.ClonedSchema;
import io.deltaclone.protect.entry.Keys;
import io.deltaclone.protect.entry.MarkedName;
import io.deltaclone.storage.Memo;
import io.deltaclone.table.lineage.LastingMarks;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

import static java.util.UUID.randomUUID;

/**
 * One schema's {@link ClonedSchema}. Statements add entries and never change one, so none can undo another's knowledge.
 */
public final class SchemaRecord
{
    private static final int BASES_IN_ENTRY = 5000;

    private final EntryFolder<ClonedSchema> entries;
    private final EntryFolder<MarkedName> markedNames;
    private final String key;

    SchemaRecord(EntryFolder<ClonedSchema> entries, EntryFolder<MarkedName> markedNames, String key)
    {
        this.entries = entries;
        this.markedNames = markedNames;
        this.key = key;
    }

    public String key()
    {
        return key;
    }

    public ClonedSchema read()
    {
        return ClonedSchema.merge(readEntries().values());
    }

    // An entry goes only once another has taken it in, which the listing may have missed.
    private Map<String, ClonedSchema> readEntries()
    {
        while (true) {
            List<String> keys = entries.keys(key);
            Map<String, ClonedSchema> found = entries.read(keys);
            if (found.size() == keys.size() || keys.equals(entries.keys(key))) {
                return found;
            }
        }
    }

    public void add(ClonedSchema news)
    {
        Map<String, ClonedSchema> known = readEntries();
        write(ClonedSchema.merge(Stream.concat(Stream.of(news), known.values().stream()).toList()));
        if (!known.isEmpty()) {
            Failures.tolerate("delete outdated entries of", key, () -> entries.delete(List.copyOf(known.keySet())));
        }
    }

    /**
     * Comes before anything that nobody asked for by name happens to these tables or views.
     */
    public void forget(Collection<String> names)
    {
        if (!names.isEmpty() && !entries.keys(key).isEmpty()) {
            write(new ClonedSchema(Optional.empty(), Maps.toMap(names, _ -> ClonedSchema.Base.none(ClonedSchema.State.FORGOTTEN, ""))));
        }
    }

    public void delete()
    {
        List<String> keys = entries.keys(key);
        if (!keys.isEmpty()) {
            entries.delete(keys);
        }
    }

    /**
     * @param memo with one, a single listing serves all names of the schema
     */
    public LastingMarks marksOf(String name, Memo memo)
    {
        String folder = key + "/" + Keys.of(name);
        List<String> keys = markedNames.keys(memo.remembers() ? key : folder, memo);
        return markedNames.read(keys.stream().filter(entry -> entry.startsWith(folder + "/")).toList()).values().stream()
                .map(entry -> LastingMarks.of(entry.marks()))
                .reduce(LastingMarks.NONE, LastingMarks::plus);
    }

    public void mark(String name, LastingMarks marks)
    {
        Map<String, String> properties = new TreeMap<>(marks.addTo(Map.of()));
        String entry = String.join("/", key, Keys.of(name), Keys.of(properties.toString()));
        markedNames.putUnlessIntact(entry, new MarkedName(name, properties));
    }

    /**
     * Only for a schema that has gone: the marks must outlast its tables.
     */
    public void deleteMarks()
    {
        List<String> keys = markedNames.keys(key);
        if (!keys.isEmpty()) {
            markedNames.delete(keys);
        }
    }

    private void write(ClonedSchema schema)
    {
        List<List<String>> shares = Lists.partition(List.copyOf(schema.bases().keySet()), BASES_IN_ENTRY);
        for (List<String> names : shares.isEmpty() ? List.of(List.<String>of()) : shares) {
            Map<String, ClonedSchema.Base> bases = Maps.filterKeys(schema.bases(), Set.copyOf(names)::contains);
            entries.put(key + "/" + randomUUID(), new ClonedSchema(schema.origin(), bases));
        }
    }
}
