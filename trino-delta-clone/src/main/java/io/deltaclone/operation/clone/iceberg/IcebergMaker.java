package io.deltaclone.operation.clone.iceberg;

import com.google.common.collect.Maps;
import com.google.inject.Inject;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.OpenIcebergTable;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.format.iceberg.CloneMetadata;
import io.deltaclone.format.iceberg.IcebergSnapshot;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.format.iceberg.MetadataFiles;
import io.deltaclone.format.iceberg.SourceGuards;
import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.job.Work;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.clone.CloneDecision;
import io.deltaclone.operation.clone.CloneMaker;
import io.deltaclone.operation.clone.CloneMode;
import io.deltaclone.operation.clone.CloneTarget;
import io.deltaclone.operation.source.AsOf;
import io.deltaclone.operation.source.Origin;
import io.deltaclone.operation.source.SourceAccess;
import io.deltaclone.operation.source.SourceReference;
import io.deltaclone.operation.source.iceberg.IcebergSources;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.Keys;
import io.deltaclone.protect.entry.Loan;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.table.TableName;
import io.deltaclone.table.definition.PropertyChanges;
import io.deltaclone.table.lineage.LastingMarks;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.UnaryOperator;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_AN_ICEBERG_TABLE;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;

/**
 * Makes clones that are Iceberg tables, from an Iceberg or a Delta source. Their versions are snapshot ids.
 */
public record IcebergMaker(ConnectorSession session, Origin origin, IcebergContent content)
        implements CloneMaker<OpenIcebergTable>
{
    /**
     * A digest of the definition that the clone was given.
     */
    static final String DEFINITION = "clone.definition";

    public record Opener(CloneCatalog catalog, SourceAccess access, ParquetFiles parquet, FileWork fileWork, DeltaAsIceberg delta)
            implements CloneMaker.Factory
    {
        @Inject
        public Opener {}

        @Override
        public SourceFormat format()
        {
            return SourceFormat.ICEBERG;
        }

        @Override
        public IcebergMaker open(Call call, SourceReference source, CloneTarget target)
        {
            return source.catalog().isEmpty() && isDelta(call, source) ? delta.open(call, source) : openIceberg(call, source);
        }

        // A folder with the metadata of both formats, as UniForm writes it, counts as Iceberg.
        private boolean isDelta(Call call, SourceReference source)
        {
            if (source.name().isPresent()) {
                call.rights().checkCanSelect(source.name().get());
                return catalog.tables().findForeignEntry(call.session(), source.name().get()).isEmpty();
            }
            StoragePath folder = access.locate(call, source.location());
            Storage storage = catalog.storage(call.session());
            return !TableFolders.isIcebergMetadata(folder)
                    && TableFolders.isTable(storage, folder)
                    && MetadataFiles.latest(storage, folder).isEmpty();
        }

        private IcebergMaker openIceberg(Call call, SourceReference source)
        {
            CloneCatalog keeper = source.catalog().orElse(catalog);
            IcebergSnapshot snapshot = source.name()
                    .map(name -> byName(call.in(keeper), keeper, name, source.asOf()))
                    .orElseGet(() -> IcebergSources.byLocation(call, catalog, access.locate(call, source.location()), source.asOf()));
            IcebergTable table = snapshot.table();
            Optional<Lineage> lineage = Lineage.of(table.id(), table.metadata().properties(), table.root());
            Origin.Found found =
                    new Origin.Found(format(), table.root(), table.id(), snapshot.id(), Optional.empty(), lineage, Set.of(table.root()));
            Origin origin = Origin.of(call, keeper, source, found);
            return new IcebergMaker(call.session(), origin, new SnapshotContent(snapshot, parquet, fileWork));
        }

        private IcebergSnapshot byName(Call call, CloneCatalog catalog, SchemaTableName name, AsOf asOf)
        {
            call.rights().checkCanSelect(name);
            if (catalog.tables().findForeignEntry(call.session(), name).filter(entry -> entry.format() == format()).isEmpty()) {
                catalog.checkSchemaExists(call.session(), name.getSchemaName());
                TableName table = catalog.qualify(name);
                if (!catalog.tables().exists(call.session(), name)) {
                    throw new TrinoException(TABLE_NOT_FOUND, "Table %s does not exist. Check the name with SHOW TABLES".formatted(table));
                }
                throw new TrinoException(
                        DELTA_CLONE_NOT_AN_ICEBERG_TABLE,
                        "%s is neither an Iceberg nor a Delta table, so its clone can't be Iceberg. Leave out format".formatted(table));
            }
            access.checkForeignAllowed(catalog, name);
            return IcebergSources.byName(call, catalog, name, asOf);
        }
    }

    @Override
    public SourceFormat format()
    {
        return SourceFormat.ICEBERG;
    }

    @Override
    public LastingMarks marks()
    {
        return content.marks();
    }

    @Override
    public OpenIcebergTable existing(CloneTarget target)
    {
        OpenIcebergTable table = target.catalog().tables().findIceberg(session, target.name())
                .orElseThrow(() ->
                        target.cannotReplace("it is not an Iceberg table, and a replaced table keeps its format. Clone to another name"));
        if (origin.selfAndAncestors().contains(table.tableId())) {
            throw target.cannotReplace(("%s is that table or descends from it. Use the Iceberg connector's rollback_to_snapshot, or clone "
                    + "to another name")
                    .formatted(origin.displayName()));
        }
        return table;
    }

    @Override
    public Optional<OpenIcebergTable> committedIn(CloneCatalog catalog, CatalogTable table)
    {
        return Optional.empty();
    }

    @Override
    public long nextVersion(Optional<OpenIcebergTable> existing)
    {
        return ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
    }

    @Override
    public Optional<String> ownChange(OpenIcebergTable clone, Lineage lineage)
    {
        return isDefinedAsCloned(clone)
                ? changeSince(clone, lineage.baseVersion())
                : Optional.of("its schema, partitioning or properties have changed");
    }

    static boolean isDefinedAsCloned(OpenIcebergTable clone)
    {
        TableMetadata table = clone.table().metadata();
        return digest(table).equals(table.properties().get(DEFINITION));
    }

    // Compaction doesn't count.
    @Override
    public Optional<String> changeSince(OpenIcebergTable table, long version)
    {
        long id = table.version();
        while (id != version) {
            Snapshot snapshot = table.table().metadata().snapshot(id);
            if (snapshot == null) {
                return Optional.of("its snapshots no longer reach back to %s, so it may have changes".formatted(version));
            }
            if (!DataOperations.REPLACE.equals(snapshot.operation()) || snapshot.parentId() == null) {
                return Optional.of("its snapshot %s changed rows".formatted(id));
            }
            id = snapshot.parentId();
        }
        return Optional.empty();
    }

    @Override
    public Function<Operation, Work> plan(CloneDecision<OpenIcebergTable> decision)
    {
        Optional<IcebergTable> existing = decision.existing().map(OpenIcebergTable::table);
        IcebergContent.Planned planned = content.plan(decision, decision.existing()
                .filter(clone -> clone.lineage().filter(origin::isSourceOf).isPresent())
                .filter(IcebergMaker::isDefinedAsCloned)
                .map(OpenIcebergTable::table));
        IcebergSnapshot source = planned.definition();
        CloneMetadata metadata = CloneMetadata.of(source, existing, decision.kind().borrows(), planned.continues());
        List<String> references = existing.stream().flatMap(table -> table.metadata().refs().keySet().stream())
                .filter(name -> !name.equals(SnapshotRef.MAIN_BRANCH) && !SourceGuards.isGuardTag(name))
                .toList();
        if (!metadata.keepsHistory() && !references.isEmpty()) {
            throw decision.target().cannotReplace("its snapshots can't be kept, and it has the tags or branches %s. Clone to another name"
                    .formatted(references));
        }
        Map<String, String> properties = CloneProperties.derive(source.table(), decision.lineage().overrides(), decision.kind());
        properties.put(DEFINITION, digest(metadata.definitionIds(), properties));
        properties.putAll(decision.cloneProperties());
        properties.putAll(content.recorded());
        Set<StoragePath> lenders = decision.kind().borrows() ? Loan.lenders(origin.folders()) : Set.of();
        if (isDone(decision, properties)) {
            // Passing the gate records the name, which another connector may have changed
            return _ -> gate -> {
                gate.pass(lenders);
                return decision.existing().orElseThrow().version();
            };
        }
        return operation -> {
            checkStillThere(decision);
            Storage storage = decision.existing().map(OpenTable::storage).orElseGet(() -> decision.target().catalog().storage(session));
            IcebergContent.Manifests manifests = planned.work().begin(metadata, storage, operation);
            return new IcebergClone(session, decision, storage, manifests, metadata, properties, lenders);
        };
    }

    // A replace of a deep clone also looks for lost files, so it always has work.
    private boolean isDone(CloneDecision<OpenIcebergTable> decision, Map<String, String> properties)
    {
        UnaryOperator<Map<String, String>> lasting = all -> Maps.filterKeys(all, key -> !key.equals(Lineage.BASE_VERSION));
        return (decision.mode() != CloneMode.REPLACE || decision.kind().borrows()) && decision.existing()
                .filter(clone -> lasting.apply(properties).equals(lasting.apply(clone.properties())))
                .filter(clone -> clone.lineage().flatMap(before -> ownChange(clone, before)).isEmpty())
                .isPresent();
    }

    private void checkStillThere(CloneDecision<OpenIcebergTable> decision)
    {
        if (decision.existing().isPresent()
                && !decision.target().catalog().tables().standsFor(session, decision.table().name(), decision.table().location())) {
            throw IcebergClone.conflict(decision);
        }
    }

    static String digest(TableMetadata table)
    {
        return digest(List.of(table.currentSchemaId(), table.defaultSpecId(), table.defaultSortOrderId()), table.properties());
    }

    private static String digest(List<Integer> definitionIds, Map<String, String> properties)
    {
        return Keys.of(definitionIds.toString(), new TreeMap<>(Maps.filterKeys(properties, key -> !PropertyChanges.isLineage(key)))
                .toString());
    }
}
