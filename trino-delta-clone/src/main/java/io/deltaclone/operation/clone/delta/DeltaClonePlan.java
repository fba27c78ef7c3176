package io.deltaclone.operation.clone.delta;

import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.job.copy.Placement;
import io.deltaclone.operation.clone.CloneDecision;
import io.deltaclone.operation.lineage.CloneDefinition;
import io.deltaclone.operation.lineage.OwnChanges;
import io.deltaclone.operation.lineage.Publications;
import io.deltaclone.protect.entry.CloneRecord;
import io.deltaclone.storage.LinkKind;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableVersion;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.SetTransaction;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.file.Lenders;
import io.deltaclone.table.lineage.CloneKind;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.connector.ConnectorSession;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * A decision in Delta's terms.
 *
 * @param definition the one that the target is to have
 * @param read the source as it was opened
 * @param source what the target is to equal, ready to be cloned into the target's folder
 * @param log the target's
 */
record DeltaClonePlan(
        CloneDecision<OpenDeltaTable> decision,
        TableDefinition definition,
        TableVersion read,
        TableVersion source,
        DeltaLog log)
{
    Optional<Snapshot> existing()
    {
        return decision.existing().map(OpenDeltaTable::snapshot);
    }

    boolean keepsOwnChanges()
    {
        return Lineage.of(decision.lineage().tableId(), definition.metadata().configuration(), log.root())
                .filter(lineage -> !decision.keepsLineage() && lineage.baseInSource())
                .isPresent();
    }

    /**
     * Then every file needs row ids, those that stay too.
     */
    boolean startsRowTracking()
    {
        return definition.tracksRows() && existing().filter(table -> !table.definition().tracksRows()).isPresent();
    }

    /**
     * Whether the same files may come with other partition values, as after an Iceberg table's partitioning has evolved.
     */
    boolean repartitions()
    {
        return existing().filter(table -> !table.definition().partitionFields().equals(definition.partitionFields())).isPresent();
    }

    Supplier<Placement> placements(ConnectorSession session)
    {
        CloneKind kind = decision.kind();
        boolean fromDescendant = decision.isRestore() && !source.root().equals(log.root());
        // A link into a descendant would borrow from it
        Optional<LinkKind> link = kind.link().filter(made -> made == LinkKind.HARD || !fromDescendant);
        Predicate<StoragePath> mayBorrow = kind == CloneKind.SHALLOW && fromDescendant
                ? borrowedBefore(session) : _ -> kind == CloneKind.SHALLOW;
        return () -> new Placement(source, log.root(), link, mayBorrow);
    }

    private Predicate<StoragePath> borrowedBefore(ConnectorSession session)
    {
        Set<StoragePath> lenders = decision.target().catalog().registry(session).clones().find(log.root())
                .map(CloneRecord::lenders)
                .orElse(Set.of());
        return file -> !source.root().contains(file)
                && (log.root().contains(file) || lenders.stream().anyMatch(folder -> folder.contains(file)));
    }

    /**
     * Refuses the borrowed files that lie out of bounds, and notes the lenders of the others.
     */
    void admit(List<StoragePath> files, Lenders lenders)
    {
        for (StoragePath file : files) {
            if (Lenders.isBorrowed(log.root(), file)) {
                source.storage().checkAllowed(file);
                log.storage().checkAllowed(file);
                lenders.lenderOf(lenders.lent(file));
            }
        }
    }

    /**
     * The actions beside those on files. Only a deep clone can take over a stream's writes, so only it gets their positions.
     */
    List<Action> stateChanges()
    {
        List<Action> actions = new ArrayList<>(CloneDefinition.clusteringChanges(source, existing()));
        if (decision.kind() == CloneKind.DEEP && decision.request().publication().isEmpty()) {
            Map<String, SetTransaction> recorded = existing().map(Snapshot::transactions).orElse(Map.of());
            // What has been published is true of the source alone
            source.transactions().values().stream()
                    .filter(transaction -> !Publications.isMark(transaction) && !transaction.equals(recorded.get(transaction.appId())))
                    // A merge keeps the rows that a stream has written to the target, so it must not turn that stream back
                    .filter(transaction -> !keepsOwnChanges()
                            || recorded.getOrDefault(transaction.appId(), transaction).version() <= transaction.version())
                    .forEach(actions::add);
        }
        // A table restored from its own clone has that clone's changes, which must not be published to it again
        if (source instanceof Snapshot clone) {
            existing().ifPresent(table -> decision.origin().lineage()
                    .filter(lineage -> lineage.sourceTableId().equals(table.tableId()))
                    .filter(lineage -> clone.version() > Publications.of(clone, lineage, table).baseVersion())
                    .ifPresent(_ -> actions.addAll(Publications.marks(clone))));
        }
        return actions;
    }

    /**
     * The base version moves with every commit, so it alone is no reason for one, unless the clone has changed since.
     */
    boolean isDefinedAsPlanned(Snapshot table)
    {
        Map<String, String> properties = new HashMap<>(definition.metadata().configuration());
        Optional<Lineage> lineage = Lineage.of(table);
        lineage.ifPresent(present -> properties.replace(Lineage.BASE_VERSION, Long.toString(present.baseVersion())));
        for (TableSetting<?> setting : List.of(
                TableSetting.IN_COMMIT_TIMESTAMPS_SINCE_VERSION,
                TableSetting.IN_COMMIT_TIMESTAMPS_SINCE_TIME)) {
            properties.compute(setting.key(), (key, _) -> table.definition().metadata().configuration().get(key));
        }
        return table.definition().equals(new TableDefinition(definition.protocol(), definition.metadata().withConfiguration(properties)))
                && (decision.keepsLineage() || lineage.flatMap(present -> OwnChanges.since(table, present.baseVersion())).isEmpty());
    }
}
