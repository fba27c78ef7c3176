package io.deltaclone.interop;

import com.google.common.base.Splitter;
import io.deltaclone.interop.FaultyProxy.Fault;
import io.deltaclone.interop.FaultyProxy.Request;
import io.deltaclone.testing.Docs;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static com.google.common.collect.MoreCollectors.onlyElement;
import static java.util.Locale.ENGLISH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Follows the guide to pull requests, and kills the server during its publish. Each trial has a catalog and a bucket of its own, and is
 * held at its stage, so that one kill serves them all.
 */
@Tag("slow")
final class TestKilledPublish
{
    private static final String GUIDE = "docs/guides/pull-requests.md";

    /**
     * Tables are committed one at a time, by name: the new buyers, the rebuilt customers, and the changed orders.
     */
    private enum Stage
    {
        COPYING(request -> request.isCopy() && request.path().contains("/shop/customers")),
        BEFORE_THE_COMMITS(request -> isCommit(request, "buyers")),
        BEFORE_A_NEW_TABLE_HAS_ITS_NAME(request -> isPut(request, "/shop/buyers/")),
        AMONG_THE_COMMITS(request -> isCommit(request, "orders"), "buyers", "customers"),
        BEFORE_THE_VIEWS(request -> isPut(request, "/shop/revenue/"), "buyers", "customers", "orders"),
        BEFORE_THE_DROPS(request -> isPut(request, "/registry/dropped/"), "buyers", "customers", "orders", "revenue");

        private final Predicate<Request> begins;
        private final Set<String> published;

        Stage(Predicate<Request> begins, String... published)
        {
            this.begins = begins;
            this.published = Set.of(published);
        }
    }

    @Test
    void theSameStatementFinishesItOrARevertTakesItBack()
            throws Exception
    {
        Path data = Workspace.newFolder("data");
        List<Trial> trials = Stream.of(Stage.values())
                .flatMap(stage -> Stream.of(new Trial(stage, false), new Trial(stage, true)))
                .toList();
        try (FaultyProxy s3 = FaultyProxy.beforeMinio(); ExecutorService background = Executors.newCachedThreadPool()) {
            List<String> options = new ArrayList<>(List.of("--heap=1g"));
            for (Trial trial : trials) {
                options.add("--catalog=" + trial.writeCatalog(s3));
            }
            CompletableFuture<Fault> afterDeath = new CompletableFuture<>();
            try (RealServer server = new RealServer(data, options, Map.of())) {
                for (Trial trial : trials) {
                    trial.followTheGuideUpToThePublish(server);
                }
                s3.inject(request -> trials.stream().anyMatch(trial -> trial.holds(request)) ? afterDeath.join() : Fault.NONE);
                for (Trial trial : trials) {
                    trial.beginToPublish(server, background);
                }
                server.kill();
            }
            finally {
                afterDeath.complete(Fault.DROP_REQUEST);
                // The clients would go on asking for their queries
                background.shutdownNow();
            }

            s3.reset();
            try (RealServer server = new RealServer(data, options, Map.of())) {
                for (Trial trial : trials) {
                    trial.recover(server);
                }
            }
        }
    }

    private static final class Trial
    {
        private final Stage stage;
        private final boolean reverts;
        private final String catalog;
        private final String bucket = Minio.shared().createBucket();
        private final CountDownLatch held = new CountDownLatch(1);

        private Map<String, List<String>> before;
        private Map<String, List<String>> built;
        private String publish;
        private Object queryId;

        Trial(Stage stage, boolean reverts)
        {
            this.stage = stage;
            this.reverts = reverts;
            this.catalog = stage.name().toLowerCase(ENGLISH) + (reverts ? "_reverted" : "_finished");
        }

        // The metastore lies in the bucket too, so that the proxy sees the changes of views and names
        Path writeCatalog(FaultyProxy s3)
                throws IOException
        {
            return s3.writeCatalog(catalog, bucket, Map.of(
                    "hive.metastore.catalog.dir", "s3://%s/lake".formatted(bucket),
                    "delta.clone.lease-duration", "20s",
                    "delta.clone.table-concurrency", "1"));
        }

        void followTheGuideUpToThePublish(RealServer server)
                throws SQLException
        {
            List<String> guide = statements(GUIDE);
            for (String sql : statements("docs/guides/README.md")) {
                server.sql(catalog, sql);
            }
            for (String sql : guide.stream().takeWhile(sql -> !sql.contains("diff_schema")).toList()) {
                server.sql(catalog, sql);
            }
            before = content(server, "shop");
            built = content(server, "shop_pr_42");
            String review = guide.stream().filter(sql -> sql.contains("plan_id")).collect(onlyElement());
            Object plan = server.sql(catalog, review).getFirst().getLast();
            publish = guide.stream().filter(sql -> sql.contains("publish_schema")).collect(onlyElement())
                    .replaceFirst("'[0-9a-f]{16}'", "'" + plan + "'");
        }

        // From its stage on, the trial's bucket hears no more of this server
        boolean holds(Request request)
        {
            if (!request.path().startsWith("/" + bucket)) {
                return false;
            }
            if (stage.begins.test(request)) {
                held.countDown();
            }
            return held.getCount() == 0;
        }

        void beginToPublish(RealServer server, ExecutorService background)
                throws InterruptedException, SQLException
        {
            background.submit(() -> server.sql(catalog, publish));
            assertThat(held.await(1, TimeUnit.MINUTES)).as(catalog).isTrue();
            queryId = server.sql("system", "SELECT query_id FROM runtime.queries WHERE strpos(query, '%s') = 1 ORDER BY created DESC"
                    .formatted(publish.replace("'", "''"))).getFirst().getFirst();
        }

        void recover(RealServer server)
                throws SQLException
        {
            Map<String, List<String>> halfWay = new TreeMap<>(before);
            stage.published.forEach(name -> halfWay.put(name, built.get(name)));
            Map<String, List<String>> found = content(server, "shop");
            // The old view shows the new orders
            if (stage == Stage.BEFORE_THE_VIEWS) {
                assertThat(found.get("revenue")).as(catalog).containsExactly("[2026-03-01, 55]", "[2026-03-02, 65]", "[2026-03-03, 80]");
                halfWay.put("revenue", found.get("revenue"));
            }
            assertThat(found).as(catalog).isEqualTo(halfWay);

            if (reverts) {
                revert(server);
            }
            else {
                server.sql(catalog, publish);
            }
            server.sql(catalog, "DROP SCHEMA shop_pr_42 CASCADE");
            server.sql(catalog, "CALL system.maintain_clones()");
            assertThat(content(server, "shop")).as(catalog).isEqualTo(reverts ? before : built);
            assertThat(server.sql(catalog, "SELECT table_name, status FROM system.clones")).as(catalog).isEmpty();
        }

        private void revert(RealServer server)
                throws SQLException
        {
            String revert = "CALL system.revert(target => 'shop', query_id => '%s')".formatted(queryId);
            if (stage == Stage.COPYING) {
                assertThatThrownBy(() -> server.sql(catalog, revert)).hasMessageContaining("shows no change");
            }
            else {
                server.sql(catalog, revert);
            }
        }

        private Map<String, List<String>> content(RealServer server, String schema)
                throws SQLException
        {
            Map<String, List<String>> content = new TreeMap<>();
            for (List<Object> table : server.sql(catalog, "SHOW TABLES FROM " + schema)) {
                List<List<Object>> rows = server.sql(catalog, "SELECT * FROM %s.%s".formatted(schema, table.getFirst()));
                content.put((String) table.getFirst(), rows.stream().map(Object::toString).sorted().toList());
            }
            return content;
        }
    }

    private static List<String> statements(String page)
    {
        return Splitter.on(';').trimResults().omitEmptyStrings().splitToList(String.join("\n", Docs.blocks(page, "sql")));
    }

    private static boolean isCommit(Request request, String table)
    {
        return isPut(request, "/shop/" + table) && request.path().matches(".*/_delta_log/\\d{20}\\.json");
    }

    private static boolean isPut(Request request, String partOfPath)
    {
        return request.method().equals("PUT") && request.path().contains(partOfPath);
    }
}
