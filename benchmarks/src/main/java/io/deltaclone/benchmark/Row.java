package io.deltaclone.benchmark;

import java.util.Set;

import static io.deltaclone.benchmark.Servers.Kind.CLONER;
import static io.deltaclone.benchmark.Servers.Kind.DISTANT;
import static io.deltaclone.benchmark.Servers.Kind.MINIO;
import static io.deltaclone.benchmark.Servers.Kind.OURS;
import static io.deltaclone.benchmark.Servers.Kind.SPARK;
import static io.deltaclone.benchmark.Servers.Kind.STOCK;
import static java.util.Locale.ROOT;

/**
 * The rows that can be chosen, in the order in which they run: those that share servers are neighbours.
 */
enum Row
{
    DEEP_MINIO(CLONER, MINIO),
    DEEP_LOCAL(CLONER),
    VERIFY(CLONER),
    SHALLOW_FEW(CLONER, SPARK),
    SHALLOW_100K(CLONER, SPARK),
    SHALLOW_1M(CLONER, SPARK),
    REFRESH(CLONER),
    ICEBERG_1M(CLONER),
    ICEBERG_REFRESH(CLONER),
    SHALLOW_10M(CLONER),
    QUERY_DAY(OURS, STOCK),
    QUERY_ID(OURS, STOCK),
    TPCH(OURS, STOCK),
    TPCH_22(OURS, STOCK),
    CTAS(OURS, STOCK),
    MERGE(OURS, STOCK),
    PUBLISH(OURS),
    CHANGES(OURS),
    SCHEMA(OURS),
    DISTANT_CLONE(DISTANT),
    DISTANT_SCHEMA(DISTANT),
    DISTANT_CROWD(DISTANT),
    DISTANT_LISTING(DISTANT),
    DEEP_WORKERS;

    private final Set<Servers.Kind> servers;

    Row(Servers.Kind... servers)
    {
        this.servers = Set.of(servers);
    }

    Set<Servers.Kind> servers()
    {
        return servers;
    }

    /**
     * Makes the row's tables, so that none is written while another row is timed.
     */
    void prepare(Tables tables)
            throws Exception
    {
        switch (this) {
            case DEEP_MINIO -> tables.buckets();
            case DEEP_LOCAL, VERIFY -> tables.bulky();
            case SHALLOW_FEW, SHALLOW_100K, SHALLOW_1M, REFRESH, ICEBERG_1M, ICEBERG_REFRESH, QUERY_DAY, QUERY_ID -> {
                tables.few();
                tables.medium();
                tables.large();
            }
            case SHALLOW_10M -> {
                SHALLOW_1M.prepare(tables);
                tables.huge();
            }
            case TPCH, CTAS, MERGE, PUBLISH, CHANGES -> tables.tpch();
            case TPCH_22 -> tables.tpchSuite();
            case DISTANT_CROWD -> tables.unrelatedRegistry();
            // The server under test makes these itself
            case SCHEMA, DISTANT_CLONE, DISTANT_SCHEMA, DISTANT_LISTING, DEEP_WORKERS -> {}
        }
    }

    @Override
    public String toString()
    {
        return name().toLowerCase(ROOT).replace('_', '-');
    }
}
