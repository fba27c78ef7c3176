package io.deltaclone.operation.source.parquet;

import io.deltaclone.job.copy.FileWork;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.trino.metastore.Partition;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.type.TypeManager;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INCOMPATIBLE_FILES;

/**
 * A Parquet table in the metastore, which gives its columns and the folder of each partition.
 */
final class HiveTable
        implements ParquetTable
{
    private final HiveEntry entry;
    private final StoragePath root;
    private final DeltaStruct declared;
    private final Supplier<Stream<Partition>> partitions;
    private final DataFiles dataFiles;
    private final FileWork fileWork;
    private final Optional<Boolean> recursive;
    private final OtherFormats otherFormats;
    private final FileKeySet listed = new FileKeySet();

    /**
     * @param recursive whether files in subfolders count; empty to refuse them
     */
    HiveTable(HiveEntry entry, TypeManager types, Supplier<Stream<Partition>> partitions, DataFiles dataFiles, FileWork fileWork, Optional<Boolean> recursive)
    {
        this.entry = entry;
        this.root = dataFiles.storage().locate(entry.location());
        this.declared = entry.schema(types);
        this.partitions = partitions;
        this.dataFiles = dataFiles;
        this.fileWork = fileWork;
        this.recursive = recursive;
        this.otherFormats = new OtherFormats(dataFiles.storage());
    }

    @Override
    public StoragePath root()
    {
        return root;
    }

    @Override
    public Optional<String> comment()
    {
        return Optional.ofNullable(entry.table().getParameters().get("comment"));
    }

    @Override
    public Set<StoragePath> list(Consumer<SourceFile> files)
    {
        dataFiles.storage().checkAllowed(root);
        otherFormats.checkOutside(root);
        Set<StoragePath> folders = new LinkedHashSet<>(List.of(root));
        if (entry.table().getPartitionColumns().isEmpty()) {
            list(root, List.of(), files);
            return folders;
        }
        Stream<Map.Entry<StoragePath, List<String>>> work = partitions.get().map(partition -> {
            entry.checkParquet(partition.getStorage(), partition.getValues().toString());
            StoragePath folder = dataFiles.storage().locate(partition.getStorage().getLocation());
            if (!root.contains(folder)) {
                folders.add(folder);
            }
            return Map.entry(folder, entry.partitionValues(partition.getValues()));
        });
        fileWork.forEach(work, dataFiles.checkCancelled(), partition -> list(partition.getKey(), partition.getValue(), files));
        return folders;
    }

    @Override
    public Columns columns(FileSchemas schemas, Optional<DeltaStruct> ofUnread)
    {
        List<String> partitionColumns = entry.table().getPartitionColumns().stream()
                .map(column -> declared.field(column.getName()).map(DeltaField::name).orElse(column.getName()))
                .toList();
        DeltaStruct data = new DeltaStruct(declared.fields().stream().filter(field -> !partitionColumns.contains(field.name())).toList());
        for (FileSchemas.Found found : schemas.all()) {
            StoragePath file = found.example().path();
            if (found.schema().fields().stream().allMatch(field -> data.field(field.name()).isEmpty())) {
                throw new TrinoException(DELTA_CLONE_INCOMPATIBLE_FILES, "File %s has none of the columns of %s, and Delta finds columns by name. Rewrite the file, or copy the rows with CREATE TABLE AS".formatted(file, name()));
            }
        }
        // No reader of Delta moves such values back, so they are right only as instants
        DeltaStruct zoned = new DeltaStruct(declared.fields().stream().map(field -> partitionColumns.contains(field.name()) ? field : field.withType(withZones(field.type()))).toList());
        boolean shifted = entry.hasHiveTimestamps() && (schemas.haveShiftedTimestamps() || ofUnread.equals(Optional.of(zoned)));
        return new Columns(shifted ? zoned : declared, partitionColumns);
    }

    private void list(StoragePath folder, List<String> partitionValues, Consumer<SourceFile> files)
    {
        dataFiles.storage().checkAllowed(folder);
        // It would list as empty, and a refresh would take its rows out of a backup
        if (folder.isLocal() && !Files.isDirectory(Path.of("/", folder.path()))) {
            throw new TrinoException(
                    DELTA_CLONE_FILE_MISSING,
                    "Folder %s of %s is missing. Restore it; if its files are gone for good, drop its partition".formatted(folder, name()));
        }
        if (!root.contains(folder)) {
            otherFormats.checkOutside(folder.parent());
        }
        dataFiles.forEach(folder, names -> isData(folder, names), (file, _) -> {
            synchronized (listed) {
                if (!listed.add(FileKey.of(file.path()))) {
                    throw new TrinoException(DELTA_CLONE_INCOMPATIBLE_FILES, ("File %s belongs to two partitions of %s, and a Delta table "
                            + "has each file once. Give one of the partitions a copy of its folder").formatted(file.path(), name()));
                }
            }
            files.accept(SourceFile.listed(file, partitionValues));
        });
    }

    private boolean isData(StoragePath folder, List<String> names)
    {
        for (String name : names) {
            OtherFormats.checkName(folder, name);
            if (DataFiles.isHidden(name)) {
                return false;
            }
        }
        return names.size() == 1 || countsSubfolders(folder, names);
    }

    private boolean countsSubfolders(StoragePath folder, List<String> names)
    {
        return recursive.orElseThrow(() -> new TrinoException(DELTA_CLONE_INCOMPATIBLE_FILES, "File %s of %s lies in a subfolder, which some engines read and others don't. Set hive.recursive-directories in this catalog to true or false, as in your Hive catalog"
                .formatted(folder.child(String.join("/", names)), name())));
    }

    private SchemaTableName name()
    {
        return entry.table().getSchemaTableName();
    }

    private static DeltaType withZones(DeltaType type)
    {
        return StoredType.withLeaves(type, leaf -> leaf == Primitive.TIMESTAMP_NTZ ? Primitive.TIMESTAMP : leaf);
    }
}
