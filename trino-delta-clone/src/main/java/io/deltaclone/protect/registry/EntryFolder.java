package io.deltaclone.protect.registry;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import com.google.common.hash.Hashing;
import io.airlift.log.Logger;
import io.deltaclone.storage.Memo;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.storage.Together;
import io.trino.spi.TrinoException;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static com.google.common.base.Preconditions.checkArgument;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_REGISTRY;
import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;

/**
 * A registry's entries of one kind, a small JSON file each. An entry that can't be read is an error, never an absence.
 */
public final class EntryFolder<T>
{
    static final int FORMAT_VERSION = 2;

    private static final Logger log = Logger.get(EntryFolder.class);
    private static final String VERSION_FIELD = "formatVersion";
    // One wrong letter in a folder's name would otherwise leave a clone unprotected, unnoticed
    private static final String CHECKSUM_FIELD = "checksum";
    private static final String SUFFIX = ".json";
    private static final String KEYS_IN = "keys in ";
    // Far above real entries, and low enough for many statements to read a damaged one at once
    private static final StreamReadConstraints LIMITS = StreamReadConstraints.builder()
            .maxDocumentLength(16 << 20)
            .maxStringLength(64 << 10)
            .maxTokenCount(300_000)
            .build();
    private static final JsonMapper JSON = JsonMapper.builder(JsonFactory.builder().streamReadConstraints(LIMITS).build())
            .addModules(new Jdk8Module(), new JavaTimeModule())
            .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
            .build();

    private final Storage storage;
    private final StoragePath folder;
    private final Class<T> type;
    private final int writtenVersion;
    private final Map<String, Object> laterFields;

    /**
     * @param key the path below the folder, without its suffix
     */
    public record Listed(String key, Instant modified) {}

    EntryFolder(Storage storage, StoragePath folder, Class<T> type)
    {
        this(storage, folder, type, FORMAT_VERSION, Map.of());
    }

    /**
     * @param writtenVersion 1 where an earlier release that shares the registry must still understand the entries
     * @param laterFields the values of the fields that some earlier release does not write
     */
    EntryFolder(Storage storage, StoragePath folder, Class<T> type, int writtenVersion, Map<String, Object> laterFields)
    {
        this.storage = storage;
        this.folder = folder;
        this.type = type;
        this.writtenVersion = writtenVersion;
        this.laterFields = laterFields;
    }

    /**
     * @param subfolder empty for all entries
     */
    public List<Listed> list(String subfolder)
    {
        return list(subfolder, Long.MAX_VALUE);
    }

    private List<Listed> list(String subfolder, long most)
    {
        try (Stream<StoredFile> files = storage.list(folder.child(subfolder))) {
            return files.filter(file -> file.path().name().endsWith(SUFFIX) && !file.path().name().startsWith("."))
                    .limit(most)
                    .map(file -> new Listed(keyOf(file.path()), file.lastModified()))
                    .sorted(comparing(Listed::key))
                    .toList();
        }
        catch (IOException | UncheckedIOException e) {
            throw failure("list", folder.child(subfolder), e);
        }
    }

    public List<String> keys(String subfolder)
    {
        return list(subfolder).stream().map(Listed::key).toList();
    }

    public List<String> keys()
    {
        return keys("");
    }

    List<String> keys(String subfolder, Memo memo)
    {
        return once(memo, KEYS_IN + subfolder, () -> keys(subfolder));
    }

    void noteEmpty(String subfolder, Memo memo)
    {
        once(memo, KEYS_IN + subfolder, List::of);
    }

    /**
     * Empty if there are more, and then the listing stops there.
     */
    Optional<List<String>> keysUpTo(long most)
    {
        return Optional.of(list("", most + 1)).filter(all -> all.size() <= most).map(all -> all.stream().map(Listed::key).toList());
    }

    <A> A once(Memo memo, String question, Supplier<A> read)
    {
        return memo.once(read, storage.catalog(), folder, question);
    }

    public Map<String, T> startingWith(String keyPrefix)
    {
        return read(keys().stream().filter(key -> key.startsWith(keyPrefix)).toList());
    }

    /**
     * For a statement that must go on past the damage of an entry that is not its own.
     */
    public Map<String, T> intact()
    {
        Map<String, T> entries = new LinkedHashMap<>();
        for (String key : keys()) {
            try {
                find(key).ifPresent(entry -> entries.put(key, entry));
            }
            catch (DamagedEntryException e) {
                log.warn(e, "Passing over a registry entry");
            }
        }
        return entries;
    }

    /**
     * Leaves out those that have gone since they were listed.
     */
    public Map<String, T> read(List<String> keys)
    {
        Map<String, T> entries = new LinkedHashMap<>();
        List<Optional<T>> found = Together.at(folder).map(keys, this::find);
        for (int index = 0; index < keys.size(); index++) {
            String key = keys.get(index);
            found.get(index).ifPresent(entry -> entries.put(key, entry));
        }
        return entries;
    }

    public Optional<T> find(String key)
    {
        StoragePath file = file(key);
        try (InputStream input = storage.inputFile(file).newStream()) {
            ObjectNode json = JSON.readValue(input, ObjectNode.class);
            int version = json == null ? 0 : json.path(VERSION_FIELD).asInt();
            if (version > FORMAT_VERSION) {
                throw new TrinoException(DELTA_CLONE_BAD_REGISTRY,
                        "Registry entry %s has format version %s, from a newer release. Upgrade the plugin"
                                .formatted(file, version));
            }
            checkArgument(json != null && version > 0, "it has no format version");
            JsonNode checksum = json.remove(CHECKSUM_FIELD);
            checkArgument(checksum != null && checksum.asText().equals(checksumOf(json)), "its checksum does not match");
            laterFields.forEach((field, value) -> json.putIfAbsent(field, JSON.valueToTree(value)));
            return Optional.of(JSON.treeToValue(json, type));
        }
        catch (FileNotFoundException _) {
            return Optional.empty();
        }
        catch (JsonProcessingException | IllegalArgumentException e) {
            throw new DamagedEntryException(file, e);
        }
        catch (IOException e) {
            throw failure("read", file, e);
        }
    }

    public void put(String key, T entry)
    {
        ObjectNode json = JSON.createObjectNode().put(VERSION_FIELD, writtenVersion).setAll(JSON.<ObjectNode>valueToTree(entry));
        json.put(CHECKSUM_FIELD, checksumOf(json));
        try (StagedFile file = storage.stage(file(key), newSimpleAggregatedMemoryContext())) {
            file.output().write((json.toPrettyString() + "\n").getBytes(UTF_8));
            file.publish();
        }
        catch (IOException e) {
            throw failure("write", file(key), e);
        }
    }

    /**
     * For an entry whose content follows from its key, so that writing it again can only mend it.
     */
    void putUnlessIntact(String key, T entry)
    {
        if (!isIntact(key)) {
            put(key, entry);
        }
    }

    boolean isIntact(String key)
    {
        return findIntact(key).isPresent();
    }

    Optional<T> findIntact(String key)
    {
        try {
            return find(key);
        }
        catch (DamagedEntryException _) {
            return Optional.empty();
        }
    }

    /**
     * The entries of a subfolder stay for as long as its youngest does.
     */
    public void deleteOlderThan(Instant time)
    {
        list("").stream().collect(groupingBy(entry -> subfolderOf(entry.key()))).values().stream()
                .filter(entries -> entries.stream().allMatch(entry -> entry.modified().isBefore(time)))
                .forEach(entries -> delete(entries.stream().map(Listed::key).toList()));
    }

    public void delete(String key)
    {
        delete(List.of(key));
    }

    public void delete(List<String> keys)
    {
        try {
            storage.delete(keys.stream().map(this::file).toList());
        }
        catch (IOException e) {
            throw failure("delete", keys.size() == 1 ? file(keys.getFirst()) : folder, e);
        }
    }

    void deleteIfEmpty(String subfolder)
    {
        try {
            storage.deleteEmptyFolders(folder.child(subfolder));
        }
        catch (IOException e) {
            throw failure("delete", folder.child(subfolder), e);
        }
    }

    /**
     * A key's first segment.
     */
    static String subfolderOf(String key)
    {
        return key.replaceFirst("/.*", "");
    }

    private static String checksumOf(JsonNode fields)
    {
        return Hashing.sha256().hashString(fields.toString(), UTF_8).toString().substring(0, 16);
    }

    private StoragePath file(String key)
    {
        return folder.child(key + SUFFIX);
    }

    private String keyOf(StoragePath file)
    {
        String relative = folder.relativize(file).orElseThrow();
        return relative.substring(0, relative.length() - SUFFIX.length());
    }

    static TrinoException failure(String verb, StoragePath path, Exception cause)
    {
        return new TrinoException(
                DELTA_CLONE_BAD_REGISTRY,
                "Can't %s %s in the clone registry: %s. Check the folder and the catalog's rights to it"
                        .formatted(verb, path, cause.getMessage()),
                cause);
    }
}
