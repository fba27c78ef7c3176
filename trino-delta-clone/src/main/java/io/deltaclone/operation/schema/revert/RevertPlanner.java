package io.deltaclone.operation.schema.revert;

import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.job.Plan;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.call.Problems;
import io.deltaclone.operation.call.TableWork;
import io.deltaclone.operation.lineage.CloneCommits;
import io.deltaclone.operation.merge.NetChanges;
import io.deltaclone.operation.schema.base.TableChanges;
import io.deltaclone.operation.schema.base.ViewText;
import io.deltaclone.operation.schema.edit.Edit;
import io.deltaclone.operation.schema.edit.SchemaJournal;
import io.deltaclone.operation.upkeep.DropCause;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.SchemaChanges;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.CommitSummary;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.ErrorType;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.AccessDeniedException;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_REVERT_CONFLICT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_VERSION_NOT_FOUND;

/**
 * Finds what is still to be undone of one query's work on a schema. Commits are found in the tables' logs, under whatever names those
 * have now, and all else in the journal.
 */
final class RevertPlanner
{
    // A query's id starts with the time at which it began
    private static final DateTimeFormatter QUERY_TIME = DateTimeFormatter.ofPattern("uuuuMMdd_HHmmss").withZone(ZoneOffset.UTC);
    private static final Pattern QUERY_ID = Pattern.compile("(\\d{8}_\\d{6})_.*");
    private static final String ONE_BY_ONE = "To go on without it, revert the other tables one by one";

    private final Call call;
    private final ConnectorSession session;
    private final SchemaReverter tools;
    private final CloneCatalog catalog;
    private final String schema;
    private final String queryId;
    private final List<SchemaChanges> journal;
    private final Queue<Edit> edits = new ConcurrentLinkedQueue<>();
    private final Queue<String> rebased = new ConcurrentLinkedQueue<>();
    private final Problems refusals = new Problems();
    private volatile boolean isKnownQuery;
    private volatile boolean hasMore;

    /**
     * @param rebased the names whose recorded bases will no longer be true
     * @param hasMore whether a table has an earlier commit of the query, which can be planned only after these edits
     */
    record Round(List<Edit> edits, List<String> rebased, boolean hasMore) {}

    RevertPlanner(Call call, SchemaReverter tools, String schema, String queryId, List<SchemaChanges> journal)
    {
        this.call = call;
        this.session = call.session();
        this.tools = tools;
        this.catalog = tools.catalog();
        this.schema = schema;
        this.queryId = queryId;
        this.journal = journal;
    }

    Round plan()
    {
        catalog.tables().forgetCached(session);
        Map<StoragePath, SchemaChanges.Name> touched = journal.stream().flatMap(entry -> entry.tables().stream()).distinct()
                .collect(toImmutableMap(SchemaChanges.Name::location, name -> name, (_, later) -> later));
        checkStillJournalled();
        Set<StoragePath> present = ConcurrentHashMap.newKeySet();
        TableWork.of(call, catalog).forEach(catalog.tables().listDeltaTables(session, schema), name -> refusals.attempt(name, () -> {
            CatalogTable table = catalog.table(session, name);
            present.add(table.location());
            planTable(table, Optional.ofNullable(touched.get(table.location())));
        }));
        Map<String, SchemaChanges.View> views = new LinkedHashMap<>();
        journal.forEach(entry -> entry.views().forEach(view -> views.put(view.name(), view)));
        views.values().forEach(view -> refusals.attempt(inSchema(view.name()), () -> planView(view)));
        touched.values().stream().filter(name -> !present.contains(name.location()))
                .forEach(name -> refusals.attempt(inSchema(name.name()), () -> planAbsent(name)));
        refusals.throwIfAny("Can't revert query %s in schema %s, because of these:".formatted(queryId, schema), true);
        if (!isKnownQuery && journal.isEmpty()) {
            throw new TrinoException(DELTA_CLONE_VERSION_NOT_FOUND, ("Schema %s shows no change by query '%s'. Name the schema that the "
                    + "query wrote to. A table's $history gives each commit's queryId in operation_parameters").formatted(schema, queryId));
        }
        return new Round(List.copyOf(edits), List.copyOf(rebased), hasMore);
    }

    private void checkStillJournalled()
    {
        Instant start = queryStart();
        if (start.isAfter(Instant.EPOCH) && start.plus(SchemaChanges.KEPT).isBefore(Instant.now())) {
            throw new TrinoException(DELTA_CLONE_VERSION_NOT_FOUND, ("Schema %s keeps no changes of query '%s', which is over %s days "
                    + "old, so its views and drops would be unknown. Revert its tables one by one")
                    .formatted(schema, queryId, SchemaChanges.KEPT.toDays()));
        }
    }

    private void planTable(CatalogTable entry, Optional<SchemaChanges.Name> noted)
    {
        OpenDeltaTable table;
        List<CommitSummary> commits;
        try {
            table = catalog.tables().open(session, entry);
            commits = commitsOf(table.snapshot());
        }
        catch (TrinoException e) {
            boolean isDamaged = e.getErrorCode().getType() == ErrorType.USER_ERROR || Failures.hasCode(e, DELTA_CLONE_BAD_LOG);
            // The query has no known part in it
            if (isDamaged && noted.isEmpty() && !journal.isEmpty()) {
                return;
            }
            throw e;
        }
        Optional<Long> namedAt = noted.filter(name -> name.effect() == SchemaChanges.Effect.NAMED).map(SchemaChanges.Name::version);
        if (commits.isEmpty() && namedAt.isEmpty()) {
            if (noted.filter(name -> name.effect() == SchemaChanges.Effect.CHANGED
                    && name.version() + 1 < table.snapshot().log().earliestVersion()).isPresent()) {
                throw new TrinoException(DELTA_CLONE_VERSION_NOT_FOUND, "The query's commit has left this table's log. " + ONE_BY_ONE);
            }
            return;
        }
        isKnownQuery = true;
        call.rights().checkCanSelect(table.name());
        if (namedAt.isPresent() || commits.getLast().version() == 0) {
            planDrop(table, commits.stream().map(CommitSummary::version).findFirst().or(() -> namedAt).orElseThrow());
            return;
        }
        for (CommitSummary commit : commits) {
            Optional<Plan> plan = tools.reverter().plan(call, table.name(), table.tableId(), commit, true);
            if (plan.isPresent()) {
                edits.add(new Edit.Commit(table.name(), catalog.qualify(table.name()), plan.get(), table.version()));
                if (!Lineage.of(table.snapshot().log().atVersion(commit.version() - 1)).equals(table.lineage())) {
                    rebased.add(table.name().getTableName());
                }
                if (!commit.equals(commits.getLast())) {
                    hasMore = true;
                }
                return;
            }
        }
    }

    private List<CommitSummary> commitsOf(Snapshot table)
    {
        Instant start = queryStart();
        try (Stream<CommitSummary> newestFirst = table.log().history(0, table.version())) {
            return newestFirst.takeWhile(commit -> CloneCommits.mayBeAfter(commit, start))
                    .filter(commit -> CloneCommits.isByQuery(commit, queryId))
                    .toList();
        }
    }

    private Instant queryStart()
    {
        Matcher id = QUERY_ID.matcher(queryId);
        try {
            return id.matches() ? QUERY_TIME.parse(id.group(1), Instant::from) : Instant.EPOCH;
        }
        catch (DateTimeException _) {
            return Instant.EPOCH;
        }
    }

    private void planDrop(OpenDeltaTable table, long version)
    {
        call.rights().checkCanReadAll(table.name(), table.snapshot());
        call.rights().checkCanDrop(table.name());
        new TableChanges(new NetChanges(call, tools.merger())).since(table.snapshot(), version, false).ifPresent(change -> {
            throw conflict("The query has made this table, which %s. Revert the later commits first; or move it to another schema"
                    .formatted(change));
        });
        edits.add(Edit.Drop.ifUnchanged(session, catalog, table, DropCause.REVERT));
    }

    private void planView(SchemaChanges.View change)
    {
        SchemaTableName name = inSchema(change.name());
        Optional<ConnectorViewDefinition> before = SchemaJournal.before(change);
        Optional<ConnectorViewDefinition> now = catalog.views().findView(session, name);
        Optional<String> digest = now.map(view -> ViewText.digest(view, catalog.name()));
        if (digest.equals(before.map(view -> ViewText.digest(view, catalog.name())))) {
            return;
        }
        if (!digest.equals(change.after())) {
            throw conflict("This view has been changed since. Give it the definition that it had before the query, or after it");
        }
        if (now.isEmpty()) {
            checkComesFree(name);
        }
        before.filter(view -> !view.isRunAsInvoker()).ifPresent(view -> checkMayLendOwner(change, view));
        Edit.View edit = new Edit.View(name, now, before);
        edit.checkRights(call.rights());
        edits.add(edit);
        rebased.add(change.name());
    }

    // The view comes back with its owner's rights, and may have been taken away because it showed too much.
    private void checkMayLendOwner(SchemaChanges.View change, ConnectorViewDefinition view)
    {
        String user = session.getUser();
        if (!user.equals(change.user())
                && !view.getOwner().equals(Optional.of(user))
                && !catalog.config().getAdministrators().contains(user)) {
            throw new AccessDeniedException(("Cannot bring back view %s: only its owner may, the user who ran the query, or one in "
                    + "delta.clone.administrators").formatted(catalog.qualify(inSchema(change.name()))));
        }
    }

    private void planAbsent(SchemaChanges.Name table)
    {
        if (table.effect() == SchemaChanges.Effect.DROPPED) {
            planUndrop(table);
        }
        // A table that the query has made is meant to go anyway
        else if (table.effect() == SchemaChanges.Effect.CHANGED && table.version() >= 0) {
            throw conflict("The table that the query has changed has since been dropped, rebuilt or moved to another schema. "
                    + ONE_BY_ONE);
        }
    }

    private void planUndrop(SchemaChanges.Name dropped)
    {
        SchemaTableName name = inSchema(dropped.name());
        boolean isHeld = tools.recovery().dropped(session, name::equals).stream()
                .anyMatch(table -> table.location().equals(dropped.location()) && table.recoverableUntil().isPresent());
        // It may have come back, or never have gone, and lie in another schema now
        if (!isHeld && catalog.folderUsers(session).find(dropped.location(), Instant.now()).isPresent()) {
            return;
        }
        checkComesFree(name);
        Runnable undrop = tools.recovery().planUndrop(call, name, name, table -> table.location().equals(dropped.location()), true);
        edits.add(new Edit.Undrop(name, dropped.location(), catalog.log(session, dropped.location()).latest().version(), undrop));
    }

    private void checkComesFree(SchemaTableName name)
    {
        boolean goes = edits.stream().filter(edit -> edit.name().equals(name))
                .anyMatch(edit -> edit instanceof Edit.Drop || (edit instanceof Edit.View view && view.after().isEmpty()));
        if (!goes && catalog.tables().exists(session, name)) {
            throw conflict("Something else has this name now. Rename that first");
        }
    }

    private SchemaTableName inSchema(String name)
    {
        return new SchemaTableName(schema, name);
    }

    private static TrinoException conflict(String reasonAndRemedy)
    {
        return new TrinoException(DELTA_CLONE_REVERT_CONFLICT, reasonAndRemedy);
    }
}
