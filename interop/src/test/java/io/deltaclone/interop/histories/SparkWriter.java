package io.deltaclone.interop.histories;

import com.google.common.collect.ImmutableMap;
import io.deltaclone.interop.Spark;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;

import static io.deltaclone.interop.histories.ColumnType.pick;
import static java.util.stream.Collectors.joining;

record SparkWriter(RandomTable table, Random random)
        implements PeerWriter
{
    @Override
    public void create(Path folder)
    {
        Map<String, Object> properties = ImmutableMap.of(
                "checkpointInterval", random.nextInt(2, 5),
                "checkpointPolicy", pick(List.of("classic", "v2"), random),
                "checkpoint.writeStatsAsJson", random.nextBoolean(),
                "enableDeletionVectors", random.nextBoolean(),
                "enableChangeDataFeed", random.nextBoolean(),
                "columnMapping.mode", pick(List.of("none", "name", "id"), random));
        Spark.shared().sql("CREATE TABLE %s (id bigint, %s) USING delta %s TBLPROPERTIES (%s)".formatted(
                Spark.table(folder),
                table.columns().entrySet().stream()
                        .map(column -> "`%s` %s".formatted(column.getKey(), column.getValue().spark()))
                        .collect(joining(", ")),
                table.partitionColumns().isEmpty() ? "" : "PARTITIONED BY (`%s`)".formatted(String.join("`, `", table.partitionColumns())),
                properties.entrySet().stream()
                        .map(property -> "'delta.%s' = '%s'".formatted(property.getKey(), property.getValue()))
                        .collect(joining(", "))));
        append(folder, table.newRows());
    }

    @Override
    public void append(Path folder, ColumnType.Literal rows)
    {
        Spark.shared().sql("INSERT INTO %s VALUES %s".formatted(Spark.table(folder), rows.spark()));
    }

    @Override
    public String change(Path folder, long latestVersion)
    {
        String statement = pick(
                List.of(
                        "DELETE FROM @ WHERE " + table.someRows(),
                        "DELETE FROM @ WHERE `%s` IS NULL".formatted(table.partitionColumns().stream().findFirst().orElse("id")),
                        "UPDATE @ SET id = id + 1000 WHERE " + table.someRows(),
                        "INSERT OVERWRITE @ SELECT * FROM @ WHERE " + table.someRows(),
                        "OPTIMIZE @",
                        "RESTORE TABLE @ TO VERSION AS OF " + random.nextLong(1, latestVersion + 1)),
                random);
        Spark.shared().sql(statement.replace("@", Spark.table(folder)));
        return statement;
    }

    @Override
    public void addConstraint(Path folder)
    {
        Spark.shared().sql("ALTER TABLE %s ADD CONSTRAINT counted CHECK (%s)".formatted(Spark.table(folder), CONSTRAINT));
    }

    @Override
    public List<List<Object>> read(Path folder)
    {
        return Spark.shared().read(folder);
    }
}
