package io.deltaclone.write.file;

import com.google.common.collect.ImmutableList;
import io.deltaclone.scan.changes.ChangeFeed;
import io.deltaclone.table.action.ChangeFile;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.write.common.Compression;
import io.deltaclone.write.common.WriteTarget;
import io.trino.spi.Page;

import java.util.List;
import java.util.UUID;

/**
 * Which channels of a page a file stores, and how it is named. A page holds the table's columns and then the extra ones.
 */
public final class FileLayout
{
    private final boolean changeFeed;
    private final DeltaStruct schema;
    private final int[] channels;

    private FileLayout(WriteTarget target, List<DeltaField> extraFields, boolean changeFeed)
    {
        TableDefinition table = target.definition();
        List<DeltaField> pageFields = ImmutableList.<DeltaField>builder().addAll(table.schema().fields()).addAll(extraFields).build();
        this.changeFeed = changeFeed;
        this.schema = new DeltaStruct(ImmutableList.<DeltaField>builder()
                .addAll(table.dataFields())
                .addAll(target.storesPartitionColumns() ? table.partitionFields() : List.of())
                .addAll(extraFields)
                .build());
        this.channels = schema.fields().stream().mapToInt(pageFields::indexOf).toArray();
    }

    public static FileLayout newRows(WriteTarget target)
    {
        return new FileLayout(target, List.of(), false);
    }

    /**
     * For rows that may have been in another file: pages end with {@link WriteTarget#rowTrackingFields}.
     */
    public static FileLayout movedRows(WriteTarget target)
    {
        return new FileLayout(target, target.rowTrackingFields(), false);
    }

    /**
     * Pages end with the type of the change.
     */
    public static FileLayout changeFeed(WriteTarget target)
    {
        return new FileLayout(target, List.of(ChangeFeed.CHANGE_TYPE.field()), true);
    }

    boolean isChangeFeed()
    {
        return changeFeed;
    }

    DeltaStruct schema()
    {
        return schema;
    }

    Page storedColumns(Page page)
    {
        return page.getColumns(channels);
    }

    String fileName(String folder, UUID id, Compression compression)
    {
        return (changeFeed ? ChangeFile.FOLDER + "/" + folder + "cdc-" : folder + "part-") + id + compression.fileSuffix();
    }
}
