package io.deltaclone.operation.clone.iceberg;

import com.google.common.collect.Maps;
import com.google.common.primitives.Longs;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.table.definition.PropertyChanges;
import io.deltaclone.table.lineage.CloneKind;
import io.trino.spi.TrinoException;
import org.apache.iceberg.TableProperties;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_PROPERTY;

/**
 * The table properties that an Iceberg clone takes over from its source, or is given.
 */
final class CloneProperties
{
    // Each would have the clone write into the source's folders
    private static final Pattern WRITE_LOCATION = Pattern.compile("write\\..*\\.path|write\\.location-provider\\.impl");

    private CloneProperties() {}

    static Map<String, String> derive(IcebergTable source, Map<String, String> overrides, CloneKind kind)
    {
        Map<String, String> properties = new HashMap<>(Maps.filterKeys(source.metadata().properties(), key -> !isOurs(key)));
        overrides.forEach((key, value) -> {
            if (isOurs(key) || TableProperties.RESERVED_PROPERTIES.contains(key) || key.startsWith("delta.") || key.equals(TableProperties.ENCRYPTION_TABLE_KEY)) {
                throw new TrinoException(DELTA_CLONE_INVALID_PROPERTY, "Property %s can't be set on an Iceberg clone. Leave it out; properties takes Iceberg's own, such as write.target-file-size-bytes".formatted(key));
            }
            if (key.equals(TableProperties.MAX_SNAPSHOT_AGE_MS) && Longs.tryParse(value) == null) {
                throw new TrinoException(DELTA_CLONE_INVALID_PROPERTY, "Property %s can't be '%s'. Give milliseconds, such as 86400000"
                        .formatted(key, value));
            }
            properties.put(key, value);
        });
        if (kind.borrows()) {
            // Or a DROP or a snapshot expiry would delete the source's files
            properties.put(TableProperties.GC_ENABLED, "false");
        }
        return properties;
    }

    private static boolean isOurs(String key)
    {
        return PropertyChanges.isLineage(key) || key.equals(TableProperties.GC_ENABLED) || WRITE_LOCATION.matcher(key).matches();
    }
}
