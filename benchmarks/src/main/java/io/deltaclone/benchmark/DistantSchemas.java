package io.deltaclone.benchmark;

import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;

import static java.util.Locale.ROOT;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Statements on a thousand tables or clones in a distant store. Each takes long and is bound by its requests, so it runs once.
 */
final class DistantSchemas
{
    private static final int MOST_TO_CHANGE = 20;
    private static final int MOST_TO_LOOK = 4;
    private static final int SOURCES = 10;
    private static final String HEALTH = "SELECT count(*), count_if(status = 'healthy' AND versions_behind = 0) FROM system.clones";

    private final Stage stage;
    private final DistantLake.Catalog lake;
    private final int tables;

    DistantSchemas(Stage stage, Row row)
            throws Exception
    {
        this.stage = stage;
        this.lake = stage.servers().distant().catalog(row);
        this.tables = stage.race().isSmall() ? 30 : 1000;
    }

    void cloneRefreshAndDrop()
            throws Exception
    {
        lake.createTables("prod", tables);
        String schema = String.format(ROOT, "a schema of %,d tables, 20 ms away", tables);
        String last = "t" + (tables - 1);
        lake.createSchema("warm");
        lake.createSchema("dev");
        // This warms the JVM up, and leaves the sources' logs unread
        lake.sql("CALL system.clone_schema(source => 'prod', target => 'warm', include => ARRAY['%0'])");
        lake.sql("DROP SCHEMA warm CASCADE");
        lake.trino().forgetLogs();

        Traffic clone = lake.measure("CALL system.clone_schema('prod', 'dev')");
        assertThat(lake.sql("SHOW TABLES FROM dev")).hasSize(tables);
        assertThat(lake.number("SELECT sum(id) FROM dev." + last)).isEqualTo(1);
        report("clone " + schema, Cache.WARM, clone, "table", MOST_TO_CHANGE);

        List<String> logs = lake.keys("dev/");
        assertThat(logs).filteredOn(key -> key.endsWith("0.json")).hasSize(tables);
        Traffic refresh = lake.measure("CALL system.clone_schema(source => 'prod', target => 'dev', mode => 'refresh')");
        assertThat(lake.keys("dev/")).as("the files after an idle refresh").isEqualTo(logs);
        report("idle refresh of " + schema, Cache.WARM, refresh, "table", MOST_TO_LOOK);

        Traffic drop = lake.measure("DROP SCHEMA dev CASCADE");
        assertThat(lake.keys("dev/")).isEmpty();
        assertThat(lake.keys("registry/claims/")).isEmpty();
        assertThat(lake.number("SELECT sum(id) FROM prod." + last)).isEqualTo(1);
        report("drop the clone of " + schema, Cache.WARM, drop, "table", MOST_TO_CHANGE);
    }

    void listAndMaintain()
            throws Exception
    {
        lake.createTables("prod", SOURCES);
        for (int schema = 0; schema < tables / SOURCES; schema++) {
            lake.createSchema("dev" + schema);
            lake.sql("CALL system.clone_schema('prod', 'dev%s')".formatted(schema));
        }
        String clones = String.format(ROOT, " over %,d clones of %s sources, 20 ms away", tables, SOURCES);
        list("`system.clones`" + clones, this::checkAllAreHealthy);
        list("idle `maintain_clones`" + clones, () -> lake.sql("CALL system.maintain_clones()"));
        assertThat(lake.keys("registry/claims/")).hasSize(tables);
        assertThat(lake.keys("dev")).as("what the clones have committed or copied")
                .isNotEmpty()
                .noneMatch(key -> key.matches(".*(1\\.json|/clone-.*)"));
    }

    private void checkAllAreHealthy()
            throws SQLException
    {
        assertThat(lake.sql(HEALTH)).containsExactly(List.of((long) tables, (long) tables));
    }

    private void list(String work, Step statement)
            throws Exception
    {
        lake.trino().forgetLogs();
        Traffic dropped = lake.store().measure(statement);
        Traffic warm = lake.store().measure(statement);
        report(work, Cache.WARM, warm, "clone", MOST_TO_LOOK);
        report(work, Cache.DROPPED, dropped, "clone", MOST_TO_LOOK);
        long looks = IntStream.range(0, SOURCES)
                .mapToLong(source -> warm.requests().stream()
                        .filter(request -> request.line().matches(".*[?&]prefix=prod/t%s/(&.*)?".formatted(source)))
                        .count())
                .max()
                .orElseThrow();
        assertThat(looks).as("listings of a source's folder").isPositive();
        stage.report().addCount(work, Cache.WARM, "listing a source", looks, 1);
    }

    private void report(String work, Cache cache, Traffic traffic, String unit, int most)
    {
        stage.report().addAgainstFloor(work, cache, traffic.seconds(), traffic.floor(DistantLake.CONCURRENCY));
        stage.report().addCount(work, cache, "requests a " + unit, (double) traffic.count() / tables, most);
    }
}
