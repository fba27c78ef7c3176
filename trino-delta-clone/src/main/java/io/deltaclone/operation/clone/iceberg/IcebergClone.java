package io.deltaclone.operation.clone.iceberg;

import com.google.common.collect.Sets;
import io.deltaclone.catalog.OpenIcebergTable;
import io.deltaclone.error.Failures;
import io.deltaclone.format.iceberg.CloneMetadata;
import io.deltaclone.format.iceberg.IcebergFailures;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.format.iceberg.MetadataFiles;
import io.deltaclone.format.iceberg.NeededFiles;
import io.deltaclone.job.Work;
import io.deltaclone.job.copy.Tasks;
import io.deltaclone.operation.clone.CloneDecision;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.TableMetadata;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * The files and the metadata that make an Iceberg table equal its source. The commit is the catalog's entry, or the change to it.
 */
final class IcebergClone
        implements Work
{
    private final ConnectorSession session;
    private final CloneDecision<OpenIcebergTable> decision;
    private final Storage storage;
    private final IcebergContent.Manifests manifests;
    private final CloneMetadata metadata;
    private final Map<String, String> properties;
    private final Set<StoragePath> lenders;
    private Optional<TableMetadata> prepared = Optional.empty();

    IcebergClone(
            ConnectorSession session,
            CloneDecision<OpenIcebergTable> decision,
            Storage storage,
            IcebergContent.Manifests manifests,
            CloneMetadata metadata,
            Map<String, String> properties,
            Set<StoragePath> lenders)
    {
        this.session = session;
        this.decision = decision;
        this.storage = storage;
        this.manifests = manifests;
        this.metadata = metadata;
        this.properties = properties;
        this.lenders = lenders;
    }

    @Override
    public Optional<Tasks> tasks()
    {
        return manifests.copies();
    }

    @Override
    public void prepare()
    {
        StoragePath folder = decision.table().location();
        Lineage lineage = decision.lineage();
        List<ManifestFile> written = IcebergFailures.guard(folder, manifests::write);
        prepared = Optional.of(metadata.build(storage, folder.toString(), lineage.tableId(), properties, lineage.baseVersion(), written));
    }

    @Override
    public long commit(Gate gate)
    {
        gate.pass(Sets.union(lenders, manifests.lenders()));
        if (decision.existing().isEmpty()) {
            IcebergTable table = IcebergTable.writeFirst(storage, prepared.orElseThrow());
            decision.target().catalog().tables().createIceberg(session, decision.table().name(), table);
            if (decision.adopted()) {
                Failures.tolerate("tidy up after earlier attempts at", table.root(), () -> deleteUncommittedMetadata(table));
            }
        }
        else if (!decision.existing().get().committer().commit(prepared.orElseThrow())) {
            throw conflict(decision);
        }
        else if (decision.kind().borrows() && decision.origin().format() == SourceFormat.DELTA) {
            StoragePath folder = decision.table().location();
            Failures.tolerate("confirm the commit to", folder, () -> NeededFiles.confirm(storage, folder, prepared.orElseThrow()));
        }
        return decision.lineage().baseVersion();
    }

    static TrinoException conflict(CloneDecision<?> decision)
    {
        return new TrinoException(TRANSACTION_CONFLICT, "%s was changed while it was being cloned to. Run the statement again"
                .formatted(decision.target().qualifiedName()));
    }

    // An earlier attempt's file would make the folder's latest ambiguous.
    private void deleteUncommittedMetadata(IcebergTable table)
    {
        StoragePath committed = table.resolve(table.metadata().metadataFileLocation());
        List<StoragePath> latest = MetadataFiles.latest(storage, table.root());
        IcebergFailures.guard(table.root(), () -> {
            storage.delete(latest.stream().filter(file -> latest.contains(committed) && !file.equals(committed)).toList());
            return committed;
        });
    }
}
