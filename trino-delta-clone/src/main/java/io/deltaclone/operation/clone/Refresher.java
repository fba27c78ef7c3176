package io.deltaclone.operation.clone;

import com.google.inject.Inject;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.operation.clone.iceberg.IcebergCloner;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;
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
    private final TableCloner cloner;
    private final IcebergCloner icebergCloner;
    private final Operations operations;

    @Inject
    Refresher(CloneCatalog caller, TableCloner cloner, IcebergCloner icebergCloner, Operations operations)
    {
        this.caller = caller;
        this.cloner = cloner;
        this.icebergCloner = icebergCloner;
        this.operations = operations;
    }

    public void refresh(Call call, CloneTarget target, boolean discardChanges)
    {
        ConnectorSession session = call.session();
        boolean acrossCatalogs = !target.catalog().name().equals(caller.name());
        if (!acrossCatalogs) {
            call.rights().checkCanDrop(target.name());
        }
        Optional<Lineage> ofIceberg = icebergCloner.lineageOf(session, target);
        Lineage lineage = ofIceberg
                .or(() -> Lineage.of(target.catalog().log(session, target.catalog().table(session, target.name()).location()).latest()))
                .orElseThrow(target::notAClone);
        SourceCatalog.checkIsCaller(session, caller, target.qualifiedName(), lineage, "refresh");
        CloneOptions options = new CloneOptions(lineage.kind(), CloneMode.REFRESH, Map.of(), Optional.empty(), false, false);
        operations.track(session, call.checkCancelled(), "refresh_clone", lineage.source(), target.qualifiedName(), operation -> {
            Optional<SchemaTableName> name = lineage.sourceName();
            name.ifPresent(found -> checkStillThere(call, found, target, lineage));
            if (name.isEmpty() && lineage.sourceFormat() == SourceFormat.ICEBERG) {
                icebergCloner.checkFolderIsCurrent(call, lineage);
            }
            TableCloner.Source source = new TableCloner.Source(name, lineage.sourceLocation().toString(), AsOf.LATEST);
            cloner.run(call, source, target, ofIceberg.isPresent() ? TableCloner.Format.ICEBERG : TableCloner.Format.DELTA, options, discardChanges, operation);
        });
    }

    private void checkStillThere(Call call, SchemaTableName source, CloneTarget target, Lineage lineage)
    {
        call.rights().checkCanSelect(source);
        if (!caller.tables().exists(call.session(), source)) {
            throw new TrinoException(DELTA_CLONE_SOURCE_CHANGED, "%s, the source of %s, has been dropped or renamed. Clone from its successor with mode => 'replace'".formatted(lineage.source(), target.qualifiedName()));
        }
    }
}
