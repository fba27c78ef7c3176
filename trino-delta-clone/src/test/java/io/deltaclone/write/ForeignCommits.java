package io.deltaclone.write;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Gives a table what only other engines can, by committing as they would.
 */
public final class ForeignCommits
{
    private static final JsonMapper JSON = new JsonMapper();

    private ForeignCommits() {}

    /**
     * Changes the schema, and raises the protocol to what the new one calls for.
     */
    public static void changeColumns(Path table, UnaryOperator<DeltaField> change)
            throws IOException
    {
        ObjectNode metadata = (ObjectNode) actions(table, "metaData").getLast();
        JsonNode protocol = actions(table, "protocol").getLast();
        DeltaStruct schema = new DeltaStruct(DeltaStruct.fromJson(metadata.get("schemaString").asText()).fields().stream().map(change).toList());
        Set<String> features = new TreeSet<>(List.of("appendOnly", "invariants", "checkConstraints", "generatedColumns", "identityColumns", "allowColumnDefaults"));
        protocol.path("writerFeatures").forEach(feature -> features.add(feature.asText()));
        commit(table, Map.of(
                "protocol", ((ObjectNode) protocol).put("minWriterVersion", 7).set("writerFeatures", JSON.valueToTree(features)),
                "metaData", metadata.put("schemaString", schema.toJson())));
    }

    public static void setColumnMetadata(Path table, String column, Map<String, Object> entries)
            throws IOException
    {
        changeColumns(table, field -> {
            Map<String, JsonNode> metadata = new HashMap<>(field.metadata());
            entries.forEach((key, value) -> metadata.put(key, JSON.valueToTree(value)));
            return field.name().equals(column) ? new DeltaField(column, field.type(), field.nullable(), metadata) : field;
        });
    }

    public static void addConstraint(Path table, String name, String sql)
            throws IOException
    {
        changeColumns(table, field -> field);
        JsonNode metadata = actions(table, "metaData").getLast();
        ((ObjectNode) metadata.get("configuration")).put("delta.constraints." + name, sql);
        commit(table, Map.of("metaData", metadata));
    }

    /**
     * The actions of one kind in the JSON commits, oldest first.
     */
    public static List<JsonNode> actions(Path table, String kind)
            throws IOException
    {
        List<JsonNode> actions = new ArrayList<>();
        for (long version = 0; Files.exists(commitFile(table, version)); version++) {
            for (String line : Files.readAllLines(commitFile(table, version))) {
                Optional.ofNullable(JSON.readTree(line).get(kind)).ifPresent(actions::add);
            }
        }
        return actions;
    }

    /**
     * Replays the JSON commits as strictly as any engine does, and fails on a remove that does not repeat a live add.
     */
    public static Collection<JsonNode> liveFiles(Path table)
            throws IOException
    {
        Map<List<JsonNode>, JsonNode> live = new HashMap<>();
        for (long version = 0; Files.exists(commitFile(table, version)); version++) {
            for (String line : Files.readAllLines(commitFile(table, version))) {
                JsonNode action = JSON.readTree(line);
                if (action.has("add")) {
                    assertThat(live.put(key(action.get("add")), action.get("add"))).as("what %s replaces", line).isNull();
                }
                if (action.has("remove")) {
                    assertThat(live.remove(key(action.get("remove")))).as("the add for %s", line).isNotNull();
                }
            }
        }
        return live.values();
    }

    public static JsonNode stats(JsonNode add)
    {
        try {
            return JSON.readTree(add.get("stats").asText());
        }
        catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * A digest of every file below the folder.
     */
    public static Map<Path, HashCode> contents(Path folder)
    {
        Map<Path, HashCode> digests = new HashMap<>();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                digests.put(file, Hashing.sha256().hashBytes(Files.readAllBytes(file)));
            }
        }
        catch (IOException | UncheckedIOException e) {
            throw new AssertionError("The files are changing", e);
        }
        return digests;
    }

    private static List<JsonNode> key(JsonNode file)
    {
        return List.of(file.get("path"), file.path("deletionVector"));
    }

    private static void commit(Path table, Map<String, JsonNode> actions)
            throws IOException
    {
        long version = 0;
        while (Files.exists(commitFile(table, version))) {
            version++;
        }
        Files.write(commitFile(table, version), actions.entrySet().stream().map(action -> JSON.createObjectNode().set(action.getKey(), action.getValue()).toString()).toList());
    }

    private static Path commitFile(Path table, long version)
    {
        return table.resolve("_delta_log/%020d.json".formatted(version));
    }
}
