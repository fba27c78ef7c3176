package io.deltaclone.benchmark;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

final class TpchQueries
{
    private static final List<String> TABLES = List.of("lineitem", "orders", "customer", "vectors");
    private static final Runs RUNS = new Runs(10, 39, 9);

    // TPC-H's queries with its validation parameters. A table's name stands in braces.
    private static final String QUERY_1 =
            """
            SELECT returnflag, linestatus, sum(quantity), sum(extendedprice), sum(extendedprice * (1 - discount)),
                sum(extendedprice * (1 - discount) * (1 + tax)), avg(quantity), avg(extendedprice), avg(discount), count(*)
            FROM {lineitem} WHERE shipdate <= DATE '1998-12-01' - INTERVAL '90' DAY
            GROUP BY returnflag, linestatus ORDER BY returnflag, linestatus
            """;
    private static final String QUERY_3 =
            """
            SELECT l.orderkey, sum(l.extendedprice * (1 - l.discount)) AS revenue, o.orderdate, o.shippriority
            FROM {customer} c, {orders} o, {lineitem} l
            WHERE c.mktsegment = 'BUILDING' AND c.custkey = o.custkey AND l.orderkey = o.orderkey
                AND o.orderdate < DATE '1995-03-15' AND l.shipdate > DATE '1995-03-15'
            GROUP BY l.orderkey, o.orderdate, o.shippriority ORDER BY revenue DESC, o.orderdate LIMIT 10
            """;
    private static final String QUERY_6 =
            """
            SELECT sum(extendedprice * discount) FROM {lineitem}
            WHERE shipdate >= DATE '1994-01-01' AND shipdate < DATE '1995-01-01' AND discount BETWEEN 0.05 AND 0.07 AND quantity < 24
            """;
    private static final String SCAN = "SELECT count(*), sum(orderkey), sum(quantity), sum(extendedprice), max(shipdate), max(shipmode) FROM {vectors}";

    private final Stage stage;
    private final Trino ours;
    private final Trino stock;
    private final Map<String, Path> sources = new HashMap<>();
    private final Map<String, Path> clones = new HashMap<>();

    TpchQueries(Stage stage)
            throws Exception
    {
        this.stage = stage;
        this.ours = stage.servers().ours();
        this.stock = stage.servers().stock();
    }

    void run()
            throws Exception
    {
        for (String table : TABLES) {
            Path source = stage.tables().tpch().resolve(table);
            Path clone = stage.folders().fresh(table);
            ours.register(source);
            ours.clone("shallow_clone", source, clone);
            stock.register(source);
            stock.register(clone);
            sources.put(table, source);
            clones.put(table, clone);
        }
        String scale = "TPC-H " + stage.tables().tpchScale();
        time(scale + " query 1 on a clone", QUERY_1);
        time(scale + " query 3 on a clone", QUERY_3);
        time(scale + " query 6 on a clone", QUERY_6);
        time(scale + " scan of a clone with vectors on 10% of its rows", SCAN);
    }

    private void time(String work, String query)
            throws Exception
    {
        List<List<Object>> expected = stock.sql(on(sources, query));
        List<Timings> timings = stage.race().run(
                work,
                Stream.concat(sources.values().stream(), clones.values().stream()).toList(),
                Query.contestant(ours.name(), ours, RUNS, on(clones, query), expected),
                Query.contestant(stock.name(), stock, new Runs(2 * RUNS.warmUps(), RUNS.warm(), RUNS.dropped()), on(clones, query), expected),
                Query.contestant("our reading of the source", ours, RUNS, on(sources, query), expected));
        stage.report().add(work, timings.get(0), timings.get(1), Target.NO_SLOWER);
        stage.report().add(work, timings.get(0), timings.get(2), Target.within(1.03));
    }

    private static String on(Map<String, Path> tables, String query)
    {
        String sql = query;
        for (Map.Entry<String, Path> table : tables.entrySet()) {
            sql = sql.replace("{" + table.getKey() + "}", Trino.table(table.getValue()));
        }
        return sql;
    }
}
