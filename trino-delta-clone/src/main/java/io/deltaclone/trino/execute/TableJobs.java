package io.deltaclone.trino.execute;

import com.google.inject.Inject;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.table.TableName;
import io.deltaclone.trino.common.Calls;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;

import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Makes a job on one table a statement that can be killed, and that {@code system.clone_operations} shows.
 */
public record TableJobs(Calls calls, CloneCatalog catalog, Operations operations)
{
    @Inject
    public TableJobs {}

    /**
     * @param source shown as the operation's; the table itself if empty
     * @param body gives the rows of the statement's result
     */
    public JobProcedure.Statement statement(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            String type,
            Optional<String> source,
            OpenDeltaTable table,
            Function<Operation, Map<String, Long>> body)
    {
        TableName name = catalog.qualify(table.name());
        return new JobProcedure.Statement(catalog, _ -> calls.get(session, accessControl, call -> {
            Operation operation = operations.start(session, call.checkCancelled(), type, source.orElseGet(name::toString), name);
            return operations.complete(operation, () -> body.apply(operation));
        }));
    }
}
