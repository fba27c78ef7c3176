package io.deltaclone.testing;

import com.google.inject.Key;
import io.trino.Session;
import io.trino.execution.QueryManagerConfig;
import io.trino.operator.DirectExchangeClientSupplier;
import io.trino.server.testing.TestingTrinoServer;
import io.trino.spi.QueryId;
import io.trino.spi.block.BlockEncodingSerde;
import io.trino.testing.MaterializedResult;
import io.trino.testing.TestingDirectTrinoClient;

import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Runs tiny statements cheaply: without the client protocol's polling, and on one thread a task.
 */
public final class FrugalClient
{
    private static final Pattern SET_SESSION = Pattern.compile("SET SESSION (\\w+)\\.(\\w+) = '([^']*)'; ");

    private static final AtomicLong STATEMENTS = new AtomicLong();

    private final Lake lake;
    private final TestingDirectTrinoClient client;
    private final Session session;

    public FrugalClient(Lake lake, Session session)
    {
        TestingTrinoServer server = lake.runner().getCoordinator();
        this.lake = lake;
        this.client = new TestingDirectTrinoClient(
                server.getDispatchManager(),
                server.getQueryManager(),
                server.getInstance(Key.get(QueryManagerConfig.class)),
                server.getInstance(Key.get(DirectExchangeClientSupplier.class)),
                server.getInstance(Key.get(BlockEncodingSerde.class)));
        // One writer also makes the same files each time, and with them the same conflicts
        this.session = Session.builder(session)
                .setSystemProperty("task_concurrency", "1")
                .setSystemProperty("task_min_writer_count", "1")
                .setSystemProperty("task_max_writer_count", "1")
                .setSystemProperty("task_scale_writers_enabled", "false")
                .setSystemProperty("scale_writers", "false")
                .setSystemProperty("redistribute_writes", "false")
                .setSystemProperty("enable_dynamic_filtering", "false")
                .setSystemProperty("collect_plan_statistics_for_all_queries", "false")
                .build();
    }

    /**
     * The statement may follow one {@code SET SESSION catalog.name = 'value';}, which holds for it alone.
     */
    public MaterializedResult execute(String sql)
    {
        return start(sql).result().get();
    }

    public QueryId executeForId(String sql)
    {
        TestingDirectTrinoClient.Result query = start(sql);
        query.result().get();
        return query.queryId();
    }

    private TestingDirectTrinoClient.Result start(String sql)
    {
        if (STATEMENTS.incrementAndGet() % 1000 == 0) {
            // The cluster keeps every span until its own client next runs a statement, and a long test would fill the heap with them
            lake.execute("SELECT 1");
        }
        Matcher set = SET_SESSION.matcher(sql);
        if (set.lookingAt()) {
            Session changed = Session.builder(session).setCatalogSessionProperty(set.group(1), set.group(2), set.group(3)).build();
            return client.execute(changed, sql.substring(set.end()));
        }
        return client.execute(session, sql);
    }
}
