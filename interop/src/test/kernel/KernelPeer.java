import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.delta.kernel.DataWriteContext;
import io.delta.kernel.Operation;
import io.delta.kernel.Scan;
import io.delta.kernel.Snapshot;
import io.delta.kernel.Transaction;
import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.defaults.internal.data.DefaultColumnarBatch;
import io.delta.kernel.defaults.internal.data.vector.DefaultGenericVector;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.exceptions.ConcurrentWriteException;
import io.delta.kernel.exceptions.MaxCommitRetryLimitReachedException;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.data.ScanStateRow;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.unitycatalog.UCCatalogManagedClient;
import io.delta.kernel.unitycatalog.UCTableIdentifier;
import io.delta.kernel.utils.CloseableIterable;
import io.delta.storage.commit.TableIdentifier;
import io.delta.storage.commit.uccommitcoordinator.UCDeltaTokenBasedRestClient;
import org.apache.hadoop.conf.Configuration;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Delta Kernel as a client of Unity Catalog, for tables on local disk whose first column is "id long". It takes a JSON request on each
 * line of stdin, and gives a JSON answer on each line of stdout. It needs Hadoop, so it runs from source on Spark's Java and class path.
 */
public final class KernelPeer
{
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final StructType IDS = new StructType().add("id", LongType.LONG);

    private final Engine engine;
    private final UCDeltaTokenBasedRestClient unity;
    private final UCCatalogManagedClient client;
    private final String catalog;

    private KernelPeer(String uri, String catalog)
    {
        Configuration hadoop = new Configuration();
        // The default keeps a checksum beside each file, which other writers don't
        hadoop.set("fs.file.impl", "org.apache.hadoop.fs.RawLocalFileSystem");
        this.engine = DefaultEngine.create(hadoop);
        this.unity = new UCDeltaTokenBasedRestClient(
                Map.of("uri", uri, "auth.type", "static", "auth.token", "none", "credentialVending.enabled", "false"),
                () -> hadoop);
        this.client = new UCCatalogManagedClient(unity);
        this.catalog = catalog;
    }

    public static void main(String[] arguments)
            throws IOException
    {
        PrintStream answers = System.out;
        System.setOut(System.err);
        KernelPeer peer = new KernelPeer(arguments[0], arguments[1]);
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            try {
                answers.println(JSON.writeValueAsString(Map.of("rows", peer.handle(JSON.readTree(line)))));
            }
            catch (Exception e) {
                e.printStackTrace();
                answers.println(JSON.writeValueAsString(Map.of("error", e.toString())));
            }
            answers.flush();
        }
    }

    private List<List<Long>> handle(JsonNode request)
            throws IOException
    {
        String schema = request.get("schema").asText();
        String table = request.get("table").asText();
        switch (request.get("do").asText()) {
            case "create" -> create(schema, table);
            case "append" -> append(schema, table, request.get("id").asLong());
            case "read" -> {
                return read(load(schema, table));
            }
            default -> throw new IllegalArgumentException("Unknown request: " + request);
        }
        return List.of();
    }

    private Snapshot load(String schema, String table)
            throws IOException
    {
        var info = unity.loadTable(new TableIdentifier(catalog, schema, table));
        UCTableIdentifier name = new UCTableIdentifier(catalog, schema, table);
        return client.loadSnapshot(engine, info.getTableId().toString(), info.getLocation(), name, Optional.empty(), Optional.empty());
    }

    private void create(String schema, String table)
            throws IOException
    {
        var staging = unity.createStagingTable(new TableIdentifier(catalog, schema, table));
        Map<String, String> properties = new HashMap<>(staging.getRequiredProperties());
        properties.values().removeIf(value -> value == null);
        staging.getRequiredProtocol().getWriterFeatures().forEach(feature -> properties.put("delta.feature." + feature, "supported"));
        UCTableIdentifier name = new UCTableIdentifier(catalog, schema, table);
        client.buildCreateTableTransaction(staging.getTableId().toString(), staging.getLocation(), IDS, "kernel", name)
                .withTableProperties(properties)
                .build(engine)
                .commit(engine, CloseableIterable.emptyIterable());
    }

    private void append(String schema, String table, long id)
            throws IOException
    {
        for (int attempt = 1; ; attempt++) {
            Transaction transaction = load(schema, table).buildUpdateTableTransaction("kernel", Operation.WRITE)
                    .withMaxRetries(0)
                    .build(engine);
            Row state = transaction.getTransactionState(engine);
            ColumnVector[] columns = {DefaultGenericVector.fromArray(LongType.LONG, new Object[] {id})};
            var batch = new FilteredColumnarBatch(new DefaultColumnarBatch(1, IDS, columns), Optional.empty());
            var data = Transaction.transformLogicalData(engine, state, Utils.singletonCloseableIterator(batch), Map.of());
            DataWriteContext context = Transaction.getWriteContext(engine, state, Map.of());
            var files = engine.getParquetHandler().writeParquetFiles(context.getTargetDirectory(), data, context.getStatisticsColumns());
            try {
                var actions = Transaction.generateAppendActions(engine, state, files, context);
                transaction.commit(engine, CloseableIterable.inMemoryIterable(actions));
                return;
            }
            catch (ConcurrentWriteException | MaxCommitRetryLimitReachedException e) {
                if (attempt == 30) {
                    throw e;
                }
            }
        }
    }

    private List<List<Long>> read(Snapshot snapshot)
            throws IOException
    {
        Scan scan = snapshot.getScanBuilder().withReadSchema(new StructType().add(snapshot.getSchema().at(0))).build();
        Row state = scan.getScanState(engine);
        List<List<Long>> rows = new ArrayList<>();
        for (FilteredColumnarBatch files : scan.getScanFiles(engine).toInMemoryList()) {
            for (Row file : files.getRows().toInMemoryList()) {
                var stored = engine.getParquetHandler().readParquetFiles(
                        Utils.singletonCloseableIterator(InternalScanFileUtils.getAddFileStatus(file)),
                        ScanStateRow.getPhysicalDataReadSchema(state),
                        Optional.empty());
                for (FilteredColumnarBatch batch : Scan.transformPhysicalData(engine, state, file, stored.map(FileReadResult::getData))
                        .toInMemoryList()) {
                    batch.getRows().forEachRemaining(row -> rows.add(List.of(row.getLong(0))));
                }
            }
        }
        return rows;
    }
}
