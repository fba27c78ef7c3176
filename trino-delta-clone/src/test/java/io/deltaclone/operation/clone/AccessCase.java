package io.deltaclone.operation.clone;

import com.google.common.collect.Maps;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What one procedure, function or table of the connector does for each user of {@link TestCloneAccess}.
 * In schema {@code prod}, {@code src} is a table and {@code twin} its clone, with a row more.
 * {@code src@b} is a branch with a row more, and the rules give everybody every right to names with an {@code @}.
 * The clone {@code rival} has changed a row that {@code src} has deleted.
 * {@code staging.twin} is a clone of {@code twin} with a row more, and the rules give everybody every right to it.
 * A file each of {@code src} and {@code twin} is blemished, and {@code attic.spare} has a sound copy of the second.
 * The administrator has dropped {@code gone}, which can be brought back, and the folder {@code LOST} of another clone has vanished.
 */
record AccessCase(String entryPoint, String statement, Map<String, Outcome> outcomes)
{
    enum Outcome
    {
        DENIED,
        /**
         * It succeeds, but shows no row and changes no table.
         */
        NOTHING,
        ALLOWED,
    }

    /**
     * <ul>
     * <li>A stranger has no right in {@code prod}, and an outsider only to the names with a {@code $}.
     * <li>A reader may read all of it.
     * <li>The last three have every right but to see the whole of a table: by a row filter, a mask, and a denied column.
     * </ul>
     * All but the first two are named in {@code delta.clone.administrators}, which must not lift the rules on tables.
     */
    static final List<String> USERS = List.of("stranger", "outsider", "reader", "filtered", "masked", "partial");

    private static final String[] RESTRICTED = {"filtered", "masked", "partial"};

    static List<AccessCase> all()
    {
        return List.of(
                denied("shallow_clone", "CALL system.shallow_clone('prod.src', 'main.x')").allowing("reader"),
                denied("shallow_clone", "CALL system.shallow_clone('prod.src', 'dev.main.x')").allowing("reader"),
                denied("shallow_clone", "CALL system.shallow_clone(source => 'main.wanted', target => 'prod.twin', mode => 'replace')").allowing(RESTRICTED),
                denied("deep_clone", "CALL system.deep_clone(source => 'prod.src', target => 'main.x', version => 0)").allowing("reader"),
                denied("deep_clone", "CALL system.deep_clone(source => 'prod.src', target => 'main.x', history => true)")
                        .allowing("reader"),
                // The catalog does not let anybody past its own rules
                new AccessCase(
                        "deep_clone",
                        "CALL system.deep_clone(source => 'prod.src', target => 'main.x', format => 'iceberg')",
                        Map.of("admin", Outcome.DENIED)),
                denied("shallow_clone", "CALL dev.system.shallow_clone(source => 'prod.own', target => 'main.x', format => 'iceberg')")
                        .allowing("reader"),
                denied("refresh_clone", "CALL dev.system.refresh_clone('main.frozen')").allowing("reader"),
                denied("shallow_clone", "ALTER TABLE prod.src EXECUTE shallow_clone(target => 'main.x') WHERE secret > 'a'")
                        .allowing("reader"),
                denied("deep_clone",
                        "ALTER TABLE prod.src EXECUTE deep_clone(target => 'prod.rival', mode => 'replace') WHERE secret > 'a'"),
                denied("clone_schema",
                        "CALL system.clone_schema(source => 'prod', target => 'main', exclude => ARRAY['twin', 'rival', 'ids'])")
                        .allowing("reader").idleFor("stranger", "outsider"),
                denied("refresh_clone", "CALL system.refresh_clone('main.behind')").allowing("reader"),
                denied("refresh_clone", "CALL system.refresh_clone(clone => 'main.behind', merge => true)").allowing("reader"),
                denied("refresh_clone", "CALL system.refresh_clone(clone => 'main.behind', schema_only => true)").allowing("reader"),
                denied("refresh_clone", "CALL system.refresh_clone(clone => 'prod.twin', schema_only => true)"),
                denied("refresh", "ALTER TABLE main.behind EXECUTE refresh(schema_only => true)").allowing("reader"),
                denied("publish_clone", "CALL system.publish_clone('prod.twin', true)"),
                denied("shallow_clone", "CALL system.shallow_clone('prod.src@b', 'main.x')").allowing("reader"),
                denied("shallow_clone", "CALL system.shallow_clone('prod.src@main', 'main.x')").allowing("reader"),
                denied("shallow_clone", "CALL system.shallow_clone('prod.src', 'prod.src@x')"),
                denied("publish_clone", "CALL system.publish_clone('prod.src@b', true)"),
                denied("refresh_clone", "CALL system.refresh_clone('prod.src@b', true)"),
                denied("shallow_clone", "ALTER TABLE prod.src EXECUTE shallow_clone('main.x')").allowing("reader"),
                denied("deep_clone", "ALTER TABLE prod.src EXECUTE deep_clone('dev.main.x')").allowing("reader"),
                denied("refresh", "ALTER TABLE main.behind EXECUTE refresh").allowing("reader"),
                denied("publish", "ALTER TABLE prod.twin EXECUTE publish(merge => true)"),
                denied("publish_schema", "CALL system.publish_schema('staging', 'prod')"),
                denied("diff_schema", "SELECT * FROM TABLE(system.diff_schema('staging', 'prod'))").allowing("reader"),
                denied("drop_branch", "CALL system.drop_branch('prod.src@b')").allowing(RESTRICTED),
                denied("changed_rows", "SELECT * FROM TABLE(system.changed_rows('prod.src@b', 'prod.src@b', 0, 1))").allowing("reader"),
                denied("table_changes", "SELECT * FROM TABLE(system.table_changes('prod', 'src@b', 0))").allowing("reader"),
                denied("$diff", "SELECT * FROM prod.\"src@b$diff\"").allowing("reader"),
                denied("revert", "CALL system.revert('prod.src@b', 1)"),
                denied("$conflicts", "SELECT * FROM prod.\"src@b$conflicts\"").idleFor("reader", "admin"),
                denied("$files", "SELECT * FROM prod.\"src@b$files\"").allowing("reader"),
                denied("$history", "SELECT * FROM prod.\"src@b$history\"").allowing("outsider", "reader").allowing(RESTRICTED),
                denied("clones", "SELECT * FROM system.clones WHERE table_name = 'src@b'")
                        .idleFor("stranger", "outsider").allowing("reader").allowing(RESTRICTED),
                denied("revert", "CALL system.revert('prod.src', 1)"),
                denied("maintain_clones", "CALL system.maintain_clones('prod')").idleFor("stranger", "outsider", "reader").allowing(RESTRICTED),
                denied("undrop_table", "CALL system.undrop_table('prod.gone', 'main.x')").allowing("reader"),
                denied("undrop_table", "CALL system.undrop_table('prod.gone')"),
                denied("forget_clone", "CALL system.forget_clone('LOST')").allowing("reader").allowing(RESTRICTED),
                denied("vacuum", "CALL system.vacuum('prod', 'src', '0s', 'break')").allowing(RESTRICTED),
                denied("vacuum_plan", "SELECT * FROM TABLE(system.vacuum_plan('prod.src', '0s'))").allowing("reader"),
                denied("vacuum_plan", "SELECT * FROM TABLE(system.vacuum_plan('prod.src@b', '0s'))").idleFor("reader", "admin"),
                denied("storage", "SELECT * FROM system.storage WHERE schema_name = 'prod'")
                        .idleFor("stranger", "outsider").allowing("reader").allowing(RESTRICTED),
                denied("optimize", "ALTER TABLE prod.twin EXECUTE optimize").allowing("partial"),
                denied("purge", "ALTER TABLE prod.twin EXECUTE purge(on_clones => 'keep')").allowing("partial"),
                denied("detach", "ALTER TABLE prod.twin EXECUTE detach").allowing("partial"),
                denied("repair", "ALTER TABLE prod.twin EXECUTE repair(level => 'content')").allowing("partial"),
                denied("verify", "SELECT * FROM TABLE(system.verify('prod.src', 'content'))").allowing("reader"),
                denied("verify", "SELECT * FROM TABLE(system.verify('prod.src@b', 'content'))").allowing("reader"),
                denied("verify", "SELECT * FROM TABLE(system.verify('prod', 'content'))")
                        .allowing("reader").idleFor("stranger", "outsider"),
                denied("register_table", "CALL dev.system.register_table('prod', 'x', 'LOCATION')").allowing(RESTRICTED),
                denied("register_schema", "CALL dev.system.register_schema('prod', 'LOCATION/..')"),
                denied("unregister_table", "CALL system.unregister_table('prod', 'src')").allowing(RESTRICTED),
                denied("drop_extended_stats", "CALL system.drop_extended_stats('prod', 'src')").allowing(RESTRICTED),
                denied("drop_extended_stats", "CALL system.drop_extended_stats('prod', 'src@b')").allowing(RESTRICTED),
                denied("flush_metadata_cache", "CALL system.flush_metadata_cache()").idleFor(USERS.toArray(String[]::new)).idleFor("admin"),
                denied("table_changes", "SELECT * FROM TABLE(system.table_changes('prod', 'src'))").allowing("reader"),
                denied("changed_rows", "SELECT * FROM TABLE(system.changed_rows('prod.src', 'main.behind'))").allowing("reader"),
                denied("changed_rows", "SELECT * FROM TABLE(system.changed_rows('main.behind', 'prod.src', 0, 1))").allowing("reader"),
                denied("$diff", "SELECT * FROM prod.\"twin$diff\"").allowing("reader"),
                denied("$changes", "SELECT * FROM prod.\"rival$changes\"").allowing("reader"),
                denied("$conflicts", "SELECT * FROM prod.\"rival$conflicts\"").allowing("reader"),
                denied("$files", "SELECT * FROM prod.\"src$files\"").allowing("reader"),
                denied("$transactions", "SELECT * FROM prod.\"src$transactions\"").allowing("reader"),
                denied("$partitions", "SELECT * FROM prod.\"src$partitions\"").allowing("reader"),
                denied("$clones", "SELECT * FROM prod.\"src$clones\"").allowing("reader"),
                denied("$history", "SELECT * FROM prod.\"src$history\"").allowing("outsider", "reader").allowing(RESTRICTED),
                denied("$properties", "SELECT * FROM prod.\"src$properties\"").allowing("outsider", "reader").allowing(RESTRICTED),
                denied("clones", "SELECT * FROM system.clones WHERE schema_name = 'prod' AND table_name = 'twin'")
                        .idleFor("stranger", "outsider").allowing("reader").allowing(RESTRICTED),
                denied("dropped_tables", "SELECT * FROM system.dropped_tables WHERE table_name = 'gone'")
                        .idleFor("stranger", "outsider").allowing("reader").allowing(RESTRICTED),
                denied("clone_operations", "SELECT * FROM system.clone_operations WHERE source = 'lake.prod.src' AND \"user\" = 'admin'")
                        .idleFor("stranger", "outsider").allowing("reader").allowing(RESTRICTED));
    }

    // The administrator's success shows that a denial is not for some other flaw in the statement.
    private static AccessCase denied(String entryPoint, String statement)
    {
        return new AccessCase(entryPoint, statement, Maps.toMap(USERS, _ -> Outcome.DENIED)).allowing("admin");
    }

    private AccessCase allowing(String... users)
    {
        return with(Outcome.ALLOWED, users);
    }

    private AccessCase idleFor(String... users)
    {
        return with(Outcome.NOTHING, users);
    }

    private AccessCase with(Outcome outcome, String... users)
    {
        Map<String, Outcome> changed = new TreeMap<>(outcomes);
        Stream.of(users).forEach(user -> changed.put(user, outcome));
        return new AccessCase(entryPoint, statement, changed);
    }

    @Override
    public String toString()
    {
        return statement;
    }
}
