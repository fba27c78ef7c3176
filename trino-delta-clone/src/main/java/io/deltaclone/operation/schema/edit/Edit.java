package io.deltaclone.operation.schema.edit;

import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.job.Plan;
import io.deltaclone.operation.call.CloneRights;
import io.deltaclone.operation.lineage.OwnChanges;
import io.deltaclone.operation.schema.base.ViewText;
import io.deltaclone.operation.upkeep.DropCause;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;

import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * One thing that a statement is to do to a name in a schema. Its rights and conflicts have been checked, and nothing has been written.
 */
public sealed interface Edit
{
    SchemaTableName name();

    /**
     * @param source for {@code system.clone_operations}
     * @param readVersion the table's before the commit; -1 for a new one
     */
    record Commit(SchemaTableName name, TableName source, Plan plan, long readVersion)
            implements Edit {}

    /**
     * @param condition what must still be true of the table when its name goes
     */
    record Drop(OpenDeltaTable table, DropCause cause, Predicate<OpenTable> condition)
            implements Edit
    {
        /**
         * For a table that is to go only as it is now.
         */
        public static Drop ifUnchanged(ConnectorSession session, CloneCatalog catalog, OpenDeltaTable table, DropCause cause)
        {
            BooleanSupplier hasBranches = () -> !catalog.registry(session).branches().of(table.root()).isEmpty();
            if (hasBranches.getAsBoolean()) {
                throw new TrinoException(DELTA_CLONE_HAS_CHANGES, ("%s has branches, which would go with it. Keep a deep_clone of those "
                        + "that you need, and drop them first").formatted(catalog.qualify(table.name())));
            }
            if (cause != DropCause.REVERT) {
                table.snapshot().checkWritable();
            }
            return new Drop(table, cause, now -> OwnChanges.since(((OpenDeltaTable) now).snapshot(), table.version()).isEmpty()
                    && !hasBranches.getAsBoolean());
        }

        @Override
        public SchemaTableName name()
        {
            return table.name();
        }
    }

    record Undrop(SchemaTableName name, StoragePath location, long version, Runnable undrop)
            implements Edit {}

    /**
     * Makes, redefines or drops a view.
     */
    record View(SchemaTableName name, Optional<ConnectorViewDefinition> before, Optional<ConnectorViewDefinition> after)
            implements Edit
    {
        public static View drop(SchemaTableName name, ConnectorViewDefinition view)
        {
            return new View(name, Optional.of(view), Optional.empty());
        }

        public void checkRights(CloneRights rights)
        {
            if (after.isPresent()) {
                rights.checkCanCreateView(name);
            }
            else {
                rights.checkCanDropView(name);
            }
        }

        /**
         * Does nothing if it has been done.
         */
        public void apply(ConnectorSession session, CloneCatalog catalog)
        {
            if (isDone(session, catalog)) {
                return;
            }
            after.ifPresentOrElse(
                    view -> catalog.views().createView(session, name, view, before.isPresent()),
                    () -> catalog.views().dropView(session, name));
        }

        /**
         * Fails if the view is neither as it was nor as it is to be.
         */
        boolean isDone(ConnectorSession session, CloneCatalog catalog)
        {
            catalog.tables().forgetCached(session, name);
            Optional<String> now = catalog.views().findView(session, name).map(ViewText::identity);
            boolean done = now.equals(after.map(ViewText::identity));
            if (!done && !now.equals(before.map(ViewText::identity))) {
                throw new TrinoException(TRANSACTION_CONFLICT, "View %s was changed while this statement ran. Run it again"
                        .formatted(catalog.qualify(name)));
            }
            return done;
        }
    }
}
