package io.deltaclone.interop;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.collect.ImmutableList;

import java.io.BufferedWriter;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Another engine, driven by a script in src/test/python. It answers one request at a time.
 */
final class PythonPeer
        implements AutoCloseable
{
    private static final JsonMapper JSON = new JsonMapper();

    private final ChildProcess child;

    PythonPeer(String name, List<String> arguments, Map<String, String> environment)
    {
        Path script = Workspace.checkout().resolve("interop/src/test/python/" + name + "_peer.py");
        List<String> command = ImmutableList.<String>builder().add(Tools.program("python"), "-B", "-s", script.toString()).addAll(arguments).build();
        this.child = ChildProcess.startPiped(name, command, environment);
    }

    /**
     * For a program in another language that answers as those scripts do.
     */
    PythonPeer(ChildProcess child)
    {
        this.child = child;
    }

    synchronized List<List<Object>> call(Map<String, ?> request)
    {
        JsonNode answer;
        try {
            BufferedWriter requests = child.process().outputWriter(UTF_8);
            requests.write(JSON.writeValueAsString(request) + "\n");
            requests.flush();
            String line = child.process().inputReader(UTF_8).readLine();
            if (line == null) {
                throw child.failure("ended");
            }
            answer = JSON.readTree(line);
        }
        catch (IOException e) {
            throw child.failure("can't be reached: " + e);
        }
        if (answer.has("error")) {
            throw new PeerException(answer.get("error").asText(), request);
        }
        return answer.get("rows").valueStream().map(PythonPeer::decodeAll).toList();
    }

    private static List<Object> decodeAll(JsonNode array)
    {
        return array.valueStream().map(PythonPeer::decode).toList();
    }

    private static Object decode(JsonNode value)
    {
        return switch (value.getNodeType()) {
            case NULL -> null;
            case NUMBER -> value.longValue();
            case ARRAY -> decodeAll(value);
            case OBJECT -> decodeTagged(value.fieldNames().next(), value.elements().next());
            default -> value.isBoolean() ? value.booleanValue() : value.textValue();
        };
    }

    private static Object decodeTagged(String tag, JsonNode value)
    {
        return switch (tag) {
            case "double" -> Double.valueOf(value.textValue());
            case "decimal" -> new BigDecimal(value.textValue());
            case "binary" -> new Rows.Binary(value.textValue());
            case "date" -> LocalDate.parse(value.textValue());
            case "timestamp" -> LocalDateTime.parse(value.textValue());
            case "instant" -> OffsetDateTime.parse(value.textValue()).toInstant();
            case "map" -> {
                Map<Object, Object> entries = new HashMap<>();
                value.forEach(entry -> entries.put(decode(entry.get(0)), decode(entry.get(1))));
                yield entries;
            }
            default -> throw new IllegalArgumentException("Unknown tag: " + tag);
        };
    }

    @Override
    public void close()
    {
        child.close();
    }
}
