package io.deltaclone.scan;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.SharedLakeTest;
import io.trino.Session;
import io.trino.execution.QueryInfo;
import io.trino.operator.OperatorStats;
import io.trino.testing.MaterializedRow;
import io.trino.testing.QueryRunner;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Helps to set up scans, and to see how much they read.
 */
public abstract class ScanTest
        extends SharedLakeTest
{
    /**
     * @param rowsRead taken from data files, before any filter
     */
    public record Work(List<List<Object>> result, long splits, long rowsRead, long bytesRead, long peakMemory) {}

    protected Session with(String... namesAndValues)
    {
        Session.SessionBuilder builder = Session.builder(session);
        for (int index = 0; index < namesAndValues.length; index += 2) {
            builder.setCatalogSessionProperty(Lake.CATALOG, namesAndValues[index], namesAndValues[index + 1]);
        }
        return builder.build();
    }

    protected Session withoutSkipping()
    {
        return with("data_skipping_enabled", "false");
    }

    protected Work measure(String sql)
    {
        return measure(session, sql);
    }

    protected Work measure(Session session, String sql)
    {
        QueryRunner.MaterializedResultWithPlan result = lake.runner().executeWithPlan(session, sql);
        Supplier<QueryInfo> info = () -> lake.runner().getCoordinator().getQueryManager().getFullQueryInfo(result.queryId());
        assertEventually(() -> assertThat(info.get().isFinalQueryInfo()).isTrue());
        List<OperatorStats> scans = info.get().getQueryStats().getOperatorSummaries().stream().filter(operator -> operator.getOperatorType().contains("Scan")).toList();
        return new Work(
                result.result().getMaterializedRows().stream().map(MaterializedRow::getFields).toList(),
                scans.stream().mapToLong(OperatorStats::getTotalDrivers).sum(),
                scans.stream().mapToLong(OperatorStats::getPhysicalInputPositions).sum(),
                scans.stream().mapToLong(scan -> scan.getPhysicalInputDataSize().toBytes()).sum(),
                scans.stream().mapToLong(scan -> scan.getPeakUserMemoryReservation().toBytes()).max().orElse(0));
    }

    /**
     * Logs the table's last added file again, as another writer might have described it.
     */
    protected void restateLastFile(String table, Consumer<ObjectNode> change)
            throws IOException
    {
        ObjectNode add = (ObjectNode) actions(table, "add").getLast();
        commit(table, action("remove", add.deepCopy().without("stats")));
        change.accept(add);
        commit(table, action("add", add));
    }

    protected void restateMetadata(String table, Consumer<ObjectNode> change)
            throws IOException
    {
        ObjectNode metadata = (ObjectNode) actions(table, "metaData").getLast();
        change.accept(metadata);
        commit(table, action("metaData", metadata));
    }

    protected void annotateFirstColumn(String table, String key, String json)
            throws IOException
    {
        JsonNode value = new JsonMapper().readTree(json);
        restateMetadata(table, metadata -> {
            List<DeltaField> fields = new ArrayList<>(DeltaStruct.fromJson(metadata.get("schemaString").asText()).fields());
            fields.set(0, fields.getFirst().with(key, value));
            metadata.put("schemaString", new DeltaStruct(fields).toJson());
        });
    }

    protected static String action(String kind, JsonNode body)
    {
        return JsonNodeFactory.instance.objectNode().set(kind, body).toString();
    }
}
