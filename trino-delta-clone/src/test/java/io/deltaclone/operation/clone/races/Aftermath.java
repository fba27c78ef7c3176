package io.deltaclone.operation.clone.races;

import io.deltaclone.testing.FolderImage;
import io.deltaclone.testing.Leases;
import io.deltaclone.testing.Workbench;
import io.deltaclone.testing.Workbench.Table;
import io.trino.metadata.QualifiedObjectName;
import io.trino.spi.type.SqlTimestampWithTimeZone;
import io.trino.testing.QueryFailedException;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

import static io.deltaclone.testing.Lake.CATALOG;
import static io.deltaclone.testing.Lake.SCHEMA;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Reads what a race has left, and checks that each table outlives all the others.
 */
record Aftermath(Workbench bench, FolderImage image)
{
    /**
     * @return the ids in each table that exists or can be undropped
     */
    Map<String, List<Integer>> check()
    {
        Map<String, Table> tables = new TreeMap<>();
        for (QualifiedObjectName name : bench.lake().runner().listTables(bench.lake().runner().getDefaultSession(), CATALOG, SCHEMA)) {
            tables.put(name.objectName(), bench.read(name.objectName()).orElseThrow());
            Stream.of("@b", "@fresh").map(name.objectName()::concat)
                    .forEach(branch -> bench.read(branch).ifPresent(found -> tables.put(branch, found)));
        }
        long now = System.currentTimeMillis();
        List<List<Object>> clones = bench.systemRows("clones", "table_name", "status");
        List<List<Object>> recoverable = bench.systemRows("dropped_tables", "table_name", "recoverable_until").stream()
                .filter(row -> row.getLast() != null && ((SqlTimestampWithTimeZone) row.getLast()).getEpochMillis() > now)
                .toList();

        Map<String, List<Integer>> ids = new TreeMap<>();
        tables.forEach((name, table) -> {
            ids.put(name, table.ids());
            if (table.borrows()) {
                assertThat(idsWithoutTheOthers(name, tables)).as("%s without the other tables", name).isEqualTo(table.ids());
                assertThat(clones).as("system.clones calls %s protected", name)
                        .containsAnyOf(List.of(name, "healthy"), List.of(name, "at_risk"));
            }
        });
        recoverable.forEach(row -> ids.put("dropped " + row.getFirst(), idsWithoutTheOthers((String) row.getFirst(), tables)));
        return ids;
    }

    /**
     * A wrong base shows only in the next merges, which then lose a change or apply it twice.
     *
     * @return the ids that {@code dev} and its source then share; none if a merge is refused
     */
    Optional<List<Integer>> mergeBothWays()
    {
        bench.restore(image);
        try {
            bench.run(Statement.PUBLISH_BY_ROW.sql());
            bench.run(Statement.REFRESH_BY_ROW.sql());
        }
        catch (QueryFailedException _) {
            return Optional.empty();
        }
        // The race may have given dev another source, or its source another name
        boolean fromX = bench.systemRows("clones", "table_name", "source").contains(List.of("dev", CATALOG + ".main.x"));
        List<Integer> ids = bench.read(fromX ? "x" : "src").or(() -> bench.read("fresh")).orElseThrow().ids();
        assertThat(ids).as("the source, once merged both ways").doesNotHaveDuplicates().isEqualTo(bench.read("dev").orElseThrow().ids());
        return Optional.of(ids);
    }

    private List<Integer> idsWithoutTheOthers(String survivor, Map<String, Table> tables)
    {
        bench.restore(image);
        Leases.lapse(bench.lake());
        if (tables.containsKey(survivor) && tables.get(survivor).iceberg() && tables.get(survivor).ids().contains(30)) {
            // That row is from ice. Nothing can stop an Iceberg connector's DROP of that, but a pin stops its expiry
            bench.run("DELETE FROM iceberg.main.ice");
            bench.run("ALTER TABLE iceberg.main.ice EXECUTE expire_snapshots(retention_threshold => '0s')");
            return bench.read(survivor).orElseThrow().ids();
        }
        List<String> others = tables.keySet().stream().filter(name -> !name.equals(survivor) && !tables.get(name).iceberg()).toList();
        others.forEach(name -> bench.run("CALL system.vacuum('main', '%s', '0s')".formatted(name)));
        // A branch goes with its table
        others.stream().filter(name -> !name.contains("@") && !survivor.startsWith(name + "@"))
                .forEach(name -> bench.run("DROP TABLE " + name));
        bench.run("CALL system.maintain_clones()");
        // One that has just expired is an only copy by now, and so has to be recoverable
        return bench.read(survivor).orElseGet(() -> {
            bench.run("CALL system.undrop_table('main.%s')".formatted(survivor.replaceFirst("@.*", "")));
            return bench.read(survivor).orElseThrow();
        }).ids();
    }
}
