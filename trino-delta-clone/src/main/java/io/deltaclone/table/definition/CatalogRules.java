package io.deltaclone.table.definition;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.Protocol;
import io.trino.spi.TrinoException;

import java.util.Map;
import java.util.Set;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CATALOG_MANAGED;
import static io.deltaclone.table.definition.TableFeature.CATALOG_MANAGED;

/**
 * The features and properties that a table must have for its catalog's sake. Only a catalog-managed table has any.
 */
public record CatalogRules(Set<TableFeature> features, Map<String, String> properties)
{
    public static final CatalogRules NONE = new CatalogRules(Set.of(), Map.of());

    private static final Set<String> TABLE_IDS = Set.of("io.unitycatalog.tableId", "ucTableId");
    // Unity Catalog states its demands only when a table is created, so a table keeps as many of these as it has
    private static final Map<String, String> DEMANDS = Map.of(
            TableSetting.IN_COMMIT_TIMESTAMPS.key(), "true",
            TableSetting.DELETION_VECTORS.key(), "true",
            TableSetting.CHECKPOINT_POLICY.key(), "v2",
            TableSetting.STATS_AS_JSON.key(), "true",
            TableSetting.STATS_AS_STRUCT.key(), "true");

    public CatalogRules
    {
        features = Set.copyOf(features);
        properties = ImmutableMap.copyOf(properties);
    }

    public static CatalogRules of(TableDefinition table)
    {
        if (!table.supports(CATALOG_MANAGED)) {
            return NONE;
        }
        return new CatalogRules(Set.of(CATALOG_MANAGED), Maps.filterEntries(table.metadata().configuration(), property ->
                TABLE_IDS.contains(property.getKey()) || property.getValue().equals(DEMANDS.get(property.getKey()))));
    }

    /**
     * Whether these properties name the feature, as those of a statement or of an entry in Unity Catalog do.
     */
    public static boolean isRequestedBy(Map<String, String> properties)
    {
        return properties.keySet().stream()
                .anyMatch(key -> key.strip().equalsIgnoreCase(Protocols.FEATURE_PROPERTY_PREFIX + CATALOG_MANAGED.featureName()));
    }

    public static TrinoException cannotBecomeManaged()
    {
        return new TrinoException(DELTA_CLONE_CATALOG_MANAGED, "Only a new table without a location, in a catalog with "
                + "hive.metastore=unity, can have the feature catalogManaged. Leave it out, or make such a table with deep_clone");
    }

    public boolean isManaged()
    {
        return features.contains(CATALOG_MANAGED);
    }

    /**
     * The properties that a user could have set as well.
     */
    public Map<String, String> settings()
    {
        return Maps.filterKeys(properties, key -> !TABLE_IDS.contains(key));
    }

    /**
     * Adds what the definition lacks, and refuses one that contradicts the rules.
     */
    public TableDefinition applyTo(TableDefinition wanted)
    {
        if (wanted.supports(CATALOG_MANAGED) && !isManaged()) {
            throw cannotBecomeManaged();
        }
        Map<String, String> given = wanted.metadata().configuration();
        properties.forEach((key, value) -> {
            if (!given.getOrDefault(key, value).equals(value)) {
                throw new TrinoException(DELTA_CLONE_CATALOG_MANAGED, ("Can't set table property '%s' to '%s': the table is "
                        + "catalog-managed, and its catalog needs '%s'. Leave it out, or use a table with a location")
                        .formatted(key, given.get(key), value));
            }
        });
        Protocol protocol = Protocols.with(wanted.protocol(), features);
        TableDefinition table = protocol.equals(wanted.protocol()) ? wanted : new TableDefinition(protocol, wanted.metadata());
        Map<String, String> missing = Maps.filterKeys(properties, key -> !given.containsKey(key));
        return missing.isEmpty() ? table : PropertyChanges.applyToNewTable(table, missing);
    }

    public static Protocol unmanaged(Protocol protocol)
    {
        Set<String> feature = Set.of(CATALOG_MANAGED.featureName());
        return new Protocol(
                protocol.minReaderVersion(),
                protocol.minWriterVersion(),
                Sets.difference(protocol.readerFeatures(), feature),
                Sets.difference(protocol.writerFeatures(), feature));
    }

    /**
     * The protocol leaves cleanups and changes of layout to the catalog, unless that permits them. Unity Catalog has no way to.
     *
     * @param verb completes "Can't ... the table"
     */
    public static void checkMayMaintain(TableDefinition table, StoragePath root, String verb)
    {
        if (table.supports(CATALOG_MANAGED)) {
            throw new TrinoException(DELTA_CLONE_CATALOG_MANAGED, ("Can't %s the table at %s: it is catalog-managed (feature "
                    + "catalogManaged), which leaves such upkeep to its catalog. Have the catalog do it, or work on a deep_clone "
                    + "with a location").formatted(verb, root));
        }
    }
}
