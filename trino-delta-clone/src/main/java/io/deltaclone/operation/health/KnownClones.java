package io.deltaclone.operation.health;

import com.google.inject.Inject;
import io.deltaclone.operation.call.CloneRights;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.Attempt;
import io.deltaclone.protect.entry.CloneRecord;
import io.deltaclone.protect.registry.EntryFolder;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;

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

    /**
     * Those that have a name, by name.
     *
     * @param unreadable told of each clone that can't be looked up
     */
    public List<KnownClone> list(
            ConnectorSession session,
            CloneRights rights,
            Predicate<String> inSchema,
            Predicate<String> hasName,
            Consumer<TrinoException> unreadable)
    {
        List<KnownClone> clones = new ArrayList<>();
        for (CloneRecord clone : catalog.registry(session).clones().all(unreadable)) {
            // The registry knows every name that a Delta clone has been given here, which spares the metastore
            if (clone.format() == SourceFormat.DELTA && clone.names().stream().map(TableName::table).noneMatch(hasName)) {
                continue;
            }
            try {
                rights.visible(catalog.namesOf(session, clone, inSchema)).stream()
                        .filter(name -> hasName.test(name.getTableName()))
                        .forEach(name -> clones.add(new KnownClone(name, clone)));
            }
            catch (TrinoException e) {
                unreadable.accept(e);
            }
        }
        clones.sort(comparing(clone -> clone.name().toString()));
        return clones;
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
