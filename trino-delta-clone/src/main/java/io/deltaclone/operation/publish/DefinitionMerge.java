package io.deltaclone.operation.publish;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.deltaclone.operation.lineage.CloneDefinition;
import io.deltaclone.scan.diff.SchemaFit;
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
import io.deltaclone.table.schema.DeltaType;
import io.trino.spi.TrinoException;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_PUBLISH_CONFLICT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;

/**
 * Applies a clone's changes of schema, properties and protocol to its source's definition, or says why they don't go together.
 */
final class DefinitionMerge
{
    // These are promises about every file of a table
    private static final List<TableSetting<Boolean>> FILE_SETTINGS = List.of(TableSetting.ROW_TRACKING, TableSetting.ICEBERG_COMPAT_V1, TableSetting.ICEBERG_COMPAT_V2);
    private static final Set<TableFeature> FILE_FEATURES = Set.of(TableFeature.ROW_TRACKING, TableFeature.ICEBERG_COMPAT_V1, TableFeature.ICEBERG_COMPAT_V2, TableFeature.MATERIALIZE_PARTITION_COLUMNS);
    private static final Set<TableFeature> SHREDDING = Set.of(TableFeature.VARIANT_SHREDDING, TableFeature.VARIANT_SHREDDING_PREVIEW);

    private final Branch branch;
    private final TableDefinition base;
    private final TableDefinition clone;
    private final TableDefinition source;
    private final DefinitionChange ours;
    private final DefinitionChange theirs;

    DefinitionMerge(Branch branch, DefinitionChange theirs)
    {
        this.branch = branch;
        this.base = branch.base().definition();
        this.clone = branch.head().definition();
        this.source = branch.source().definition();
        this.ours = DefinitionChange.ofClone(branch);
        this.theirs = theirs;
    }

    /**
     * The source's definition after the publish.
     */
    TableDefinition merge(boolean sourceChangedRows)
    {
        checkNoClash();
        TableDefinition merged = new TableDefinition(Protocols.with(source.protocol(), newFeatures()), source.metadata());
        if (ours.describe().isPresent()) {
            merged = merged.withMetadata(mergeMetadata());
            checkValid(merged);
        }
        if (sourceChangedRows) {
            checkSourceRowsFit(merged);
        }
        return merged;
    }

    List<DomainMetadata> domainChanges()
    {
        return ours.clustering() ? CloneDefinition.clusteringChanges(branch.head(), Optional.of(branch.source())) : List.of();
    }

    /**
     * Whether the files that the clone wrote are valid in the source.
     */
    void checkCloneFilesFit(TableDefinition merged)
    {
        firstNewRule(merged, clone).ifPresent(rule -> {
            throw branch.conflict("the clone's rows have not been checked against the source's " + rule);
        });
        for (TableSetting<Boolean> setting : List.of(TableSetting.ICEBERG_COMPAT_V1, TableSetting.ICEBERG_COMPAT_V2)) {
            if (merged.setting(setting) && !(base.setting(setting) && clone.setting(setting))) {
                throw branch.conflict("the clone's files were written without the source's " + setting.key());
            }
        }
        if (merged.supports(TableFeature.MATERIALIZE_PARTITION_COLUMNS) && !base.supports(TableFeature.MATERIALIZE_PARTITION_COLUMNS)) {
            throw branch.conflict("the clone's files were written without the source's feature materializePartitionColumns");
        }
    }

    private void checkValid(TableDefinition merged)
    {
        try {
            PropertyChanges.checkCombination(merged);
        }
        catch (TrinoException e) {
            TrinoException refusal = branch.refusal(DELTA_CLONE_PUBLISH_CONFLICT, "the clone's changes don't go with the source's properties. " + e.getRawMessage());
            refusal.addSuppressed(e);
            throw refusal;
        }
    }

    private void checkNoClash()
    {
        if (theirs.schema()) {
            throw branch.conflict("the source's schema has changed");
        }
        if (!Sets.intersection(ours.identities(), theirs.identities()).isEmpty()) {
            throw branch.conflict("both have generated values for an identity column, and these may be the same");
        }
        if ((ours.comment() && theirs.comment() && !clone.metadata().description().equals(source.metadata().description())) || (ours.clustering() && theirs.clustering())) {
            throw branch.conflict("both have changed the table's " + (ours.clustering() && theirs.clustering() ? "clustering" : "comment"));
        }
        for (String key : theirs.properties()) {
            if (ours.properties().contains(key) && !Objects.equals(clone.metadata().configuration().get(key), source.metadata().configuration().get(key))) {
                throw branch.conflict("both have changed the property " + key);
            }
            // These two name columns
            if (ours.schema() && (TableSetting.isConstraint(key) || key.equals(TableSetting.STATS_COLUMNS))) {
                throw branch.conflict("the clone has changed the schema, and the source the property " + key);
            }
        }
        if (ours.schema() && theirs.clustering()) {
            throw branch.conflict("the clone has changed the schema, and the source the clustering");
        }
    }

    private List<TableFeature> newFeatures()
    {
        List<TableFeature> features = Stream.of(TableFeature.values())
                .filter(feature -> clone.supports(feature) && !source.supports(feature) && feature != TableFeature.CHECKPOINT_PROTECTION)
                .filter(feature -> !base.supports(feature) || SHREDDING.contains(feature))
                .toList();
        Stream.concat(
                        features.stream().filter(FILE_FEATURES::contains).map(TableFeature::featureName),
                        FILE_SETTINGS.stream().filter(setting -> ours.properties().contains(setting.key()) && clone.setting(setting) && !source.setting(setting)).map(TableSetting::key))
                .findFirst()
                .ifPresent(name -> {
                    throw branch.refusal(DELTA_CLONE_UNSUPPORTED_FEATURE, "the clone has switched on %s, which the source's own files don't meet. Switch it on in the source with Spark".formatted(name));
                });
        return features;
    }

    private Metadata mergeMetadata()
    {
        Map<String, String> properties = new HashMap<>(source.metadata().configuration());
        ours.properties().forEach(key -> properties.compute(key, (_, _) -> clone.metadata().configuration().get(key)));
        Metadata merged = CloneDefinition.withIdentityMarks(source, clone);
        if (ours.schema()) {
            if (base.mapping() != source.mapping()) {
                throw branch.refusal(DELTA_CLONE_UNSUPPORTED_FEATURE, "the clone has changed its schema under another column mapping mode than the source's. Set the same mode on the source first");
            }
            merged = merged.withSchema(DeltaStruct.fromJson(CloneDefinition.withIdentityMarks(clone, source).schemaString()), clone.metadata().partitionColumns());
            if (clone.mapping() != ColumnMapping.NONE) {
                properties.put(TableSetting.MAX_COLUMN_ID, Integer.toString(Math.max(ColumnIds.highest(clone.metadata()), ColumnIds.highest(source.metadata()))));
            }
        }
        return (ours.comment() ? merged.withDescription(clone.metadata().description()) : merged).withConfiguration(properties);
    }

    private void checkSourceRowsFit(TableDefinition merged)
    {
        firstNewRule(merged, source).ifPresent(rule -> {
            throw branch.conflict("the source's new rows have not been checked against the clone's " + rule);
        });
        // Without column mapping, a column added later under a lost one's name would show the values that stay in the source's files
        if (!SchemaFit.fits(source, merged) || (merged.mapping() == ColumnMapping.NONE && !SchemaFit.keepsEveryField(source, merged))) {
            throw branch.conflict("the source's new rows do not fit the clone's schema or partitioning");
        }
    }

    private static Optional<String> firstNewRule(TableDefinition merged, TableDefinition checked)
    {
        Set<Rule> met = rules(checked).keySet();
        return Maps.filterKeys(rules(merged), rule -> !met.contains(rule)).values().stream().findFirst();
    }

    // Each with its description
    private static Map<Rule, String> rules(TableDefinition table)
    {
        Map<Rule, String> rules = new LinkedHashMap<>();
        table.metadata().configuration().forEach((key, text) -> {
            if (TableSetting.isConstraint(key)) {
                rules.put(new Rule("constraint", List.of(), text), "constraint " + key.substring(TableSetting.CONSTRAINT_PREFIX.length()));
            }
        });
        collectRules(table.schema(), List.of(), "", table.mapping(), rules);
        return rules;
    }

    private static void collectRules(DeltaType type, List<String> path, String column, ColumnMapping mapping, Map<Rule, String> rules)
    {
        Function<String, List<String>> below = name -> Stream.concat(path.stream(), Stream.of(name)).toList();
        switch (type) {
            case DeltaStruct struct -> struct.fields().forEach(field -> {
                List<String> fieldPath = below.apply(field.physicalName(mapping));
                BiConsumer<String, String> add = (kind, text) -> rules.put(new Rule(kind, fieldPath, text), kind + " " + column + field.name());
                if (!field.nullable()) {
                    add.accept("NOT NULL of", "");
                }
                field.text(DeltaField.INVARIANTS).ifPresent(text -> add.accept("invariant of", text));
                field.text(DeltaField.GENERATION_EXPRESSION).ifPresent(text -> add.accept("generated column", text));
                collectRules(field.type(), fieldPath, column + field.name() + ".", mapping, rules);
            });
            case DeltaType.ArrayOf array -> collectRules(array.element(), below.apply("element"), column, mapping, rules);
            case DeltaType.MapOf map -> {
                collectRules(map.key(), below.apply("key"), column, mapping, rules);
                collectRules(map.value(), below.apply("value"), column, mapping, rules);
            }
            default -> {}
        }
    }

    /**
     * Something that must be true of every row.
     *
     * @param path the physical names that lead to the field; empty for a constraint
     */
    private record Rule(String kind, List<String> path, String text) {}
}
