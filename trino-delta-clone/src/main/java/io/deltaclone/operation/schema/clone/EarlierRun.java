package io.deltaclone.operation.schema.clone;

import io.deltaclone.catalog.OpenTable;
import io.deltaclone.operation.clone.CloneMode;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.Keys;
import io.deltaclone.protect.entry.SchemaRun;
import io.deltaclone.protect.registry.Registry;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * What the registry knows of earlier tries of one {@code clone_schema} for one pair of schemas.
 *
 * @param guard present for a replace
 */
record EarlierRun(Registry registry, String runKey, String baselineKey, Optional<SchemaRun> run, Optional<ReplaceGuard> guard)
{
    // A scheduled refresh must not stay at an old instant for good because one table keeps failing
    static final Duration RESUMABLE = Duration.ofHours(12);

    static EarlierRun find(ConnectorSession session, SchemaCloneRequest request, SchemaPair pair, boolean targetExists)
    {
        CloneCatalog to = pair.to();
        Registry registry = to.registry(session);
        String arguments = List.of(request.options(), request.timestamp(), pair.location()).toString();
        String runKey =
                Keys.of(pair.from().name(), pair.source(), to.name(), pair.target(), session.getUser(), request.selection(), arguments);
        // A second try often has other arguments, such as an exclude for the table that failed
        String baselineKey = Keys.of(pair.from().name(), pair.source(), to.name(), pair.target());
        Optional<SchemaRun> run = registry.schemaRuns().find(runKey).filter(_ -> targetExists);
        Optional<ReplaceGuard> guard = Optional.of(request.mode()).filter(CloneMode.REPLACE::equals)
                .map(_ -> registry.schemaBaselines().find(baselineKey).filter(_ -> targetExists).orElseGet(() -> {
                    List<SchemaTableName> targets = targetExists ? to.tables().listDeltaTables(session, pair.target()) : List.of();
                    // A run that release 0.1.0 began has left only its time
                    return ReplaceGuard.observe(session, to, targets, run.map(SchemaRun::startedAt));
                }))
                .map(baseline -> new ReplaceGuard(baseline, to));
        return new EarlierRun(registry, runKey, baselineKey, run, guard);
    }

    boolean mayReplace(OpenTable table)
    {
        return guard.map(found -> found.mayReplace(table)).orElse(true);
    }

    void forgetBaseline()
    {
        registry.schemaBaselines().delete(baselineKey);
    }

    void record(SchemaRun current)
    {
        guard.ifPresent(found -> registry.schemaBaselines().put(baselineKey, found.baseline()));
        registry.schemaRuns().put(runKey, current);
    }

    /**
     * @param isComplete whether every table has been cloned
     */
    void forget(boolean isComplete)
    {
        guard.filter(_ -> isComplete).ifPresent(_ -> forgetBaseline());
        registry.schemaRuns().delete(runKey);
    }
}
