package io.deltaclone.clone;

import com.google.inject.Inject;
import io.deltaclone.clone.progress.Operations;
import io.deltaclone.log.Snapshot;
import io.deltaclone.registry.Lineage;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.util.Map;
import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;

/**
 * Brings a clone up to the latest version of the source that it records.
 */
public final class Refresher
{
    private final CloneCatalog caller;
    private final Sources sources;
    private final Cloner cloner;
    private final Operations operations;

    @Inject
    Refresher(CloneCatalog caller, Sources sources, Cloner cloner, Operations operations)
    {
        this.caller = caller;
        this.sources = sources;
        this.cloner = cloner;
        this.operations = operations;
    }

    public void refresh(Call call, CloneTarget target, boolean discardChanges)
    {
        ConnectorSession session = call.session();
        boolean acrossCatalogs = !target.catalog().name().equals(caller.name());
        if (!acrossCatalogs) {
            call.rights().checkCanDrop(target.name());
        }
        Snapshot clone = target.catalog().log(session, target.catalog().table(session, target.name()).location()).latest();
        Lineage lineage = Lineage.of(clone).orElseThrow(() -> ClonePlanner.notAClone(target.qualifiedName()));
        SourceCatalog.checkIsCaller(session, caller, target.qualifiedName(), lineage, "refresh");
        CloneOptions options = new CloneOptions(lineage.kind(), CloneMode.REFRESH, Map.of(), Optional.empty(), false);
        operations.track(session, call.checkCancelled(), "refresh_clone", lineage.source(), target.qualifiedName(), operation -> {
            try (CloneSource source = recordedSource(call, target, lineage)) {
                cloner.run(call, source, target, options, discardChanges, operation);
            }
        });
    }

    private CloneSource recordedSource(Call call, CloneTarget target, Lineage lineage)
    {
        if (lineage.sourceName().isEmpty()) {
            return sources.byLocation(call, lineage.sourceLocation().toString(), AsOf.LATEST, Optional.of(target));
        }
        SchemaTableName name = lineage.sourceName().get();
        call.rights().checkCanSelect(name);
        if (!caller.tables().exists(call.session(), name)) {
            throw new TrinoException(DELTA_CLONE_SOURCE_CHANGED, "%s, the source of %s, has been dropped or renamed. Clone from its successor with mode => 'replace'".formatted(lineage.source(), target.qualifiedName()));
        }
        return sources.byName(call, name, AsOf.LATEST, Optional.of(target));
    }
}
