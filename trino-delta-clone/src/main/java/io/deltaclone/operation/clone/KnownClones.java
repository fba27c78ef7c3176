package io.deltaclone.operation.clone;

import com.google.inject.Inject;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.protect.CloneEntry;
import io.deltaclone.protect.EntryFolder;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

import static java.util.Comparator.comparing;

/**
 * The registry's Delta clones that have a name in this catalog.
 */
public final class KnownClones
{
    private final CloneCatalog catalog;

    public record KnownClone(CatalogTable table, CloneEntry entry) {}

    @Inject
    KnownClones(CloneCatalog catalog)
    {
        this.catalog = catalog;
    }

    /**
     * Those that the user may see, by name.
     *
     * @param unreadable told of each entry that can't be read
     */
    public List<KnownClone> list(ConnectorSession session, CloneRights rights, Predicate<SchemaTableName> wanted, Consumer<TrinoException> unreadable)
    {
        EntryFolder<CloneEntry> entries = catalog.registry(session).clones();
        List<KnownClone> clones = new ArrayList<>();
        for (String key : entries.keys()) {
            try {
                entries.find(key).ifPresent(entry -> {
                    // The entry may have been made through another catalog on the same metastore, so only the location decides
                    for (SchemaTableName name : rights.visible(entry.names().stream().map(TableName::inCatalog).filter(wanted).toList())) {
                        tableAt(session, name, entry.location()).ifPresent(table -> clones.add(new KnownClone(table, entry)));
                    }
                });
            }
            catch (TrinoException e) {
                unreadable.accept(e);
            }
        }
        clones.sort(comparing(clone -> clone.table().name().toString()));
        return clones;
    }

    private Optional<CatalogTable> tableAt(ConnectorSession session, SchemaTableName name, StoragePath location)
    {
        if (catalog.tables().isOtherFormat(session, name)) {
            return Optional.empty();
        }
        return catalog.tables().findTable(session, name).filter(table -> table.location().equals(location));
    }
}
