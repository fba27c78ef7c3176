package io.deltaclone.protect;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import com.google.common.hash.Hashing;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.trino.spi.TrinoException;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

import static com.google.common.base.Preconditions.checkArgument;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_REGISTRY;
import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * A registry's entries of one kind, a small JSON file each. An entry that can't be read is an error, never an absence.
 */
public final class EntryFolder<T>
{
    private static final int FORMAT_VERSION = 1;
    private static final String VERSION_FIELD = "formatVersion";
    // One wrong letter in a folder's name would otherwise leave a clone unprotected, unnoticed
    private static final String CHECKSUM_FIELD = "checksum";
    private static final String SUFFIX = ".json";
    private static final int MAX_ENTRY_BYTES = 16 << 20;
    private static final JsonMapper JSON = JsonMapper.builder()
            .addModules(new Jdk8Module(), new JavaTimeModule())
            .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
            .build();

    private final Storage storage;
    private final StoragePath folder;
    private final Class<T> type;

    EntryFolder(Storage storage, StoragePath folder, Class<T> type)
    {
        this.storage = storage;
        this.folder = folder;
        this.type = type;
    }

    /**
     * A key that is safe as a file name, whatever the text.
     */
    public static String keyOf(String... parts)
    {
        return Hashing.sha256().hashString(JSON.valueToTree(parts).toString(), UTF_8).toString().substring(0, 32);
    }

    public List<String> keys()
    {
        try (Stream<StoredFile> files = storage.list(folder)) {
            return files.map(file -> file.path().name())
                    .filter(name -> name.endsWith(SUFFIX) && !name.startsWith("."))
                    .map(name -> name.substring(0, name.length() - SUFFIX.length()))
                    .sorted()
                    .toList();
        }
        catch (IOException | UncheckedIOException e) {
            throw failure("list", folder, e);
        }
    }

    public Map<String, T> all()
    {
        return startingWith("");
    }

    public Map<String, T> startingWith(String keyPrefix)
    {
        Map<String, T> entries = new LinkedHashMap<>();
        keys().stream().filter(key -> key.startsWith(keyPrefix)).forEach(key -> find(key).ifPresent(entry -> entries.put(key, entry)));
        return entries;
    }

    public Optional<T> find(String key)
    {
        StoragePath file = file(key);
        try (InputStream input = storage.inputFile(file).newStream()) {
            JsonNode json = JSON.readTree(input.readNBytes(MAX_ENTRY_BYTES));
            if (json.path(VERSION_FIELD).asInt() > FORMAT_VERSION) {
                throw new TrinoException(DELTA_CLONE_BAD_REGISTRY, "Registry entry %s has format version %s, from a newer release. Upgrade the plugin".formatted(file, json.path(VERSION_FIELD)));
            }
            checkArgument(json.path(VERSION_FIELD).asInt() == FORMAT_VERSION, "it has no format version");
            JsonNode checksum = ((ObjectNode) json).remove(CHECKSUM_FIELD);
            checkArgument(checksum != null && checksum.asText().equals(checksumOf(json)), "its checksum does not match");
            return Optional.of(JSON.treeToValue(json, type));
        }
        catch (FileNotFoundException _) {
            return Optional.empty();
        }
        catch (JsonProcessingException | IllegalArgumentException e) {
            throw new TrinoException(DELTA_CLONE_BAD_REGISTRY, "Registry entry %s is damaged. Restore it; or delete it, and if it was a clone's, unregister and register that clone again".formatted(file), e);
        }
        catch (IOException e) {
            throw failure("read", file, e);
        }
    }

    public void put(String key, T entry)
    {
        ObjectNode json = JSON.createObjectNode().put(VERSION_FIELD, FORMAT_VERSION).setAll(JSON.<ObjectNode>valueToTree(entry));
        json.put(CHECKSUM_FIELD, checksumOf(json));
        try (StagedFile file = storage.stage(file(key), newSimpleAggregatedMemoryContext())) {
            file.output().write((json.toPrettyString() + "\n").getBytes(UTF_8));
            file.publish();
        }
        catch (IOException e) {
            throw failure("write", file(key), e);
        }
    }

    public void delete(String key)
    {
        try {
            storage.delete(List.of(file(key)));
        }
        catch (IOException e) {
            throw failure("delete", file(key), e);
        }
    }

    private static String checksumOf(JsonNode fields)
    {
        return Hashing.sha256().hashString(fields.toString(), UTF_8).toString().substring(0, 16);
    }

    private StoragePath file(String key)
    {
        return folder.child(key + SUFFIX);
    }

    static TrinoException failure(String verb, StoragePath path, Exception cause)
    {
        return new TrinoException(DELTA_CLONE_BAD_REGISTRY, "Can't %s %s in the clone registry: %s. Check the folder and the catalog's rights to it".formatted(verb, path, cause.getMessage()), cause);
    }
}
