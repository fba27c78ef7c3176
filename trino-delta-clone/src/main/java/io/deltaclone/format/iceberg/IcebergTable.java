package io.deltaclone.format.iceberg;

import com.google.common.base.CharMatcher;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TableFolders;
import io.trino.spi.TrinoException;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_AN_ICEBERG_TABLE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_VERSION_NOT_FOUND;
import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * An Iceberg table as one metadata file describes it.
 */
public record IcebergTable(Storage storage, TableMetadata metadata)
{
    private static final int HIGHEST_FORMAT_VERSION = 3;

    public static IcebergTable read(Storage storage, String metadataFile)
    {
        return of(storage, IcebergFailures.guard(metadataFile, () -> TableMetadataParser.read(new StorageFileIO(storage), metadataFile)));
    }

    /**
     * Refuses a table that clones don't support.
     */
    public static IcebergTable of(Storage storage, TableMetadata metadata)
    {
        IcebergTable table = new IcebergTable(storage, metadata);
        if (table.metadata.formatVersion() > HIGHEST_FORMAT_VERSION) {
            throw table.unsupported("has format version %s, which is newer than this plugin. Upgrade the plugin".formatted(table.metadata.formatVersion()));
        }
        if (!table.metadata.encryptionKeys().isEmpty() || table.metadata.properties().containsKey(TableProperties.ENCRYPTION_TABLE_KEY)) {
            throw table.unsupported("is encrypted, which clones don't support. Copy it with CREATE TABLE AS");
        }
        return table;
    }

    /**
     * @param location a metadata file, or a folder whose latest is meant
     */
    public static IcebergTable at(Storage storage, StoragePath location)
    {
        List<StoragePath> files = TableFolders.isIcebergMetadata(location) ? List.of(location) : MetadataFiles.latest(storage, location);
        if (files.isEmpty()) {
            throw new TrinoException(DELTA_CLONE_NOT_AN_ICEBERG_TABLE, "There is no Iceberg metadata file in %s. Give an Iceberg table's name, folder or metadata file".formatted(MetadataFiles.folderOf(location)));
        }
        if (files.size() > 1) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, "Only a catalog can tell which of %s is current. Give the table's name, or that metadata file".formatted(files));
        }
        return read(storage, files.getFirst().toString());
    }

    /**
     * For a table that has lost its catalog entry: the latest metadata in its folder, if that follows from this.
     */
    public IcebergTable orSuccessor()
    {
        List<StoragePath> latest = MetadataFiles.latest(storage, root());
        return Optional.of(latest).filter(files -> files.size() == 1)
                .map(files -> read(storage, files.getFirst().toString()))
                .filter(next -> next.metadata.previousFiles().stream()
                        .anyMatch(entry -> entry.file().equals(metadata.metadataFileLocation())))
                .orElse(this);
    }

    public FileIO io()
    {
        return new StorageFileIO(storage);
    }

    /**
     * The file that a path in the table's metadata names, if it lies in an allowed location.
     */
    public StoragePath resolve(String location)
    {
        return new StorageFileIO(storage).resolve(location);
    }

    public StoragePath root()
    {
        return resolve(metadata.location());
    }

    /**
     * Its UUID, which tables of format version 1 may lack.
     */
    public String id()
    {
        return metadata.uuid() != null ? metadata.uuid() : UUID.nameUUIDFromBytes(root().canonical().getBytes(UTF_8)).toString();
    }

    public IcebergSnapshot current()
    {
        return new IcebergSnapshot(this, Optional.ofNullable(metadata.currentSnapshot()), metadata.schema());
    }

    /**
     * With the schema that the table had then.
     */
    public IcebergSnapshot atSnapshot(long id)
    {
        Snapshot snapshot = metadata.snapshot(id);
        if (snapshot == null) {
            throw new TrinoException(DELTA_CLONE_VERSION_NOT_FOUND, "The Iceberg table at %s has no snapshot %s; it may have expired. Take a snapshot_id from its $snapshots table".formatted(root(), id));
        }
        return new IcebergSnapshot(this, Optional.of(snapshot), Optional.ofNullable(snapshot.schemaId()).map(metadata.schemasById()::get).orElse(metadata.schema()));
    }

    public IcebergSnapshot atTimestamp(Instant instant)
    {
        return metadata.snapshotLog().reversed().stream()
                .filter(entry -> !Instant.ofEpochMilli(entry.timestampMillis()).isAfter(instant))
                .findFirst()
                .map(entry -> atSnapshot(entry.snapshotId()))
                .orElseThrow(() -> new TrinoException(DELTA_CLONE_VERSION_NOT_FOUND, "The Iceberg table at %s has no snapshot from %s or before; it may have expired. Take a time from its $history table".formatted(root(), instant)));
    }

    /**
     * How often the current snapshot has changed since it was this one; empty if the table's history no longer has it.
     */
    Optional<Long> snapshotsSince(long id)
    {
        List<Long> history = metadata.snapshotLog().reversed().stream().map(HistoryEntry::snapshotId).toList();
        return Optional.of((long) (id == IcebergSnapshot.NONE ? history.size() : history.indexOf(id))).filter(count -> count >= 0);
    }

    /**
     * Writes the metadata file that would follow this one. It counts once the catalog points to it.
     */
    public String writeSuccessor(TableMetadata next)
    {
        String folder = next.properties().getOrDefault(TableProperties.WRITE_METADATA_LOCATION, CharMatcher.is('/').trimTrailingFrom(next.location()) + "/metadata");
        return write(storage, next, CharMatcher.is('/').trimTrailingFrom(folder) + "/" + MetadataFiles.nameAfter(Optional.of(resolve(metadata.metadataFileLocation()))));
    }

    public static IcebergTable writeFirst(Storage storage, TableMetadata first)
    {
        String file = write(storage, first, first.location() + "/metadata/" + MetadataFiles.nameAfter(Optional.empty()));
        return read(storage, file);
    }

    private static String write(Storage storage, TableMetadata metadata, String file)
    {
        return IcebergFailures.guard(file, () -> {
            TableMetadataParser.write(metadata, new StorageFileIO(storage).newOutputFile(file));
            return file;
        });
    }

    /**
     * @param problem completes "The table ..." and gives the remedy
     */
    public TrinoException unsupported(String problem)
    {
        return new TrinoException(DELTA_CLONE_UNSUPPORTED_FEATURE, "The Iceberg table at %s %s".formatted(metadata.location(), problem));
    }

    /**
     * For what an Iceberg clone can hold and a Delta clone can't.
     */
    public TrinoException notForDelta(String problem)
    {
        return new TrinoException(DELTA_CLONE_UNSUPPORTED_FEATURE, "The Iceberg table at %s can't be cloned to Delta: %s, or pass format => 'iceberg'".formatted(metadata.location(), problem));
    }
}
