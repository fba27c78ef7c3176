package io.deltaclone.trino.publish;

import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.lineage.CloneBase;
import io.deltaclone.operation.lineage.CloneDefinition;
import io.deltaclone.operation.lineage.Publications;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.scan.diff.Comparison;
import io.deltaclone.table.TableName;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.util.Optional;
import java.util.function.Supplier;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_CLONE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;

/**
 * Compares a clone with its base.
 */
record CloneBases(CloneCatalog catalog)
{
    private static final Logger log = Logger.get(CloneBases.class);

    @Inject
    CloneBases {}

    Comparison compare(ConnectorSession session, SchemaTableName table, Snapshot clone)
    {
        TableName name = catalog.qualify(table);
        Lineage lineage = Lineage.of(clone).orElseThrow(() -> new TrinoException(
                DELTA_CLONE_NOT_A_CLONE,
                "%s is not a clone, so it has no base to compare with. Compare two of its versions with changed_rows".formatted(name)));
        long version = Math.min(baseVersion(session, clone, lineage), clone.version());
        Supplier<Snapshot> source = () -> findSource(session, lineage).orElseThrow(() -> new TrinoException(DELTA_CLONE_SOURCE_CHANGED,
                "The base of %s is a version of %s, which has been dropped. Compare two of its own versions with changed_rows"
                        .formatted(name, lineage.source())));
        Snapshot base = CloneBase.of(name, clone, lineage, source, version);
        TableDefinition definition = lineage.keptChangesSince(version) ? CloneDefinition.asInClone(base, lineage) : base.definition();
        return Comparison.of(table, base, definition, table, clone);
    }

    // A deep or detached clone must answer with its source gone or out of reach.
    private long baseVersion(ConnectorSession session, Snapshot clone, Lineage lineage)
    {
        try {
            return findSource(session, lineage)
                    .map(source -> Publications.of(clone, lineage, source).baseVersion())
                    .orElse(lineage.baseVersion());
        }
        catch (TrinoException e) {
            log.debug(e, "Can't look for a publish in %s", lineage.sourceLocation());
            return lineage.baseVersion();
        }
    }

    private Optional<Snapshot> findSource(ConnectorSession session, Lineage lineage)
    {
        return catalog.log(session, lineage.sourceLocation()).findLatest().filter(found -> found.tableId().equals(lineage.sourceTableId()));
    }
}
