package io.deltaclone.operation.schema.edit;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.io.BaseEncoding;
import io.airlift.json.JsonCodec;
import io.deltaclone.operation.schema.base.ViewText;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.Keys;
import io.deltaclone.protect.entry.SchemaChanges;
import io.deltaclone.protect.entry.SchemaChanges.Effect;
import io.deltaclone.protect.registry.EntryFolder;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

import static java.util.UUID.randomUUID;

/**
 * What queries have done to one schema's views and names, for a revert. It lies with that schema, so it outlives the other one.
 */
public record SchemaJournal(ConnectorSession session, CloneCatalog catalog, String schema)
{
    private static final JsonCodec<ConnectorViewDefinition> VIEW = JsonCodec.jsonCodec(ConnectorViewDefinition.class);
    // These keep an entry within the registry's limits
    private static final int PIECE_LENGTH = 32_000;
    private static final int VIEWS_IN_ENTRY = 5;
    private static final int NAMES_IN_ENTRY = 5000;

    public void announceCreation()
    {
        put(session.getQueryId(), new SchemaChanges(true, List.of(), List.of(), Optional.empty()));
    }

    /**
     * Says that this query has undone another.
     */
    public void noteRevertOf(String queryId)
    {
        put(queryId, new SchemaChanges(false, List.of(), List.of(), Optional.of(session.getQueryId())));
    }

    /**
     * Whether a revert has undone the query whole, and has not been undone itself.
     */
    public boolean isReverted(String queryId)
    {
        return of(queryId).stream().flatMap(entry -> entry.revertedBy().stream()).anyMatch(revert -> !isReverted(revert));
    }

    /**
     * Comes before the first of them is made.
     */
    public void announce(Collection<? extends Edit> edits)
    {
        List<SchemaChanges.View> views = new ArrayList<>();
        List<SchemaChanges.Name> names = new ArrayList<>();
        for (Edit edit : edits) {
            String name = edit.name().getTableName();
            switch (edit) {
                case Edit.View view -> views.add(new SchemaChanges.View(
                        name,
                        view.before().map(SchemaJournal::encode).orElse(List.of()),
                        view.after().map(after -> ViewText.digest(after, catalog.name())),
                        session.getUser()));
                case Edit.Drop drop -> names.add(SchemaChanges.Name.of(name, drop.table().root(), Effect.DROPPED, drop.table().version()));
                case Edit.Undrop undrop -> names.add(SchemaChanges.Name.of(name, undrop.location(), Effect.NAMED, undrop.version()));
                case Edit.Commit commit -> {
                    StoragePath folder = commit.plan().intent().table().location();
                    // A new table's first commit may be that of an earlier try, so its log would not tell
                    names.add(commit.plan().intent().creates()
                            ? SchemaChanges.Name.of(name, folder, Effect.NAMED, 0)
                            : SchemaChanges.Name.of(name, folder, Effect.CHANGED, commit.readVersion()));
                }
            }
        }
        Lists.partition(views, VIEWS_IN_ENTRY).forEach(share ->
                put(session.getQueryId(), new SchemaChanges(false, share, List.of(), Optional.empty())));
        note(names);
    }

    public void note(List<SchemaChanges.Name> names)
    {
        Lists.partition(names, NAMES_IN_ENTRY).forEach(share ->
                put(session.getQueryId(), new SchemaChanges(false, List.of(), share, Optional.empty())));
    }

    public List<SchemaChanges> of(String queryId)
    {
        EntryFolder<SchemaChanges> entries = catalog.registry(session).schemaChanges();
        return List.copyOf(entries.read(entries.keys(folder(queryId))).values());
    }

    public static Optional<ConnectorViewDefinition> before(SchemaChanges.View view)
    {
        return Optional.of(String.join("", view.before())).filter(text -> !text.isEmpty()).map(BaseEncoding.base64()::decode)
                .map(VIEW::fromJson);
    }

    private static List<String> encode(ConnectorViewDefinition view)
    {
        return Splitter.fixedLength(PIECE_LENGTH).splitToList(BaseEncoding.base64().encode(VIEW.toJsonBytes(view)));
    }

    // Keys sort by time, so that a later try's entries are read last.
    private void put(String queryId, SchemaChanges changes)
    {
        String key = "%s/%s-%s".formatted(folder(queryId), System.currentTimeMillis(), randomUUID());
        catalog.registry(session).schemaChanges().put(key, changes);
    }

    private String folder(String queryId)
    {
        return Keys.of(catalog.schemaKey(session, schema), queryId);
    }
}
