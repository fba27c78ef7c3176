package io.deltaclone.operation.upkeep;

import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.error.Failures;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.Deletable;
import io.deltaclone.protect.FolderFiles;
import io.deltaclone.protect.entry.DroppedTable;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.file.HeldFile;
import io.deltaclone.table.file.Lenders;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Measures what tables cost. Each data, vector or change file in a table's folder counts once: as live, else as kept for clones, else as
 * history.
 */
public record Footprints(CloneCatalog catalog)
{
    private static final Logger log = Logger.get(Footprints.class);

    /**
     * A size is empty if it can't be told.
     */
    public record Bytes(OptionalLong live, OptionalLong history, OptionalLong keptForClones, OptionalLong borrowed)
    {
        static final Bytes UNKNOWN = new Bytes(OptionalLong.empty(), OptionalLong.empty(), OptionalLong.empty(), OptionalLong.empty());
    }

    @Inject
    public Footprints {}

    /**
     * Empty if the table has gone meanwhile.
     */
    public Optional<Bytes> of(ConnectorSession session, SchemaTableName name)
    {
        return orEmpty(name, () -> catalog.tables().findOpen(session, name).map(table -> {
            FolderFiles live = FolderFiles.in(table.storage(), table.root());
            try (Stream<HeldFile> files = table.heldFiles()) {
                live.addAll(table.storage(), files.flatMap(file -> file.paths().stream()));
            }
            return measure(session, table.storage(), table.root(), live, OptionalLong.of(borrowed(table)));
        })).orElse(Optional.of(Bytes.UNKNOWN));
    }

    public Bytes of(ConnectorSession session, DroppedTable table)
    {
        Storage storage = catalog.storage(session);
        return orEmpty(table.name(), () ->
                measure(session, storage, table.location(), FolderFiles.in(storage, table.location()), borrowed(session, table)))
                .orElse(Bytes.UNKNOWN);
    }

    // A table keeps its claims for as long as it can be undropped.
    private OptionalLong borrowed(ConnectorSession session, DroppedTable table)
    {
        if (table.recoverableUntil().isEmpty()) {
            return OptionalLong.of(0);
        }
        CatalogTable entry = new CatalogTable(table.name().inCatalog(), table.location(), table.managed());
        return catalog.log(session, table.location()).findLatest().stream()
                .mapToLong(snapshot -> borrowed(new OpenDeltaTable(entry, snapshot)))
                .findFirst();
    }

    private static long borrowed(OpenTable table)
    {
        try (Stream<HeldFile> files = table.heldFiles()) {
            return files.filter(file -> Lenders.isBorrowed(table.root(), file.paths().getFirst())).mapToLong(HeldFile::size).sum();
        }
    }

    private Bytes measure(ConnectorSession session, Storage storage, StoragePath root, FolderFiles liveFiles, OptionalLong borrowed)
    {
        Optional<Deletable> needs = orEmpty(root, () ->
                Deletable.preview(catalog.registries(), session.getIdentity(), root, Optional.empty()));
        long live = 0;
        long kept = 0;
        long history = 0;
        try (Stream<StoredFile> listing = storage.list(root)) {
            for (Iterator<StoredFile> files = listing.iterator(); files.hasNext(); ) {
                StoredFile file = files.next();
                StoragePath path = file.path();
                if (CopyNames.isSymbolicLink(path) || !CopyNames.subjectOf(path).equals(path)) {
                    continue;
                }
                if (liveFiles.contains(path)) {
                    live += file.size();
                }
                else if (needs.isPresent() && !needs.get().isForeign(path) && !Sweep.isHidden(root, path, name -> name.contains("="))) {
                    kept += needs.get().isClaimed(path) ? file.size() : 0;
                    history += needs.get().isClaimed(path) ? 0 : file.size();
                }
            }
        }
        catch (IOException | UncheckedIOException e) {
            throw Failures.ofStorage("list", root, e);
        }
        return needs.isPresent()
                ? new Bytes(OptionalLong.of(live), OptionalLong.of(history), OptionalLong.of(kept), borrowed)
                : new Bytes(OptionalLong.of(live), OptionalLong.empty(), OptionalLong.empty(), borrowed);
    }

    // One damaged table must not hide the sizes of all others.
    private static <T> Optional<T> orEmpty(Object subject, Supplier<T> measurement)
    {
        try {
            return Optional.of(measurement.get());
        }
        catch (TrinoException e) {
            log.warn(e, "Can't measure all of %s", subject);
            return Optional.empty();
        }
    }
}
