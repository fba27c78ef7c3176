package io.deltaclone.operation.clone;

import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.operation.source.Origin;
import io.deltaclone.protect.Branches;
import io.deltaclone.protect.entry.BranchEntry;
import io.deltaclone.table.BranchName;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_BRANCH;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_LOCATION;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * The rules for a target that is named like a branch. A branch shows its rows to whoever may read its table, and FAST FORWARD writes to
 * its source on that table's rights. So it is made only from that table, or from another of its branches.
 */
record BranchTarget(ConnectorSession session, CloneTarget target, Origin origin)
{
    /**
     * The table that the target is to be a branch of. From any other source a name like {@code a@b} makes a plain table.
     */
    Optional<CatalogTable> table()
    {
        return target.catalog().tables().asBranch(session, target.name()).filter(this::isSourceIn).map(this::tableOf);
    }

    boolean isNewPlainTable()
    {
        return BranchName.parse(target.name()).filter(branch -> !isSourceIn(branch)).isPresent()
                && !target.catalog().tables().exists(session, target.name());
    }

    // The source was opened a moment ago, and its name may have gone since, or be another table's.
    private CatalogTable tableOf(BranchName branch)
    {
        Branches branches = target.catalog().tables().branches();
        return branches.findTable(session, branch.table())
                .filter(table -> table.location().equals(origin.root())
                        || branches.of(session, table).stream().map(BranchEntry::location).anyMatch(origin.root()::equals))
                .orElseThrow(() -> new TrinoException(TRANSACTION_CONFLICT,
                        "%s was dropped or renamed while %s was being made from it. Look at what the name stands for now"
                                .formatted(origin.displayName(), target.qualifiedName())));
    }

    void checkNew(CatalogTable table, SourceFormat format)
    {
        if (format != SourceFormat.DELTA) {
            throw new TrinoException(DELTA_CLONE_INVALID_BRANCH, "%s would be a branch, which is always a Delta table. Leave out format"
                    .formatted(target.qualifiedName()));
        }
        if (target.location().isEmpty() && target.catalog().tables().schemaLocation(session, table.name().getSchemaName()).isEmpty()) {
            throw new TrinoException(DELTA_CLONE_INVALID_LOCATION,
                    "Schema %s has no location, so the branch %s needs one. Make it with shallow_clone, and pass location"
                            .formatted(table.name().getSchemaName(), target.qualifiedName()));
        }
    }

    /**
     * For a replace that would give the target a new source.
     */
    void checkSourceOf(OpenTable existing)
    {
        if (existing instanceof OpenDeltaTable delta && delta.table().isBranch() && table().isEmpty()) {
            throw new TrinoException(DELTA_CLONE_INVALID_BRANCH,
                    "%s is a branch, and can be made only from its table or another of its branches. Clone %s to a name without @"
                            .formatted(target.qualifiedName(), origin.displayName()));
        }
    }

    private boolean isSourceIn(BranchName branch)
    {
        return origin.format() == SourceFormat.DELTA && origin.catalog().name().equals(target.catalog().name()) && origin.name()
                .map(name -> target.catalog().tables().asBranch(session, name).map(BranchName::table).orElse(name))
                .equals(Optional.of(branch.table()));
    }
}
