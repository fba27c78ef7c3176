package io.deltaclone.operation.source.parquet;

import com.google.common.collect.Comparators;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.value.PartitionValues;
import io.trino.spi.TrinoException;
import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INCOMPATIBLE_FILES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_DELTA_TABLE;
import static io.trino.metastore.Partitions.HIVE_DEFAULT_DYNAMIC_PARTITION;
import static io.trino.metastore.Partitions.unescapePathName;
import static java.util.Locale.ENGLISH;

/**
 * A folder of Parquet files that no metastore describes. The footers give its columns, and folders named {@code k=v} its partitions.
 */
final class ParquetFolder
        implements ParquetTable
{
    private static final List<DeltaType> INFERRED_TYPES = List.of(Primitive.INTEGER, Primitive.LONG, Primitive.DATE);

    private final StoragePath root;
    private final DataFiles dataFiles;
    private final List<PartitionColumn> partitionColumns = new ArrayList<>();
    private @Nullable StoragePath firstFile;

    ParquetFolder(StoragePath root, DataFiles dataFiles)
    {
        this.root = root;
        this.dataFiles = dataFiles;
    }

    @Override
    public StoragePath root()
    {
        return root;
    }

    @Override
    public Optional<String> comment()
    {
        return Optional.empty();
    }

    @Override
    public Set<StoragePath> list(Consumer<SourceFile> files)
    {
        new OtherFormats(dataFiles.storage()).checkOutside(root);
        dataFiles.forEach(root, this::isData, (file, names) -> files.accept(SourceFile.listed(file, partitionValues(file.path(), names))));
        if (firstFile == null) {
            throw new TrinoException(DELTA_CLONE_NOT_A_DELTA_TABLE, "Location %s holds no table: it has neither a _delta_log nor data files. Check the location".formatted(root));
        }
        return Set.of(root);
    }

    @Override
    public Columns columns(FileSchemas schemas, Optional<DeltaStruct> ofUnread)
    {
        // An earlier clone's partition type may be one that was inferred from fewer values
        DeltaStruct earlier = new DeltaStruct(ofUnread.stream()
                .flatMap(schema -> schema.fields().stream())
                .filter(field -> !isPartition(field) || !(field.type() == Primitive.STRING || INFERRED_TYPES.contains(field.type())))
                .toList());
        DeltaStruct merged = SchemaMerge.of(Stream.concat(
                Stream.of(new StoredType(earlier, earlier, root, "")),
                schemas.all().stream().map(FileSchemas.Found::stored)).toList());
        List<DeltaField> fields = new ArrayList<>(((DeltaStruct) SchemaMerge.withoutVoid(merged)).fields());
        fields.removeIf(this::isPartition);
        if (fields.isEmpty()) {
            throw new TrinoException(DELTA_CLONE_INCOMPATIBLE_FILES, "The files in %s have only partition columns, and a Delta table needs one more. Copy the rows with CREATE TABLE AS".formatted(root));
        }
        for (PartitionColumn column : partitionColumns) {
            fields.add(merged.field(column.name)
                    .filter(stored -> stored.type() instanceof Primitive || stored.type() instanceof Decimal)
                    .filter(stored -> stored.type() != Primitive.VOID)
                    .map(stored -> ParquetTable.asPartitionColumn(stored.withName(column.name)))
                    .orElseGet(() -> DeltaField.of(column.name, column.inferredType())));
        }
        return new Columns(new DeltaStruct(fields), partitionNames());
    }

    private boolean isPartition(DeltaField field)
    {
        return partitionColumns.stream().anyMatch(column -> column.name.equalsIgnoreCase(field.name()));
    }

    private boolean isData(List<String> names)
    {
        for (String name : names) {
            OtherFormats.checkName(root, name);
            // A partition column's name may start with an underscore
            if (DataFiles.isHidden(name) && !(name.startsWith("_") && name.contains("="))) {
                return false;
            }
        }
        return !DataFiles.isHidden(names.getLast());
    }

    private List<String> partitionValues(StoragePath file, List<String> names)
    {
        List<String> folders = names.subList(0, names.size() - 1).stream().filter(name -> name.indexOf('=') > 0).toList();
        List<String> keys = folders.stream().map(name -> unescapePathName(name.substring(0, name.indexOf('=')))).toList();
        if (firstFile == null) {
            firstFile = file;
            keys.forEach(key -> partitionColumns.add(new PartitionColumn(key)));
            if (lowerCase(keys).stream().distinct().count() < keys.size()) {
                throw new TrinoException(DELTA_CLONE_INCOMPATIBLE_FILES, "The folders above file %s name a partition column twice. Rename one of them".formatted(file));
            }
        }
        if (!lowerCase(keys).equals(lowerCase(partitionNames()))) {
            throw new TrinoException(DELTA_CLONE_INCOMPATIBLE_FILES, "File %s is partitioned by %s, but %s by %s. Move one of them away".formatted(file, keys, firstFile, partitionNames()));
        }
        List<String> values = new ArrayList<>();
        for (int index = 0; index < folders.size(); index++) {
            String value = unescapePathName(folders.get(index).substring(folders.get(index).indexOf('=') + 1));
            values.add(value.equals(HIVE_DEFAULT_DYNAMIC_PARTITION) ? "" : value);
            partitionColumns.get(index).add(keys.get(index), values.getLast());
        }
        return values;
    }

    private List<String> partitionNames()
    {
        return partitionColumns.stream().map(column -> column.name).toList();
    }

    private static List<String> lowerCase(List<String> names)
    {
        return names.stream().map(name -> name.toLowerCase(ENGLISH)).toList();
    }

    private static final class PartitionColumn
    {
        private final List<DeltaType> possibleTypes = new ArrayList<>(INFERRED_TYPES);
        private String name;
        private String lastValue = "";

        PartitionColumn(String name)
        {
            this.name = name;
        }

        void add(String spelling, String value)
        {
            // A listing has no order, and the schema must not depend on it
            name = Comparators.max(name, spelling);
            if (!value.isEmpty() && !value.equals(lastValue)) {
                lastValue = value;
                possibleTypes.removeIf(type -> !isSpelledAs(type, value));
            }
        }

        DeltaType inferredType()
        {
            return lastValue.isEmpty() || possibleTypes.isEmpty() ? Primitive.STRING : possibleTypes.getFirst();
        }

        // 007 is not the number 7.
        private boolean isSpelledAs(DeltaType type, String value)
        {
            try {
                return value.equals(PartitionValues.format(type, PartitionValues.parse(DeltaField.of(name, type), value)));
            }
            catch (TrinoException _) {
                return false;
            }
        }
    }
}
