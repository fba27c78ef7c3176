package io.deltaclone.trino.branch;

import io.deltaclone.operation.branch.Branching;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.clone.CloneMode;
import io.deltaclone.table.BranchName;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.SaveMode;
import io.trino.spi.connector.SchemaTableName;

import java.util.Collection;
import java.util.Map;
import java.util.Optional;

/**
 * The part of the connector's metadata that serves the branch statements.
 */
public interface BranchMetadata
        extends ConnectorMetadata
{
    Branching branching();

    /**
     * With the rights that the engine has checked for a statement on this table.
     */
    Call callOn(ConnectorSession session, SchemaTableName table);

    @Override
    default Collection<String> listBranches(ConnectorSession session, SchemaTableName table)
    {
        return branching().list(session, table);
    }

    @Override
    default boolean branchExists(ConnectorSession session, SchemaTableName table, String branch)
    {
        return branching().exists(session, new BranchName(table, branch));
    }

    @Override
    default void createBranch(
            ConnectorSession session,
            ConnectorTableHandle table,
            String branch,
            Optional<String> from,
            SaveMode mode,
            Map<String, Object> properties)
    {
        BranchName name = new BranchName(getTableName(session, table), branch);
        branching().create(callOn(session, name.table()), name, from.orElse(BranchName.MAIN), switch (mode) {
            case FAIL -> CloneMode.CREATE;
            case IGNORE -> CloneMode.IF_NOT_EXISTS;
            case REPLACE -> CloneMode.REPLACE;
        });
    }

    @Override
    default void dropBranch(ConnectorSession session, ConnectorTableHandle table, String branch)
    {
        SchemaTableName name = getTableName(session, table);
        branching().drop(callOn(session, name), new BranchName(name, branch));
    }

    @Override
    default void fastForwardBranch(ConnectorSession session, ConnectorTableHandle table, String branch, String to)
    {
        SchemaTableName name = getTableName(session, table);
        branching().fastForward(callOn(session, name), name, branch, to);
    }
}
