package io.deltaclone.clone;

import com.google.common.collect.Maps;
import com.google.inject.Inject;
import io.deltaclone.registry.SourceFormat;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.trino.metastore.Table;
import io.trino.spi.TrinoException;

import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static io.trino.plugin.hive.util.HiveUtil.isIcebergTable;
import static io.trino.spi.StandardErrorCode.UNSUPPORTED_TABLE_TYPE;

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
        SourceFormat format = isIcebergTable(entry) ? SourceFormat.ICEBERG : SourceFormat.PARQUET;
        return find(format).orElseThrow(() -> new TrinoException(UNSUPPORTED_TABLE_TYPE, "%s is not a Delta Lake table, and its format can't be cloned".formatted(entry.getSchemaTableName())));
    }

    Optional<ForeignFormat> of(Storage storage, StoragePath location)
    {
        return find(SourceFormat.ICEBERG).filter(iceberg -> iceberg.recognises(storage, location)).or(() -> find(SourceFormat.PARQUET));
    }

    Optional<ForeignFormat> find(SourceFormat format)
    {
        return Optional.ofNullable(formats.get(format));
    }
}
