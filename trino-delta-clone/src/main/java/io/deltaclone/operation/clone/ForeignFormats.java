package io.deltaclone.operation.clone;

import com.google.common.collect.Maps;
import com.google.inject.Inject;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.metastore.Table;

import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static io.trino.plugin.hive.util.HiveUtil.isIcebergTable;

/**
 * Says which format a source that is not Delta has.
 */
public final class ForeignFormats
{
    private final Map<SourceFormat, ForeignFormat> formats;

    @Inject
    ForeignFormats(Set<ForeignFormat> formats)
    {
        this.formats = Maps.uniqueIndex(formats, ForeignFormat::format);
    }

    /**
     * An entry that is not Iceberg's goes to Parquet, which refuses the other formats by name.
     */
    ForeignFormat of(Table entry)
    {
        return get(isIcebergTable(entry) ? SourceFormat.ICEBERG : SourceFormat.PARQUET);
    }

    ForeignFormat of(Storage storage, StoragePath location)
    {
        return get(get(SourceFormat.ICEBERG).recognises(storage, location) ? SourceFormat.ICEBERG : SourceFormat.PARQUET);
    }

    Optional<ForeignFormat> find(SourceFormat format)
    {
        return Optional.ofNullable(formats.get(format));
    }

    private ForeignFormat get(SourceFormat format)
    {
        return find(format).orElseThrow();
    }
}
