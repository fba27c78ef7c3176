package io.deltaclone.storage;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Ints;

import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

import static java.time.temporal.ChronoUnit.MILLIS;

/**
 * What {@link MockGcs} holds, and its rules for generations. A key is a bucket, a slash and an object's name.
 */
public final class GcsObjects
{
    /**
     * Every object has had its storage class changed, this long after it was written.
     */
    static final Duration UPDATED_AFTER = Duration.ofDays(31);

    private final NavigableMap<String, Generation> objects = new TreeMap<>();
    private final Set<String> held = ConcurrentHashMap.newKeySet();
    private long generations;

    record Generation(String key, long number, Instant created, byte[] content, Map<String, String> metadata)
    {
        Map<String, Object> describe()
        {
            int checksum = Hashing.crc32c().hashBytes(content).asInt();
            return Map.of(
                    "bucket", key.substring(0, key.indexOf('/')),
                    "name", key.substring(key.indexOf('/') + 1),
                    "generation", Long.toString(number),
                    "metageneration", "2",
                    "metadata", metadata,
                    "size", Integer.toString(content.length),
                    "crc32c", Base64.getEncoder().encodeToString(Ints.toByteArray(checksum)),
                    "timeCreated", created.toString(),
                    "updated", created.plus(UPDATED_AFTER).toString());
        }
    }

    static final class Refusal
            extends RuntimeException
    {
        final int status;

        Refusal(int status, String message)
        {
            super(message);
            this.status = status;
        }
    }

    public synchronized List<String> keys(String prefix)
    {
        return objects.keySet().stream().filter(key -> key.startsWith(prefix)).toList();
    }

    public void put(String key, byte[] content)
    {
        put(key, content, Map.of());
    }

    synchronized Generation put(String key, byte[] content, Map<String, String> query)
    {
        return put(key, content, query, Map.of());
    }

    synchronized Generation put(String key, byte[] content, Map<String, String> query, Map<String, String> metadata)
    {
        checkCondition(key, query);
        objects.put(key, new Generation(key, ++generations, Instant.now().truncatedTo(MILLIS), content, metadata));
        return objects.get(key);
    }

    synchronized Generation get(String key, Optional<String> generation)
    {
        return Optional.ofNullable(objects.get(key))
                .filter(found -> generation.isEmpty() || found.number() == Long.parseLong(generation.get()))
                .orElseThrow(() -> new Refusal(404, "No such object: " + key));
    }

    synchronized List<Generation> list(String prefix, String from, int limit)
    {
        return objects.tailMap(from).values().stream().filter(object -> object.key().startsWith(prefix)).limit(limit).toList();
    }

    synchronized void delete(String key)
    {
        get(key, Optional.empty());
        if (held.contains(key)) {
            throw new Refusal(403, key + " is on hold");
        }
        objects.remove(key);
    }

    /**
     * The keys whose deletion is refused.
     */
    Set<String> held()
    {
        return held;
    }

    synchronized void checkCondition(String key, Map<String, String> query)
    {
        long current = objects.containsKey(key) ? objects.get(key).number() : 0;
        if (query.containsKey("ifGenerationMatch") && Long.parseLong(query.get("ifGenerationMatch")) != current) {
            throw new Refusal(412, "At least one of the pre-conditions you specified did not hold");
        }
    }
}
