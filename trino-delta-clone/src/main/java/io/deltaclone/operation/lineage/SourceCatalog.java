package io.deltaclone.operation.lineage;

import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.table.TableName;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.security.AccessDeniedException;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;

/**
 * What involves a clone's recorded source must be called in that source's catalog, and from there only by the clone's maker.
 */
public final class SourceCatalog
{
    private SourceCatalog() {}

    /**
     * @param verb the procedure's name without {@code _clone}
     */
    public static void checkIsCaller(ConnectorSession session, CloneCatalog caller, TableName clone, Lineage lineage, String verb)
    {
        if (caller.inGroup(clone.catalog()).isEmpty() && !lineage.createdBy().equals(session.getUser())) {
            throw new AccessDeniedException("Cannot %s %s from catalog %s: it is not a clone that you made from there".formatted(verb, clone, caller.name()));
        }
        String sourceCatalog = lineage.sourceCatalog().orElse(clone.catalog());
        if (caller.inGroup(sourceCatalog).isEmpty()) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, "The source of %s lies in catalog %s, and only that catalog can check your rights to it. Call %s.system.%s_clone('%s')"
                    .formatted(clone, sourceCatalog, sourceCatalog, verb, clone));
        }
    }
}
