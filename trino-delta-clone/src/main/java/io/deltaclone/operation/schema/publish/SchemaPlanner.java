package io.deltaclone.operation.schema.publish;

import com.google.inject.Inject;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.call.TableWork;
import io.deltaclone.operation.clone.Cloner;
import io.deltaclone.operation.clone.delta.DeltaMaker;
import io.deltaclone.operation.merge.Merger;
import io.deltaclone.operation.merge.NetChanges;
import io.deltaclone.operation.publish.Publisher;
import io.deltaclone.operation.schema.base.Bases;
import io.deltaclone.operation.schema.edit.SchemaJournal;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.ClonedSchema;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.AccessDeniedException;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_CLONE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.util.stream.Collectors.toCollection;

/**
 * Finds the two schemas of a publish, and plans each of their names.
 */
public record SchemaPlanner(CloneCatalog catalog, Publisher publisher, Cloner cloner, DeltaMaker.Opener makers, Merger merger)
{
    /**
     * @param source empty for the schema that was cloned
     */
    public record Request(String cloneSchema, Optional<String> source, boolean merge, boolean prune) {}

    @Inject
    public SchemaPlanner {}

    public SchemaPlan plan(Call call, Request request)
    {
        ConnectorSession session = call.session();
        String clone = request.cloneSchema();
        catalog.tables().forgetCached(session);
        catalog.checkSchemaExists(session, clone);
        ListedNames listed = ListedNames.of(session, catalog, clone);
        Set<SchemaTableName> present = listed.present();
        if (!call.rights().visible(present).containsAll(present)) {
            throw new AccessDeniedException("Cannot publish or compare schema %s: it has tables or views that you may not see"
                    .formatted(clone));
        }
        ClonedSchema record = catalog.schemaRecord(session, clone).read();
        String source = source(request, record);
        catalog.checkSchemaExists(session, source);
        if (record.origin().isEmpty()
                && catalog.schemaRecord(session, source).read().origin().filter(its -> its.comesFrom(catalog.name(), clone)).isPresent()) {
            throw new TrinoException(DELTA_CLONE_NOT_A_CLONE, "Schema %s is the original, and %s its clone. Pass only clone => '%2$s'"
                    .formatted(clone, source));
        }
        ClonedSchema.Origin origin = record.origin()
                .orElseGet(() -> ClonedSchema.Origin.begin(catalog.name(), clone, catalog.name(), source));
        SchemaJournal journal = new SchemaJournal(session, catalog, source);
        Bases bases = new Bases(record, catalog, source, new NetChanges(call, merger), journal::isReverted);

        Set<String> names = present.stream().map(SchemaTableName::getTableName).collect(toCollection(TreeSet::new));
        List<SchemaTableName> missing = record.bases().keySet().stream()
                .filter(name -> !names.contains(name) && (bases.of(name).isPresent() || bases.isForgotten(name)))
                .map(name -> new SchemaTableName(source, name))
                .toList();
        call.rights().visible(missing).forEach(name -> names.add(name.getTableName()));

        ChangePlanner planner =
                new ChangePlanner(call, catalog, request, origin, bases, new TablePlanner(call, this, request, origin, bases));
        Map<String, PlannedChange> changes = new ConcurrentSkipListMap<>();
        TableWork.of(call, catalog).forEach(names, name -> {
            SchemaTableName inClone = new SchemaTableName(clone, name);
            planner.plan(inClone, listed.open(inClone)).ifPresent(change -> changes.put(name, change));
        });
        listed.checkUnchanged();
        checkDropsAreWishes(session, clone, record, changes.values());
        return new SchemaPlan(clone, source, origin, record.bases(), List.copyOf(changes.values()));
    }

    // An expiry or a DROP SCHEMA changes the record before it drops a table, so only a record that is read afterwards can tell.
    private void checkDropsAreWishes(ConnectorSession session, String clone, ClonedSchema before, Collection<PlannedChange> changes)
    {
        List<String> drops = changes.stream().filter(change -> change.action() == PlannedChange.Action.DROP).map(PlannedChange::name)
                .toList();
        if (drops.isEmpty()) {
            return;
        }
        Map<String, ClonedSchema.Base> now = catalog.schemaRecord(session, clone).read().bases();
        if (!drops.stream().allMatch(name -> Objects.equals(now.get(name), before.bases().get(name)))) {
            throw new TrinoException(TRANSACTION_CONFLICT, ("Schema %s was being dropped, expired or refreshed while it was compared "
                    + "with its source. Run the statement again").formatted(clone));
        }
    }

    private String source(Request request, ClonedSchema record)
    {
        String clone = request.cloneSchema();
        record.origin().filter(origin -> !origin.sourceCatalog().equals(origin.catalog())).ifPresent(origin -> {
            throw new TrinoException(DELTA_CLONE_UNSUPPORTED_FEATURE, ("Schema %s was cloned from catalog %s, and one catalog can't check "
                    + "your rights in another. Publish its clones one by one, with %s.system.publish_clone")
                    .formatted(clone, origin.sourceCatalog(), origin.sourceCatalog()));
        });
        Set<String> sources = request.source().map(Set::of).or(() -> record.origin().map(ClonedSchema.Origin::sources))
                .orElseThrow(() -> new TrinoException(DELTA_CLONE_NOT_A_CLONE, ("Schema %s records no schema that it was cloned from. "
                        + "Check that clone names the copy and not the original, and then pass source").formatted(clone)));
        if (sources.size() > 1) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, "Schema %s was cloned from the schemas %s. Pass one of them as source"
                    .formatted(clone, new TreeSet<>(sources)));
        }
        if (sources.contains(clone)) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, "Arguments clone and source both name schema %s. Leave out source"
                    .formatted(clone));
        }
        return sources.iterator().next();
    }
}
