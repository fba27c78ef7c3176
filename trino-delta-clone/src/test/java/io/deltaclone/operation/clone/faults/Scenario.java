package io.deltaclone.operation.clone.faults;

import io.deltaclone.testing.Workbench;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A statement to interrupt. It starts in schema {@code main}, where {@code src} has ids 1, 3 and 4 in two files, one with a deletion vector.
 * {@code LOCATION} stands for one folder outside the schemas'. For {@code PLAN_ID} and {@code QUERY_ID} see {@link Workbench#withIds}.
 *
 * @param tables all that the statement or its failure could harm
 * @param lenders the tables that are dropped at the end, which the others must outlive
 */
record Scenario(String name, List<String> setup, String statement, List<String> tables, List<String> lenders)
{
    static final List<String> SOURCE = List.of(
            "CREATE TABLE src WITH (deletion_vectors_enabled = true, checkpoint_interval = 2) AS SELECT * FROM (VALUES 1, 2) t(id)",
            "INSERT INTO src VALUES 3, 4",
            "DELETE FROM src WHERE id = 2");

    private static final String SHALLOW = "CALL system.shallow_clone('main.src', 'main.dev')";
    private static final String DEEP = "CALL system.deep_clone('main.src', 'main.dev')";
    private static final String WITH_HISTORY = "CALL system.%s_clone(source => 'main.src', target => 'main.dev', history => true)";
    private static final String WITH_FEED = "ALTER TABLE src SET PROPERTIES change_data_feed_enabled = true";
    private static final String CHANGE_SOURCE = "UPDATE src SET id = 5 WHERE id = 3";
    private static final String CHANGE_CLONE = "UPDATE dev SET id = 6 WHERE id = 4";
    private static final String[] ICEBERG_SOURCE = {"CREATE TABLE iceberg.main.ice AS SELECT * FROM (VALUES 1, 2) t(id)", "DELETE FROM iceberg.main.ice WHERE id = 2"};
    private static final String SHALLOW_ICEBERG =
            "CALL system.shallow_clone(source => 'main.ice', target => 'main.cold', format => 'iceberg', pin_snapshot => true)";
    private static final String AS_ICEBERG = "CALL system.%s_clone(source => 'main.src', target => 'main.cold', format => 'iceberg')";
    private static final String WITH_RETENTION = "SET SESSION lake.drop_retention = '1d'; ";
    private static final String[] CHANGED_BRANCH = {SHALLOW, "CREATE BRANCH b IN TABLE dev", "UPDATE dev@b SET id = 6 WHERE id = 4"};
    // Less work would stay on the coordinator
    private static final String SMALL_SPLITS = "SET SESSION lake.max_split_size = '1kB'; ";
    private static final String SIX_FILES = "CREATE OR REPLACE TABLE src WITH (partitioned_by = ARRAY['part']) AS "
            + "SELECT CAST(id AS integer) id, id % 6 part FROM UNNEST(sequence(1, 12)) t(id)";
    private static final String[] BOTH_CHANGED =
            {SIX_FILES, SHALLOW, "UPDATE dev SET id = id + 100 WHERE id <= 6", "UPDATE src SET id = 200 WHERE id = 12"};
    private static final String REWRITE_SOURCE = "ALTER TABLE src EXECUTE optimize";

    static final Scenario PUBLISH_BY_ROW = of("publish_clone by row", "CALL system.publish_clone(clone => 'main.dev', merge => true)")
            .after("ALTER TABLE src SET PROPERTIES change_data_feed_enabled = true", SHALLOW)
            .after(CHANGE_CLONE, "INSERT INTO dev VALUES 7", CHANGE_SOURCE, REWRITE_SOURCE);
    static final Scenario PUBLISH_BY_KEY =
            of("publish_clone by key", "CALL system.publish_clone(clone => 'main.dev', merge => true, on_conflict => 'source')")
                    .after("CREATE OR REPLACE TABLE src WITH (row_key = ARRAY['k']) AS SELECT id, id k FROM src", SHALLOW)
                    .after(CHANGE_CLONE, "UPDATE dev SET id = 8 WHERE id = 3", CHANGE_SOURCE);
    static final Scenario REFRESH_BY_ROW = of("refresh_clone by row", "CALL system.refresh_clone(clone => 'main.dev', merge => true)")
            .after(SHALLOW, CHANGE_CLONE, CHANGE_SOURCE, REWRITE_SOURCE, "INSERT INTO src VALUES 7");
    static final Scenario REVERT = of("revert of a delete", "CALL system.revert(target => 'main.src', version => 2)")
            .after(SHALLOW, CHANGE_SOURCE, REWRITE_SOURCE);

    private static final String PARTITION_SOURCE =
            "CREATE OR REPLACE TABLE src WITH (partitioned_by = ARRAY['p']) AS SELECT id, id % 2 p FROM src";
    private static final String FILTERED = "ALTER TABLE src EXECUTE shallow_clone(target => 'dev') WHERE p = 0";

    private static final String CLONE_SCHEMA = "CALL system.clone_schema('main', 'other')";
    private static final String REFRESH_SCHEMA = "CALL system.clone_schema(source => 'main', target => 'other', mode => 'refresh', %s)";
    private static final String[] PRODUCTION = {
            "CREATE TABLE dev AS SELECT 9 id",
            "CREATE TABLE gone AS SELECT 10 id",
            "CREATE VIEW redefined SECURITY INVOKER AS SELECT id FROM main.src",
            "CREATE VIEW to_table AS SELECT 11 id",
    };
    private static final String[] WORK_IN_CLONE = {
            "UPDATE other.src SET id = 6 WHERE id = 4",
            "CREATE OR REPLACE TABLE other.dev AS SELECT 12 id",
            "DROP TABLE other.gone",
    };
    private static final String[] ENVIRONMENT = {"other.src", "other.dev", "other.gone", "other.redefined", "other.to_table"};

    private static final Scenario PUBLISH_SCHEMA =
            of("publish_schema", "CALL system.publish_schema(clone => 'other', prune => true, expected_plan => 'PLAN_ID')", PRODUCTION)
                    .after(CLONE_SCHEMA)
                    .after(WORK_IN_CLONE)
                    .after("CREATE TABLE other.fresh AS SELECT 13 id")
                    .after("CREATE OR REPLACE VIEW other.redefined SECURITY INVOKER AS SELECT id FROM other.fresh")
                    .after("DROP VIEW other.to_table", "CREATE TABLE other.to_table AS SELECT 14 id")
                    .watching("gone", "fresh", "redefined", "to_table", "other.fresh")
                    .watching(ENVIRONMENT)
                    .lentBy("other.src", "other.dev", "other.fresh", "other.to_table");

    static List<Scenario> all()
    {
        return List.of(
                of("shallow_clone", SHALLOW),
                of("shallow_clone of a version", "CALL system.shallow_clone('main.src', 'main.dev', 'LOCATION', 2)", REWRITE_SOURCE),
                of("shallow_clone by links", "CALL system.shallow_clone(source => 'main.src', target => 'main.dev', link => 'symbolic')"),
                of("shallow_clone of a clone", "CALL system.shallow_clone('main.dev', 'main.next')", SHALLOW, CHANGE_CLONE).watching("next").lentBy("src", "dev"),
                of("shallow_clone replacing", "CALL system.shallow_clone(source => 'main.src', target => 'main.dev', mode => 'replace')", "CREATE TABLE dev AS SELECT 9 id"),
                of("deep_clone", DEEP),
                of("deep_clone on the workers", "ALTER TABLE src EXECUTE deep_clone('dev')", SIX_FILES),
                of("refresh on the workers by row", SMALL_SPLITS + "ALTER TABLE dev EXECUTE refresh(merge => true)", BOTH_CHANGED),
                of("publish on the workers by row", SMALL_SPLITS + "ALTER TABLE dev EXECUTE publish(merge => true)", BOTH_CHANGED),
                of("deep_clone replacing", "CALL system.deep_clone(source => 'main.src', target => 'main.dev', mode => 'replace')", SHALLOW, CHANGE_CLONE),
                of("deep_clone restoring", "CALL system.deep_clone(source => 'main.dev', target => 'main.src', mode => 'replace')", SHALLOW, CHANGE_CLONE),
                of("deep_clone with history", WITH_HISTORY.formatted("deep"), WITH_FEED, CHANGE_SOURCE),
                of("shallow_clone with history from a checkpoint", WITH_HISTORY.formatted("shallow"))
                        .after(Workbench.EXPIRE_OLD_LOG, CHANGE_SOURCE),
                of("shallow_clone filtered", FILTERED, PARTITION_SOURCE),
                of("deep_clone filtered anew", "ALTER TABLE src EXECUTE deep_clone(target => 'dev', mode => 'refresh') WHERE p = 1")
                        .after(PARTITION_SOURCE, FILTERED),
                of("refresh_clone filtered", "CALL system.refresh_clone('main.dev')")
                        .after(PARTITION_SOURCE, FILTERED, "INSERT INTO src VALUES (7, 1), (8, 0)"),
                of("publish_clone filtered", "CALL system.publish_clone('main.dev')")
                        .after(PARTITION_SOURCE, FILTERED, CHANGE_CLONE, CHANGE_SOURCE),
                of("Parquet to Delta", "CALL system.deep_clone('LOCATION', 'main.dev')", "CREATE TABLE iceberg.main.ice WITH (data_location = 'LOCATION') AS SELECT 1 id"),
                of("Iceberg to Delta", "CALL system.shallow_clone(source => 'main.ice', target => 'main.dev', pin_snapshot => true)", ICEBERG_SOURCE),
                of("Iceberg to Iceberg", "CALL system.deep_clone(source => 'main.ice', target => 'main.cold', format => 'iceberg')")
                        .after(ICEBERG_SOURCE)
                        .watching("cold"),
                of("Iceberg to Iceberg, shallow", SHALLOW_ICEBERG, ICEBERG_SOURCE).watching("cold"),
                of("Iceberg refresh", "CALL system.refresh_clone('main.cold')", ICEBERG_SOURCE)
                        .after(SHALLOW_ICEBERG, "INSERT INTO iceberg.main.ice VALUES 3")
                        .watching("cold"),
                of("Iceberg refresh of the schema", "CALL system.refresh_clone(clone => 'main.cold', schema_only => true)", ICEBERG_SOURCE)
                        .after(SHALLOW_ICEBERG, "ALTER TABLE iceberg.main.ice ADD COLUMN note varchar")
                        .watching("cold"),
                of("Delta to Iceberg", AS_ICEBERG.formatted("deep")).watching("cold"),
                of("Delta to Iceberg, shallow", AS_ICEBERG.formatted("shallow")).watching("cold"),
                of("Iceberg refresh from Delta", "CALL system.refresh_clone('main.cold')", AS_ICEBERG.formatted("shallow"), CHANGE_SOURCE)
                        .watching("cold"),
                of("clone_schema", "CALL system.clone_schema('main', 'other')", "CREATE TABLE dev AS SELECT 9 id", "CREATE VIEW ids AS SELECT id FROM src")
                        .watching("other.src", "other.dev", "other.ids"),
                of("clone_schema pruning",
                        "CALL system.clone_schema(source => 'main', target => 'other', mode => 'refresh', prune => true)",
                        "CREATE TABLE dev AS SELECT 9 id",
                        "CALL system.clone_schema('main', 'other')",
                        "DROP TABLE dev",
                        CHANGE_SOURCE)
                        .watching("other.src", "other.dev"),
                of("refresh_clone", "CALL system.refresh_clone('main.dev')", SHALLOW, CHANGE_SOURCE),
                of("refresh_clone of the schema", "CALL system.refresh_clone(clone => 'main.dev', schema_only => true)")
                        .after(SHALLOW, CHANGE_CLONE, CHANGE_SOURCE, "ALTER TABLE src ADD COLUMN note varchar"),
                of("refresh_clone of a deep clone", "CALL system.refresh_clone('main.dev')", DEEP, CHANGE_SOURCE),
                // Each version that it adds has the old rows or the new
                of("refresh_clone with history", "CALL system.refresh_clone('main.dev')", WITH_HISTORY.formatted("deep"))
                        .after(WITH_FEED, CHANGE_SOURCE, "COMMENT ON TABLE src IS 'changed'"),
                of("publish_clone", "CALL system.publish_clone('main.dev')", SHALLOW, CHANGE_CLONE),
                of("publish_clone to a change feed by row", "CALL system.publish_clone('main.dev')", WITH_FEED, SHALLOW, CHANGE_CLONE),
                of("publish_clone merging", "CALL system.publish_clone('main.dev', true)", SHALLOW, "INSERT INTO dev VALUES 6", CHANGE_SOURCE),
                PUBLISH_BY_ROW,
                PUBLISH_BY_KEY,
                REFRESH_BY_ROW,
                REVERT,
                of("revert of an insert", "CALL system.revert(target => 'main.src', version => 1)", SHALLOW, REWRITE_SOURCE),
                of("maintain_clones rescuing", "CALL system.maintain_clones()", SHALLOW, REWRITE_SOURCE),
                of("maintain_clones expiring", "CALL system.maintain_clones()", SHALLOW, "CALL system.shallow_clone(source => 'main.src', target => 'main.next', expires_after => '0s')")
                        .watching("next"),
                of("maintain_clones freeing",
                        "CALL system.maintain_clones()",
                        SHALLOW,
                        "INSERT INTO src VALUES 7",
                        "CALL system.shallow_clone('main.src', 'main.next')",
                        "DROP TABLE src",
                        "DROP TABLE next"),
                of("vacuum", "CALL system.vacuum('main', 'src', '0s')", SHALLOW, CHANGE_SOURCE, REWRITE_SOURCE),
                of("purge of a source", "ALTER TABLE src EXECUTE purge(on_clones => 'keep')", SHALLOW, CHANGE_SOURCE),
                of("purge of a clone", "ALTER TABLE dev EXECUTE purge", SHALLOW, CHANGE_CLONE),
                of("detach", "ALTER TABLE dev EXECUTE detach", SHALLOW),
                of("repair", "ALTER TABLE dev EXECUTE repair(level => 'content')", DEEP, Workbench.BLEMISH + "dev"),
                of("repair of a borrowed file", "ALTER TABLE dev EXECUTE repair(level => 'content')", SHALLOW)
                        .after("CALL system.deep_clone('main.src', 'main.next')", Workbench.BLEMISH + "src")
                        .watching("next"),
                of("optimize", "ALTER TABLE dev EXECUTE optimize", SHALLOW),
                of("INSERT", "INSERT INTO dev VALUES 6", SHALLOW),
                of("ANALYZE", "ANALYZE dev", SHALLOW, CHANGE_CLONE),
                of("drop_extended_stats", "CALL system.drop_extended_stats('main', 'dev')", SHALLOW),
                of("UPDATE", "UPDATE dev SET id = 6 WHERE id = 4", SHALLOW),
                of("DELETE", "DELETE FROM dev WHERE id = 4", SHALLOW),
                of("MERGE", "MERGE INTO dev USING (VALUES 6) t(id) ON dev.id = t.id WHEN NOT MATCHED THEN INSERT VALUES (t.id)", SHALLOW),
                of("TRUNCATE", "TRUNCATE TABLE dev", SHALLOW),
                of("CREATE TABLE AS", "CREATE TABLE IF NOT EXISTS dev AS SELECT id FROM src"),
                of("CREATE OR REPLACE", "CREATE OR REPLACE TABLE src AS SELECT 6 id", SHALLOW),
                of("ADD COLUMN", "ALTER TABLE dev ADD COLUMN IF NOT EXISTS note varchar", SHALLOW),
                of("SET PROPERTIES", "ALTER TABLE dev SET PROPERTIES expires_at = '2999-01-01'", SHALLOW),
                of("register_table", "CALL system.register_table('main', 'dev', 'LOCATION')", "CALL system.shallow_clone('main.src', 'main.dev', 'LOCATION')", "DROP TABLE dev"),
                of("register_schema", "CALL system.register_schema('other', 'LOCATION')", "CREATE VIEW ids AS SELECT id FROM main.src")
                        .after("CREATE SCHEMA other", "CALL system.clone_schema('main', 'other', true, 'LOCATION')")
                        .after("DROP SCHEMA other CASCADE")
                        .watching("other.src", "other.ids"),
                of("unregister_table", "CALL system.unregister_table('main', 'src')", SHALLOW),
                of("DROP of a source", "DROP TABLE src", SHALLOW, CHANGE_SOURCE),
                of("DROP of a clone", "DROP TABLE dev", SHALLOW, CHANGE_CLONE),
                of("DROP of a source with retention", WITH_RETENTION + "DROP TABLE src", SHALLOW, CHANGE_SOURCE),
                of("DROP of a clone with retention", WITH_RETENTION + "DROP TABLE dev", SHALLOW, CHANGE_CLONE),
                of("DROP of a schema", "DROP SCHEMA IF EXISTS other CASCADE", SHALLOW, CHANGE_CLONE, CLONE_SCHEMA)
                        .watching("other.src", "other.dev"),
                of("undrop_table", "CALL system.undrop_table('main.dev', 'next')", SHALLOW, CHANGE_CLONE, WITH_RETENTION + "DROP TABLE dev")
                        .watching("next"),
                of("forget_clone", "CALL system.forget_clone('LOCATION')", SHALLOW)
                        .after("CALL system.shallow_clone('main.src', 'main.next', 'LOCATION')")
                        .after("CALL system.unregister_table('main', 'next')", Workbench.LOSE_EXTERNAL_FOLDER),
                of("CREATE BRANCH", "CREATE BRANCH IF NOT EXISTS b IN TABLE dev", SHALLOW).watching("dev@b"),
                of("publish by FAST FORWARD", "ALTER BRANCH main IN TABLE dev FAST FORWARD TO b", CHANGED_BRANCH).watching("dev@b"),
                of("DROP BRANCH", "DROP BRANCH b IN TABLE dev", CHANGED_BRANCH).watching("dev@b"),
                of("DROP of a table with a branch", "DROP TABLE dev", CHANGED_BRANCH).watching("dev@b"),
                of("rename of a table with a branch", "ALTER TABLE dev RENAME TO next", CHANGED_BRANCH).watching("dev@b", "next", "next@b"),
                of("rename of a source", "ALTER TABLE src RENAME TO next", SHALLOW).watching("next").lentBy("src", "next"),
                of("rename of a clone", "ALTER TABLE dev RENAME TO next", SHALLOW).watching("next"),
                PUBLISH_SCHEMA,
                PUBLISH_SCHEMA.after("CALL system.publish_schema(clone => 'other', prune => true)")
                        .running("revert of a schema", "CALL system.revert(target => 'main', query_id => 'QUERY_ID')"),
                of("clone_schema merging", REFRESH_SCHEMA.formatted("merge => true"), PRODUCTION)
                        .after(CLONE_SCHEMA)
                        .after(WORK_IN_CLONE)
                        .after(CHANGE_SOURCE, "CREATE OR REPLACE VIEW redefined AS SELECT 13 id")
                        .watching("gone")
                        .watching(ENVIRONMENT),
                of("clone_schema discarding", REFRESH_SCHEMA.formatted("discard_changes => true, follow => 'name'"), PRODUCTION)
                        .after("CREATE TABLE to_view AS SELECT 13 id", CLONE_SCHEMA, "CREATE OR REPLACE TABLE other.dev AS SELECT 12 id")
                        .after("DROP TABLE gone", "CREATE TABLE gone AS SELECT 14 id")
                        .after("DROP VIEW to_table", "CREATE TABLE to_table AS SELECT 15 id")
                        .after("DROP TABLE to_view", "CREATE VIEW to_view AS SELECT 16 id")
                        .watching("gone", "to_table", "other.to_view")
                        .watching(ENVIRONMENT)
                        .lentBy("src", "dev", "gone", "to_table"),
                of("maintain_clones expiring a schema", "CALL system.maintain_clones()", "CREATE VIEW redefined AS SELECT 1 id")
                        .after("CALL system.clone_schema(source => 'main', target => 'other', expires_after => '0s')")
                        .after("CREATE TABLE other.dev AS SELECT 12 id")
                        .watching(ENVIRONMENT));
    }

    private static Scenario of(String name, String statement, String... setup)
    {
        return new Scenario(name, SOURCE, statement, List.of("src", "dev"), List.of("src")).after(setup);
    }

    /**
     * Whether what it has not committed is left to {@code vacuum} or {@code remove_orphan_files}, since no job answers for it.
     */
    boolean leavesOrphansToVacuum()
    {
        return name.matches("optimize|purge .*|INSERT|ANALYZE|UPDATE|DELETE|MERGE|CREATE OR REPLACE")
                || name.matches("Iceberg refresh.*|.* by (row|key)|revert .*|clone_schema merging");
    }

    /**
     * No upkeep knows the folder of a new table that never got its name.
     */
    boolean mayLeaveItsFolder()
    {
        return name.equals("CREATE TABLE AS");
    }

    boolean isDrop()
    {
        return name.startsWith("DROP");
    }

    /**
     * A sound file counts as damaged if its read fails.
     */
    boolean copiesWhatItCannotRead()
    {
        return name.equals("repair of a borrowed file");
    }

    boolean doublesItsRowsIfRepeated()
    {
        return name.equals("INSERT");
    }

    /**
     * Whether a second run waits to see if the first is still alive, even where that has changed no table.
     */
    boolean waitsForItsEarlierRun()
    {
        return name.matches("(DROP|rename|CREATE BRANCH).*");
    }

    /**
     * A part of the refusal that a second run gets, for a statement whose work shows in no table.
     */
    Optional<String> answerWhenNothingIsLeft()
    {
        return name.equals("forget_clone") ? Optional.of("knows nothing") : Optional.empty();
    }

    /**
     * These leave no record that a second run could find, and for most the engine looks up the names first.
     */
    boolean cannotKnowItsOwnWork()
    {
        return name.matches("(DROP|rename|register|unregister).*");
    }

    /**
     * A publish stands once the source has its mark, whatever the clone has recorded. A DROP may leave a log that can still be counted.
     * A purge or a replace that is run again commits again.
     */
    boolean mayEndAtOtherVersions()
    {
        return name.matches("(publish|DROP|purge|CREATE OR REPLACE).*");
    }

    /**
     * The schema in which a {@code revert} must take back whatever part of the statement was done.
     */
    Optional<String> revertedIn()
    {
        return switch (name) {
            case "publish_schema", "revert of a schema" -> Optional.of("main");
            case "clone_schema discarding" -> Optional.of("other");
            default -> Optional.empty();
        };
    }

    /**
     * Whether nothing may change until all that can be prepared has been.
     */
    boolean commitsTogether()
    {
        return revertedIn().equals(Optional.of("main"));
    }

    /**
     * What the name may hold half way. No metastore swaps a view for a table in one step, so such a name is free in between.
     */
    static List<Set<String>> oldOrNew(String table, Map<String, Set<String>> before, Map<String, Set<String>> after)
    {
        boolean changesKind = table.matches(".*to_(table|view)") && !before.get(table).equals(after.get(table));
        return List.of(before.get(table), after.get(table), changesKind ? Set.of() : after.get(table));
    }

    private Scenario running(String name, String statement)
    {
        return new Scenario(name, setup, statement, tables, lenders);
    }

    private Scenario after(String... more)
    {
        return new Scenario(name, Stream.concat(setup.stream(), Stream.of(more)).toList(), statement, tables, lenders);
    }

    private Scenario watching(String... more)
    {
        return new Scenario(name, setup, statement, Stream.concat(tables.stream(), Stream.of(more)).toList(), lenders);
    }

    private Scenario lentBy(String... lenders)
    {
        return new Scenario(name, setup, statement, tables, List.of(lenders));
    }

    @Override
    public String toString()
    {
        return name;
    }
}
