package io.deltaclone.operation.health;

import com.google.inject.Inject;
import io.deltaclone.operation.call.CloneRights;
import io.deltaclone.operation.call.TableWork;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.Attempt;
import io.deltaclone.protect.entry.CloneRecord;
import io.deltaclone.protect.registry.EntryFolder;
import io.deltaclone.protect.registry.ListedClone;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static java.util.Comparator.comparing;

/**
 * What the registry knows of this catalog's clones, as far as the user may see them.
 */
public final class KnownClones
{
    private final CloneCatalog catalog;

    public record KnownClone(SchemaTableName name, CloneRecord record) {}

    @Inject
    KnownClones(CloneCatalog catalog)
    {
        this.catalog = catalog;
    }

    public KnownClones in(CloneCatalog keeper)
    {
        return new KnownClones(keeper);
    }

    /**
     * Those that have a name, by name.
     *
     * @param worthReading rules out, by a listing alone, some of the clones that the other two conditions would
     * @param unreadable told of each clone that can't be looked up, from several threads
     */
    public List<KnownClone> list(
            ConnectorSession session,
            CloneRights rights,
            Predicate<ListedClone> worthReading,
            Predicate<String> inSchema,
            Predicate<String> hasName,
            Consumer<TrinoException> unreadable)
    {
        List<ListedClone> listed = catalog.registry(session).clones().list().stream().filter(worthReading).toList();
        List<KnownClone> clones = new TableWork(catalog.config().getTableConcurrency(), () -> {}).flatMap(listed, candidate -> {
            try {
                // The registry knows every name that a Delta clone has been given here, which spares the metastore
                return candidate.read()
                        .filter(clone -> clone.format() != SourceFormat.DELTA
                                || clone.names().stream().map(TableName::table).anyMatch(hasName))
                        .map(clone -> rights.visible(namesOf(session, clone, inSchema)).stream()
                                .filter(name -> hasName.test(name.getTableName()))
                                .map(name -> new KnownClone(name, clone)))
                        .orElseGet(Stream::empty);
            }
            catch (TrinoException e) {
                unreadable.accept(e);
                return Stream.empty();
            }
        });
        return clones.stream().sorted(comparing(clone -> clone.name().toString())).toList();
    }

    // While an attached catalog is down its clones keep the names that they had, and their rows say what has failed.
    private List<SchemaTableName> namesOf(ConnectorSession session, CloneRecord clone, Predicate<String> inSchema)
    {
        try {
            return catalog.namesOf(session, clone, inSchema);
        }
        catch (TrinoException e) {
            if (!catalog.isAttached()) {
                throw e;
            }
            return clone.names().stream()
                    .filter(name -> catalog.keeps(name) && inSchema.test(name.schema()))
                    .map(TableName::inCatalog)
                    .toList();
        }
    }

    /**
     * The creations that have ended without a table.
     */
    public List<Attempt> abandoned(ConnectorSession session, CloneRights rights, Consumer<TrinoException> unreadable)
    {
        EntryFolder<Attempt> attempts = catalog.registry(session).attempts();
        Map<StoragePath, Attempt> found = new LinkedHashMap<>();
        for (String key : attempts.keys()) {
            try {
                attempts.find(key)
                        .filter(attempt -> attempt.isCreation() && !attempt.isLive() && attempt.target().catalog().equals(catalog.name()))
                        .filter(attempt -> !rights.visible(List.of(attempt.target().inCatalog())).isEmpty())
                        .filter(attempt -> !catalog.tables().standsFor(session, attempt.target().inCatalog(), attempt.location()))
                        .ifPresent(attempt -> found.put(attempt.location(), attempt));
            }
            catch (TrinoException e) {
                unreadable.accept(e);
            }
        }
        return List.copyOf(found.values());
    }
}
