package io.deltaclone.table.definition;

import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.MapOf;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.trino.spi.TrinoException;

import java.util.Optional;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_SCHEMA_CHANGE;

/**
 * What a table that promises Iceberg's readers its files may not have.
 */
final class IcebergCompatibility
{
    private IcebergCompatibility() {}

    static void check(TableDefinition table)
    {
        if (!table.isIcebergCompatible()) {
            return;
        }
        String key = setting(table).key();
        if (table.setting(TableSetting.ICEBERG_COMPAT_V1) && table.setting(TableSetting.ICEBERG_COMPAT_V2)) {
            throw PropertyChanges.refused(key, "%s is on too. Choose one of the two".formatted(TableSetting.ICEBERG_COMPAT_V2.key()));
        }
        if (table.setting(TableSetting.DELETION_VECTORS)) {
            throw PropertyChanges.refused(
                    TableSetting.DELETION_VECTORS.key(),
                    "an Iceberg-compatible table can't have deletion vectors. Switch one of the two off");
        }
        if (table.mapping() == ColumnMapping.NONE) {
            throw PropertyChanges.refused(
                    TableSetting.COLUMN_MAPPING.key(),
                    "an Iceberg-compatible table needs column mapping. Set it to 'name'");
        }
        forbiddenType(table).ifPresent(column -> {
            throw PropertyChanges.refused(key, "it does not allow %s. Leave it off, or give the column another type".formatted(column));
        });
    }

    /**
     * Refuses a new schema that breaks a promise that the table has made.
     */
    static void checkKept(TableDefinition before, TableDefinition after)
    {
        if (before.isIcebergCompatible() && after.isIcebergCompatible() && forbiddenType(before).isEmpty()) {
            forbiddenType(after).ifPresent(column -> {
                throw new TrinoException(
                        DELTA_CLONE_INVALID_SCHEMA_CHANGE,
                        "A table with %s can't hold %s. Switch that property off first".formatted(setting(after).key(), column));
            });
        }
    }

    private static TableSetting<Boolean> setting(TableDefinition table)
    {
        return table.setting(TableSetting.ICEBERG_COMPAT_V1) ? TableSetting.ICEBERG_COMPAT_V1 : TableSetting.ICEBERG_COMPAT_V2;
    }

    private static Optional<String> forbiddenType(TableDefinition table)
    {
        boolean first = table.setting(TableSetting.ICEBERG_COMPAT_V1);
        return table.schema().fields().stream()
                .flatMap(column -> column.type().flatten()
                        .flatMap(type -> Stream.ofNullable(switch (type) {
                            case ArrayOf _, MapOf _ -> first ? "an array or a map" : null;
                            case Primitive.VARIANT -> "a variant";
                            case Primitive.VOID -> "the type void";
                            default -> null;
                        }))
                        .map(what -> "%s, as in column %s".formatted(what, column.name())))
                .findFirst();
    }
}
