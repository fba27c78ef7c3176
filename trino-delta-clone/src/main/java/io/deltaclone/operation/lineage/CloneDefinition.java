package io.deltaclone.operation.lineage;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.table.TableVersion;
import io.deltaclone.table.action.DomainMetadata;
import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.action.Protocol;
import io.deltaclone.table.definition.CatalogRules;
import io.deltaclone.table.definition.ColumnIds;
import io.deltaclone.table.definition.PropertyChanges;
import io.deltaclone.table.definition.Protocols;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableFeature;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.trino.spi.TrinoException;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CANNOT_REPLACE;
import static java.util.Locale.ENGLISH;

/**
 * What a clone takes over from its source apart from files: protocol, schema, properties and clustering.
 */
public final class CloneDefinition
{
    // True of one table's log only, so the target keeps its own
    private static final Set<String> PER_TABLE = Set.of(TableSetting.ROW_ID_COLUMN, TableSetting.ROW_COMMIT_VERSION_COLUMN, TableSetting.CHECKPOINTS_PROTECTED_BEFORE.key());
    // Ties to a catalog or commit service, and the promise of Iceberg metadata that we don't write. A target keeps its own
    private static final List<String> NEVER_INHERITED = List.of("delta.coordinatedCommits.", "delta.universalFormat.", "delta.redirect", "io.unitycatalog.", "ucTableId");
    private static final String UNIVERSAL_FORMATS = "delta.universalFormat.enabledFormats";

    private CloneDefinition() {}

    /**
     * Without any {@code clone.*} property.
     */
    public static TableDefinition derive(TableVersion source, Optional<Snapshot> target, String tableId, Map<String, String> overrides)
    {
        Metadata inherited = source.definition().metadata();
        Map<String, String> properties = new HashMap<>(inherited.configuration());
        properties.keySet().removeIf(key -> !isInherited(key));
        Protocol protocol = CatalogRules.unmanaged(source.definition().protocol());
        if (target.isPresent()) {
            TableDefinition old = target.get().definition();
            protocol = Protocols.union(old.protocol(), protocol);
            properties.putAll(Maps.filterKeys(old.metadata().configuration(), key -> !isInherited(key) && !PropertyChanges.isLineage(key)));
            if (source.definition().mapping() != ColumnMapping.NONE) {
                properties.put(TableSetting.MAX_COLUMN_ID, Integer.toString(Math.max(ColumnIds.highest(inherited), ColumnIds.highest(old.metadata()))));
            }
            inherited = withIdentityMarks(source.definition(), old);
        }
        Metadata metadata = inherited.withIdentity(tableId, target.flatMap(table -> table.definition().metadata().name())).withConfiguration(properties);
        TableDefinition definition = new TableDefinition(protocol, metadata);
        TableDefinition derived = overrides.isEmpty() ? definition : PropertyChanges.apply(definition, overrides);
        target.ifPresent(table -> checkSuitsTarget(derived, source.definition(), table));
        return PropertyChanges.withRowTrackingColumns(derived);
    }

    /**
     * Column mapping can't be switched off again, and need not be: it finds the files' columns under the names that they had.
     */
    public static TableDefinition keepingMapping(TableDefinition wanted, TableDefinition present)
    {
        if (wanted.mapping() != ColumnMapping.NONE || present.mapping() != ColumnMapping.NAME) {
            return wanted;
        }
        TableDefinition mapped = PropertyChanges.apply(wanted, Map.of(TableSetting.COLUMN_MAPPING.key(), "name"));
        Map<String, String> properties = new HashMap<>(mapped.metadata().configuration());
        int highest = Math.max(ColumnIds.highest(mapped.metadata()), ColumnIds.highest(present.metadata()));
        properties.put(TableSetting.MAX_COLUMN_ID, Integer.toString(highest));
        return new TableDefinition(mapped.protocol(), mapped.metadata().withConfiguration(properties));
    }

    /**
     * A version of a clone's source, with the clone's id and overrides.
     */
    public static TableDefinition asInClone(TableVersion source, Lineage lineage)
    {
        return derive(source, Optional.empty(), lineage.tableId(), lineage.overrides());
    }

    // The target keeps its protocol's features and its own properties, and the source's definition may contradict them.
    private static void checkSuitsTarget(TableDefinition derived, TableDefinition source, Snapshot target)
    {
        if (isClustered(derived) && !isClustered(source) && !derived.partitionFields().isEmpty()) {
            throw cannotReplace(target, "it is clustered, its source is partitioned, and no table may be both. Clone to a new name");
        }
        String formats = derived.metadata().configuration().getOrDefault(UNIVERSAL_FORMATS, "");
        if (formats.toLowerCase(ENGLISH).contains("iceberg") && !derived.isIcebergCompatible()) {
            throw cannotReplace(target, "its %s needs Iceberg-compatible files, which the source does not promise. Clone to a new name"
                    .formatted(UNIVERSAL_FORMATS));
        }
        if (derived.setting(TableSetting.ICEBERG_COMPAT_V1)
                && derived.supports(TableFeature.DELETION_VECTORS)
                && !source.supports(TableFeature.DELETION_VECTORS)) {
            throw cannotReplace(target, "it has the feature deletionVectors, which the source's %s rules out. Clone to a new name"
                    .formatted(TableSetting.ICEBERG_COMPAT_V1.key()));
        }
    }

    private static boolean isClustered(TableDefinition table)
    {
        return table.supports(TableFeature.CLUSTERING) || table.supports(TableFeature.LIQUID);
    }

    private static TrinoException cannotReplace(Snapshot target, String reason)
    {
        return new TrinoException(DELTA_CLONE_CANNOT_REPLACE, "Can't replace the table at %s: %s".formatted(target.root(), reason));
    }

    public static boolean isInherited(String key)
    {
        return !PropertyChanges.isLineage(key) && !PER_TABLE.contains(key) && NEVER_INHERITED.stream().noneMatch(key::startsWith);
    }

    public static Map<String, DomainMetadata> clustering(TableVersion table)
    {
        return Maps.filterKeys(table.domains(), DomainMetadata.CLUSTERING_DOMAINS::contains);
    }

    /**
     * The actions that give the target the source's clustering.
     */
    public static List<DomainMetadata> clusteringChanges(TableVersion source, Optional<Snapshot> target)
    {
        Map<String, DomainMetadata> wanted = clustering(source);
        Map<String, DomainMetadata> present = target.map(CloneDefinition::clustering).orElse(Map.of());
        return Stream.concat(
                        wanted.values().stream().filter(domain -> !domain.equals(present.get(domain.domain()))),
                        present.values().stream().filter(domain -> !wanted.containsKey(domain.domain())).map(DomainMetadata::remove))
                .toList();
    }

    /**
     * The source's metadata, with the further of the two high-water marks for each identity column: a value that the target has ever
     * handed out must not be handed out again.
     */
    public static Metadata withIdentityMarks(TableDefinition source, TableDefinition target)
    {
        Map<String, JsonNode> marks = target.schema().fields().stream()
                .filter(field -> field.metadata().containsKey(DeltaField.IDENTITY_HIGH_WATER_MARK))
                .collect(toImmutableMap(field -> field.physicalName(target.mapping()), field -> field.metadata().get(DeltaField.IDENTITY_HIGH_WATER_MARK)));
        DeltaStruct schema = new DeltaStruct(source.schema().fields().stream().map(field -> {
            JsonNode theirs = marks.get(field.physicalName(source.mapping()));
            JsonNode step = field.metadata().get(DeltaField.IDENTITY_STEP);
            JsonNode ours = field.metadata().get(DeltaField.IDENTITY_HIGH_WATER_MARK);
            if (theirs == null || step == null || (ours != null && Long.compare(theirs.asLong(), ours.asLong()) != Long.signum(step.asLong()))) {
                return field;
            }
            return field.with(DeltaField.IDENTITY_HIGH_WATER_MARK, theirs);
        }).toList());
        return schema.equals(source.schema()) ? source.metadata() : source.metadata().withSchema(schema, source.metadata().partitionColumns());
    }
}
