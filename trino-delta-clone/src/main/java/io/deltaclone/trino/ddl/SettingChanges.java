package io.deltaclone.trino.ddl;

import com.google.common.collect.Maps;
import io.deltaclone.table.definition.CatalogRules;
import io.deltaclone.table.definition.PropertyChanges;
import io.deltaclone.table.definition.RowKey;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.trino.common.TableProperties;
import io.deltaclone.trino.common.TimeArguments;
import io.trino.spi.TrinoException;

import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CATALOG_MANAGED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_PROPERTY;
import static java.time.ZoneOffset.UTC;

/**
 * Sets and removes Delta table properties. An empty value removes one.
 */
final class SettingChanges
{
    private SettingChanges() {}

    static TableDefinition applyToNewTable(TableDefinition table, Map<String, Optional<String>> changes)
    {
        return apply(table, changes, PropertyChanges::applyToNewTable);
    }

    static TableDefinition apply(TableDefinition table, Map<String, Optional<String>> changes)
    {
        return apply(table, changes, PropertyChanges::apply);
    }

    private static TableDefinition apply(TableDefinition table, Map<String, Optional<String>> changes, BiFunction<TableDefinition, Map<String, String>, TableDefinition> validatedChange)
    {
        Map<String, String> set = new HashMap<>();
        Map<String, String> configuration = new HashMap<>(table.metadata().configuration());
        if (!Collections.disjoint(changes.keySet(), TableProperties.CLONE_KEYS) && table.hasForeignLineage()) {
            configuration.keySet().removeIf(PropertyChanges::isLineage);
        }
        // Whoever sets read_only by hand wants the table to stay as it is, or to be free of the mark
        if (changes.containsKey(TableSetting.READ_ONLY.key())) {
            configuration.remove(TableSetting.REFRESHABLE.key());
        }
        changes.forEach((key, value) -> {
            if (value.isEmpty()) {
                checkRemovable(table, key);
                configuration.keySet().removeIf(present -> isSameKey(present, key));
            }
            else if (TableProperties.CLONE_KEYS.contains(key)) {
                configuration.put(key, value.get());
            }
            else {
                set.put(key, value.get());
            }
        });
        if (changes.containsKey(Lineage.EXPIRES_AT)) {
            carryApproval(table.metadata().configuration(), configuration);
        }
        TableDefinition changed = validatedChange.apply(table.withMetadata(table.metadata().withConfiguration(configuration)), set);
        RowKey.checkIfGiven(set, changed);
        return changed;
    }

    // The engine gives ALTER TABLE no way to ask whether the user may drop the table. So an approval outlasts only a postponement.
    private static void carryApproval(Map<String, String> before, Map<String, String> after)
    {
        String approved = after.remove(Lineage.APPROVED_EXPIRY);
        String expiry = after.get(Lineage.EXPIRES_AT);
        if (approved != null && expiry != null && Lineage.isExpiryApproved(before)
                && TimeArguments.parse(approved, UTC).filter(time -> !time.isAfter(Instant.parse(expiry))).isPresent()) {
            after.put(Lineage.APPROVED_EXPIRY, expiry);
        }
    }

    private static void checkRemovable(TableDefinition table, String key)
    {
        if (key.equals(TableSetting.COLUMN_MAPPING.key()) && table.mapping() != ColumnMapping.NONE) {
            throw new TrinoException(DELTA_CLONE_INVALID_PROPERTY, "Column mapping can't be switched off: the data files rest on it. Copy the table with CREATE TABLE AS instead");
        }
        if (CatalogRules.of(table).properties().keySet().stream().anyMatch(present -> isSameKey(present, key))) {
            throw new TrinoException(
                    DELTA_CLONE_CATALOG_MANAGED,
                    "Can't remove table property '%s': the table is catalog-managed, and its catalog needs it. Leave it".formatted(key));
        }
        table.metadata().configuration().forEach((present, value) -> {
            if (isSameKey(present, key) && !TableProperties.CLONE_KEYS.contains(present) && !TableSetting.isConstraint(present)) {
                checkUserCouldSet(table, present, value);
            }
        });
    }

    private static void checkUserCouldSet(TableDefinition table, String key, String value)
    {
        // A setting whose value is malformed can always go
        if (TableSetting.ALL.stream().anyMatch(setting -> setting.key().equals(key) && TableProperties.read(setting, table).isEmpty())) {
            return;
        }
        Map<String, String> without = Maps.filterKeys(table.metadata().configuration(), other -> !other.equals(key));
        try {
            PropertyChanges.applyToNewTable(table.withMetadata(table.metadata().withConfiguration(without)), Map.of(key, value));
        }
        catch (TrinoException e) {
            throw new TrinoException(DELTA_CLONE_INVALID_PROPERTY, "Can't remove table property '%s': it is not one that users set here. Leave it, or remove it with the engine that set it".formatted(key), e);
        }
    }

    // Delta's own keys are the same in any letter case
    private static boolean isSameKey(String present, String given)
    {
        return present.startsWith("delta.") ? present.equalsIgnoreCase(given.strip()) : present.equals(given.strip());
    }
}
