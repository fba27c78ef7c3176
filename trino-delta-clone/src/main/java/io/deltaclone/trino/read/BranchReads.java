package io.deltaclone.trino.read;

import com.google.common.primitives.Longs;
import com.google.inject.Inject;
import io.airlift.slice.Slice;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.scan.WholeTableAccess;
import io.deltaclone.table.BranchName;
import io.deltaclone.trino.common.BranchAccess;
import io.deltaclone.trino.common.QueryTables;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnSchema;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableVersion;
import io.trino.spi.connector.PointerType;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.type.VarcharType;

import java.util.List;
import java.util.Optional;

import static io.trino.spi.StandardErrorCode.UNSUPPORTED_TABLE_TYPE;

/**
 * Finds the branches that a query names. The engine checks rights under the table's name as it is written, so a branch must be given
 * apart from that: by {@code FOR VERSION AS OF 'b'}, or by {@code t@b} in a write, which arrives as the same.
 */
final class BranchReads
{
    private final CloneCatalog catalog;
    private final BranchAccess access;

    @Inject
    BranchReads(CloneCatalog catalog, BranchAccess access)
    {
        this.catalog = catalog;
        this.access = access;
    }

    static Optional<String> branchIn(ConnectorTableVersion version)
    {
        return version.getPointerType() == PointerType.TARGET_ID && version.getVersionType() instanceof VarcharType
                ? Optional.of(((Slice) version.getVersion()).toStringUtf8())
                : Optional.empty();
    }

    /**
     * Empty if there is no such table.
     */
    Optional<OpenDeltaTable> find(ConnectorSession session, QueryTables tables, BranchName branch)
    {
        if (branch.isMain()) {
            return findTable(session, tables, branch.table());
        }
        if (catalog.tables().branches().findTable(session, branch.table()).isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(tables.find(session, catalog.tables().nameOf(session, branch))
                .filter(found -> found.table().isBranch())
                .orElseThrow(() -> notFound(branch)));
    }

    Optional<OpenDeltaTable> findTable(ConnectorSession session, QueryTables tables, SchemaTableName name)
    {
        Optional<OpenDeltaTable> found = tables.find(session, name);
        Optional<BranchName> branch = found.flatMap(table -> branchOf(name, table));
        if (branch.isPresent()) {
            throw new TrinoException(UNSUPPORTED_TABLE_TYPE,
                    "%s is a branch. Read it as %s FOR VERSION AS OF '%s', and write to it as %2$s@%3$s, without quotes around the @"
                            .formatted(name, branch.get().table(), branch.get().branch()));
        }
        return found;
    }

    /**
     * The engine checks only {@code "t@b$history"}, a name that the rules for {@code "t$history"} need not match.
     */
    SystemTable open(ConnectorSession session, MetadataTable kind, SchemaTableName name, OpenDeltaTable table)
    {
        SystemTable opened = kind.open(session, table);
        List<ColumnSchema> columns = opened.getTableMetadata().getTableSchema().getColumns();
        Optional<SchemaTableName> twin = branchOf(name, table)
                .map(branch -> new SchemaTableName(name.getSchemaName(), branch.table().getTableName() + "$" + kind.suffix()));
        return access.guard(SystemTable.class, opened, control ->
                twin.ifPresent(checked -> WholeTableAccess.check(control, checked, columns, "read a branch's")));
    }

    private static Optional<BranchName> branchOf(SchemaTableName name, OpenDeltaTable found)
    {
        return BranchName.parse(name).filter(_ -> found.table().isBranch() || !found.name().equals(name));
    }

    private TrinoException notFound(BranchName branch)
    {
        TrinoException failure = catalog.noSuchBranch(branch);
        return Longs.tryParse(branch.branch()) == null
                ? failure
                : new TrinoException(failure::getErrorCode, failure.getRawMessage() + ". Write a version's number without quotes");
    }
}
