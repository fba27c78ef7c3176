package io.deltaclone.operation.clone.iceberg;

import io.deltaclone.catalog.OpenIcebergTable;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.iceberg.IcebergDefinition;
import io.deltaclone.format.iceberg.IcebergSnapshot;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.operation.clone.CloneDecision;
import io.deltaclone.operation.source.SourceCheck;
import io.deltaclone.scan.TypeChanges;
import io.deltaclone.table.lineage.LastingMarks;
import io.trino.spi.TrinoException;
import io.trino.spi.security.AccessDeniedException;
import org.apache.iceberg.TableProperties;

import java.util.Map;
import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_PROPERTY;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;

/**
 * A Delta source, whose log an Iceberg clone turns into manifests.
 */
record DeltaContent(Snapshot source, DeltaAsIceberg services)
        implements IcebergContent
{
    @Override
    public LastingMarks marks()
    {
        return LastingMarks.of(source.definition());
    }

    @Override
    public Map<String, String> recorded()
    {
        return Map.of(ManifestChanges.SOURCE_COMMIT, ManifestChanges.digest(source.summary()));
    }

    @Override
    public Planned plan(CloneDecision<OpenIcebergTable> decision, Optional<IcebergTable> followed)
    {
        checkEnabled(decision);
        if (decision.lineage().overrides().containsKey(TableProperties.DEFAULT_NAME_MAPPING)) {
            throw new TrinoException(DELTA_CLONE_INVALID_PROPERTY, ("Property %s can't be set on an Iceberg clone of a Delta table: it "
                    + "says where the source's files have their columns. Leave it out").formatted(TableProperties.DEFAULT_NAME_MAPPING));
        }
        TypeChanges.checkReadable(decision.origin().name().orElse(decision.target().name()), source.definition().schema());
        Snapshot seen = source.through(decision.lineage().filter());
        IcebergDefinition definition = IcebergDefinition.of(seen, followed.map(IcebergTable::metadata));
        IcebergTable empty = new IcebergTable(seen.storage(), definition.metadata());
        IcebergSnapshot defined = new IcebergSnapshot(empty, Optional.empty(), definition.metadata().schema());
        return new Planned(defined, definition.continues(), (metadata, storage, operation) -> {
            SourceCheck.verify(seen, services.fileWork(), operation::checkCancelled);
            DeltaEntries entries = new DeltaEntries(seen, definition, decision.table().location(), decision.kind().borrows());
            Conversion conversion = new Conversion(decision, seen, definition, entries, storage, services, operation);
            return DeltaManifests.begin(conversion, metadata);
        });
    }

    private void checkEnabled(CloneDecision<OpenIcebergTable> decision)
    {
        String catalog = decision.origin().catalog().name();
        if (!decision.target().catalog().isAttached() && !services.catalog().isRegisterTableProcedureEnabled()) {
            throw new AccessDeniedException(("Writing an Iceberg table passes by the access rules of the catalog that serves it. "
                    + "That needs delta.register-table-procedure.enabled=true in catalog %s").formatted(catalog));
        }
        if (decision.kind().borrows() && !services.config().isShallowEnabled()) {
            throw new TrinoException(PERMISSION_DENIED, ("Shallow Iceberg clones of Delta tables are off: once such a clone has been "
                    + "replaced, its DROP from an engine with an Iceberg library before 1.11 deletes the source's files. Use "
                    + "deep_clone, or set delta.clone.as-iceberg.shallow-enabled=true in catalog %s").formatted(catalog));
        }
    }
}
