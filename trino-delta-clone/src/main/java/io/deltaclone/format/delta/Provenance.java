package io.deltaclone.format.delta;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.deltaclone.table.action.CommitSummary;
import io.deltaclone.table.definition.TableSetting;
import io.trino.spi.connector.ConnectorSession;

import java.util.List;
import java.util.Optional;

import static java.util.UUID.randomUUID;

/**
 * What a commit's {@code commitInfo} tells about it.
 */
final class Provenance
{
    private static final String ENGINE = "trino-delta-clone";

    private final ObjectNode json = JsonNodeFactory.instance.objectNode();

    Provenance(String operation)
    {
        json.put("operation", operation).putObject("operationParameters");
        // Sets this commit's bytes apart from any other writer's, so that a store can tell whose write landed
        json.put("txnId", randomUUID().toString()).put("engineInfo", ENGINE);
    }

    void parameter(String name, String value)
    {
        json.withObjectProperty("operationParameters").put(name, value);
    }

    void metric(String name, long value)
    {
        json.withObjectProperty("operationMetrics").put(name, Long.toString(value));
    }

    void tag(String name, String value)
    {
        json.withObjectProperty("tags").put(name, value);
    }

    void user(ConnectorSession session)
    {
        json.put("userId", session.getUser()).put("userName", session.getUser());
        parameter("queryId", session.getQueryId());
    }

    void repeat(CommitSummary original)
    {
        // The rest is true of the original alone
        original.info().ifPresent(info -> json.setAll(info.json().deepCopy().remove(List.of("inCommitTimestamp", "txnId", "tags"))));
        json.put("timestamp", original.timestamp().toEpochMilli());
    }

    ObjectNode describe(Optional<Snapshot> base, Footprint footprint)
    {
        ObjectNode info = json.deepCopy().put("isolationLevel", footprint.isolation().label()).put("isBlindAppend", footprint.isBlindAppend());
        base.ifPresent(read -> {
            info.put("readVersion", read.version());
            if (read.definition().setting(TableSetting.ROW_TRACKING)) {
                info.withObjectProperty("tags").putIfAbsent(Transaction.ROW_IDS_PRESERVED, TextNode.valueOf(String.valueOf(footprint.removedFiles().isEmpty())));
            }
        });
        return info;
    }
}
