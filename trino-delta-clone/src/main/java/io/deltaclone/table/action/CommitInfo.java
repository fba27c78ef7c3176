package io.deltaclone.table.action;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

/**
 * Free-form JSON about a commit. Treat it as immutable.
 */
public record CommitInfo(ObjectNode json)
        implements Action
{
    public OptionalLong inCommitTimestamp()
    {
        return number("inCommitTimestamp");
    }

    public OptionalLong number(String name)
    {
        return json.path(name).isIntegralNumber() ? OptionalLong.of(json.path(name).asLong()) : OptionalLong.empty();
    }

    public Optional<String> text(String name)
    {
        return Optional.ofNullable(json.path(name).textValue());
    }

    public Optional<Boolean> isBlindAppend()
    {
        return Optional.of(json.path("isBlindAppend")).filter(JsonNode::isBoolean).map(JsonNode::asBoolean);
    }

    /**
     * A nested object such as {@code operationParameters}. Values that are not strings are given as JSON.
     */
    public Map<String, String> map(String name)
    {
        return json.path(name).properties().stream()
                .filter(entry -> !entry.getValue().isNull())
                .collect(toImmutableMap(Map.Entry::getKey, entry -> entry.getValue().isTextual() ? entry.getValue().asText() : entry.getValue().toString()));
    }
}
