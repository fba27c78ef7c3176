package io.deltaclone.operation.schema.revert;

import com.google.inject.Inject;
import io.deltaclone.error.Failures;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.call.CloneRights;
import io.deltaclone.operation.lifecycle.Recovery;
import io.deltaclone.operation.lifecycle.SchemaDrop;
import io.deltaclone.operation.merge.Merger;
import io.deltaclone.operation.revert.Reverter;
import io.deltaclone.operation.schema.edit.SchemaEditor;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.ClonedSchema;
import io.deltaclone.protect.entry.SchemaChanges;
import io.trino.spi.connector.ConnectorSession;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Undoes all that one query did to a schema, whole or not at all as far as that can be.
 */
public record SchemaReverter(
        CloneCatalog catalog,
        Reverter reverter,
        Recovery recovery,
        Merger merger,
        SchemaEditor.Factory editors,
        Operations operations)
{
    private static final String OPERATION = "revert";

    @Inject
    public SchemaReverter {}

    public void revert(Call call, String schema, String queryId)
    {
        ConnectorSession session = call.session();
        catalog.checkSchemaExists(session, schema);
        SchemaEditor editor = editors.create(call, catalog, schema, OPERATION);
        List<SchemaChanges> journal = editor.journal().of(queryId);
        // Its views and drops may have been made again since, by a query that is not to be undone
        if (!editor.journal().isReverted(queryId)) {
            undo(call, editor, schema, queryId, journal);
        }
        if (journal.stream().anyMatch(SchemaChanges::createsSchema)
                && CloneRights.allowed(() -> call.rights().checkCanDropSchema(schema))) {
            new SchemaDrop(session, catalog).dropIfEmpty(schema);
        }
    }

    private void undo(Call call, SchemaEditor editor, String schema, String queryId, List<SchemaChanges> journal)
    {
        ConnectorSession session = call.session();
        String qualified = catalog.name() + "." + schema;
        editor.finish(() -> {
            RevertPlanner.Round round;
            do {
                round = operations.listingFailure(session, OPERATION, qualified, qualified, () ->
                        new RevertPlanner(call, this, schema, queryId, journal).plan());
                if (!round.edits().isEmpty()) {
                    List<String> rebased = round.rebased();
                    editor.commitTogether(round.edits(), () -> catalog.schemaRecord(session, schema).forget(rebased));
                    Failures.tolerate("put back the bases of", schema, () -> putBackBases(session, schema, rebased, journal));
                }
            }
            while (round.hasMore());
        });
        if (editor.hasChangedAnything()) {
            Failures.tolerate("note the revert of", queryId, () -> editor.journal().noteRevertOf(queryId));
        }
    }

    private void putBackBases(ConnectorSession session, String schema, List<String> names, List<SchemaChanges> journal)
    {
        Map<String, ClonedSchema.Base> bases = new HashMap<>();
        journal.stream().flatMap(entry -> entry.tables().stream())
                .filter(table -> names.contains(table.name()))
                .forEach(table -> table.formerBase().ifPresent(base -> bases.put(table.name(), base.in(base.state()))));
        if (!bases.isEmpty()) {
            catalog.schemaRecord(session, schema).add(new ClonedSchema(Optional.empty(), bases));
        }
    }
}
