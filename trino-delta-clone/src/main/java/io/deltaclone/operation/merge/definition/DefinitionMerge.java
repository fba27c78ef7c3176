package io.deltaclone.operation.merge.definition;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.deltaclone.operation.lineage.CloneDefinition;
import io.deltaclone.operation.merge.side.Sides;
import io.deltaclone.operation.merge.side.Wording;
import io.deltaclone.table.action.DomainMetadata;
import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.definition.ColumnIds;
import io.deltaclone.table.definition.PropertyChanges;
import io.deltaclone.table.definition.Protocols;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableFeature;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.trino.spi.TrinoException;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static java.util.Objects.requireNonNull;

/**
 * Applies the incoming changes of schema, properties and protocol to the target's definition, or says why they don't go together.
 *
 * @param ours the incoming side's
 */
public record DefinitionMerge(Sides sides, DefinitionChange ours, DefinitionChange theirs)
{
    // These are promises about every file of a table
    private static final List<TableSetting<Boolean>> FILE_SETTINGS = List.of(
            TableSetting.ROW_TRACKING, TableSetting.ICEBERG_COMPAT_V1, TableSetting.ICEBERG_COMPAT_V2);
    private static final Set<TableFeature> FILE_FEATURES = Set.of(
            TableFeature.ROW_TRACKING,
            TableFeature.ICEBERG_COMPAT_V1,
            TableFeature.ICEBERG_COMPAT_V2,
            TableFeature.MATERIALIZE_PARTITION_COLUMNS);
    private static final Set<TableFeature> SHREDDING = Set.of(TableFeature.VARIANT_SHREDDING, TableFeature.VARIANT_SHREDDING_PREVIEW);

    public static DefinitionMerge of(Sides sides)
    {
        return new DefinitionMerge(sides, DefinitionChange.of(sides, sides.incoming()), DefinitionChange.of(sides, sides.target()));
    }

    /**
     * The target's definition after the merge.
     */
    public TableDefinition merge()
    {
        checkNoClash();
        TableDefinition merged = new TableDefinition(Protocols.with(sides.into().protocol(), newFeatures()), sides.into().metadata());
        if (ours.describe().isEmpty()) {
            return merged;
        }
        Metadata metadata = mergeMetadata();
        try {
            merged = merged.withMetadata(metadata);
            PropertyChanges.checkCombination(merged);
            return merged;
        }
        catch (TrinoException e) {
            TrinoException refusal = wording().refusal(wording().conflictCode(), "the changes of %s don't go with the properties of %s. %s"
                    .formatted(wording().incoming(), wording().target(), e.getRawMessage()));
            refusal.addSuppressed(e);
            throw refusal;
        }
    }

    public List<DomainMetadata> domainChanges()
    {
        return ours.clustering()
                ? CloneDefinition.clusteringChanges(sides.incoming().table(), Optional.of(sides.target().table()))
                : List.of();
    }

    private void checkNoClash()
    {
        Metadata target = sides.target().definition().metadata();
        if (!Sets.intersection(ours.identities(), theirs.identities()).isEmpty()) {
            throw wording().conflict("both have generated values for an identity column, and these may be the same");
        }
        if (ours.comment() && theirs.comment() && !incoming().metadata().description().equals(target.description())) {
            throw wording().conflict("both have changed the table's comment");
        }
        if (ours.clustering() && theirs.clustering() && !domainChanges().isEmpty()) {
            throw wording().conflict("both have changed the table's clustering");
        }
        for (String key : Sets.intersection(ours.properties(), theirs.properties())) {
            if (!Objects.equals(incoming().metadata().configuration().get(key), target.configuration().get(key))) {
                throw wording().conflict("both have changed the property " + key);
            }
        }
        checkNamesHold(ours, wording().incoming(), theirs, wording().target());
        checkNamesHold(theirs, wording().target(), ours, wording().incoming());
    }

    private void checkNamesHold(DefinitionChange one, String oneName, DefinitionChange other, String otherName)
    {
        other.dependentOnColumns().filter(_ -> one.reshapes()).ifPresent(dependent -> {
            throw wording().conflict("%s has renamed, dropped or retyped a column, and %s has changed the %s"
                    .formatted(oneName, otherName, dependent));
        });
    }

    private List<TableFeature> newFeatures()
    {
        TableDefinition into = sides.into();
        List<TableFeature> features = Stream.of(TableFeature.values())
                .filter(feature -> incoming().supports(feature) && !into.supports(feature) && feature != TableFeature.CHECKPOINT_PROTECTION)
                .filter(feature -> feature != TableFeature.CATALOG_MANAGED)
                .filter(feature -> !sides.base().definition().supports(feature) || SHREDDING.contains(feature))
                .toList();
        Stream<String> settings = FILE_SETTINGS.stream()
                .filter(setting -> ours.properties().contains(setting.key()) && incoming().setting(setting) && !into.setting(setting))
                .map(TableSetting::key);
        Stream.concat(features.stream().filter(FILE_FEATURES::contains).map(TableFeature::featureName), settings)
                .findFirst()
                .ifPresent(name -> {
                    throw wording().refusal(DELTA_CLONE_UNSUPPORTED_FEATURE,
                            "%s switches on %s, which the files of %s don't meet. Switch it on there with Spark"
                                    .formatted(wording().incoming(), name, wording().target()));
                });
        return features;
    }

    private Metadata mergeMetadata()
    {
        Map<String, String> properties = new HashMap<>(sides.into().metadata().configuration());
        ours.properties().forEach(key -> properties.compute(key, (_, _) -> incoming().metadata().configuration().get(key)));
        Metadata merged = sides.into().metadata().withConfiguration(properties);
        if (ours.comment()) {
            merged = merged.withDescription(incoming().metadata().description());
        }
        if (ours.schema()) {
            merged = withMergedSchema(merged);
        }
        for (TableDefinition side : List.of(incoming(), sides.into())) {
            merged = CloneDefinition.withIdentityMarks(new TableDefinition(sides.into().protocol(), merged), side);
        }
        return merged;
    }

    private Metadata withMergedSchema(Metadata metadata)
    {
        checkMappings();
        Map<String, String> properties = new HashMap<>(metadata.configuration());
        if (incoming().mapping() != ColumnMapping.NONE) {
            int highest = Math.max(ColumnIds.highest(incoming().metadata()), ColumnIds.highest(sides.into().metadata()));
            properties.put(TableSetting.MAX_COLUMN_ID, Integer.toString(highest));
        }
        FieldMerge fields = new FieldMerge(sides);
        if (!theirs.schema() && !fields.needsNewIds()) {
            return metadata.withConfiguration(properties).withSchema(incoming().schema(), incoming().metadata().partitionColumns());
        }
        List<String> partitioning = sides.target().definition().physicalPartitionNames();
        if (!incoming().physicalPartitionNames().equals(partitioning)) {
            throw wording().conflict("both have changed the schema, and they are partitioned differently");
        }
        DeltaStruct schema = fields.schema();
        Map<String, DeltaField> columns = Maps.uniqueIndex(schema.fields(), field -> field.physicalName(incoming().mapping()));
        List<String> partitionColumns = partitioning.stream().map(name -> requireNonNull(columns.get(name)).name()).toList();
        return ColumnIds.assign(metadata.withConfiguration(properties).withSchema(schema, partitionColumns));
    }

    private void checkMappings()
    {
        ColumnMapping wanted = incoming().mapping();
        ColumnMapping present = sides.into().mapping();
        boolean switchesOn = present == ColumnMapping.NONE && sides.base().definition().mapping() == present && !theirs.schema();
        if (wanted != present && wanted == ColumnMapping.NONE) {
            throw wording().conflict("%s has a schema without column mapping, which can't be switched off again"
                    .formatted(wording().incoming()));
        }
        if (wanted != present && !switchesOn) {
            throw wording().refusal(DELTA_CLONE_UNSUPPORTED_FEATURE, ("%s has changed its schema under another column mapping mode than "
                    + "that of %s. Set the same mode there first").formatted(wording().incoming(), wording().target()));
        }
    }

    private TableDefinition incoming()
    {
        return sides.incoming().definition();
    }

    private Wording wording()
    {
        return sides.wording();
    }
}
