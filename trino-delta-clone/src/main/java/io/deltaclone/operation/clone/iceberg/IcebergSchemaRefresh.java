package io.deltaclone.operation.clone.iceberg;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.deltaclone.catalog.OpenIcebergTable;
import io.deltaclone.format.iceberg.IcebergSnapshot;
import io.deltaclone.job.Work;
import io.deltaclone.operation.clone.CloneMaker;
import io.deltaclone.operation.merge.iceberg.IcebergBaseSchema;
import io.deltaclone.operation.merge.iceberg.IcebergFieldMerge;
import io.deltaclone.operation.merge.iceberg.SourceFields;
import io.deltaclone.operation.merge.side.Wording;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.TrinoException;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.TypeUtil;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BASE_EXPIRED;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.util.stream.Collectors.joining;

/**
 * Gives an Iceberg clone its source's schema, by a commit that adds no snapshot.
 *
 * @param head the clone
 */
public record IcebergSchemaRefresh(CloneMaker<OpenIcebergTable> maker, OpenIcebergTable head, Lineage lineage, Wording wording)
{
    private static final List<String> COLUMN_PROPERTIES =
            List.of(TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX, TableProperties.PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX);

    /**
     * Empty if the source's schema is as the clone last took it in.
     *
     * @param source as a new clone would have it
     */
    public Optional<Work> plan(IcebergSnapshot source)
    {
        TableMetadata table = head.table().metadata();
        IcebergBaseSchema base = base();
        IcebergBaseSchema taken = base.followedBy(lineage.sourceFormat() == SourceFormat.ICEBERG
                ? SourceFields.ofIceberg(source.schema(), table)
                : SourceFields.ofDelta(source.table().metadata(), table));
        if (taken.schema().sameSchema(base.schema())) {
            return Optional.empty();
        }
        TableMetadata next = withSchema(base, taken, source);
        return Optional.of(gate -> {
            gate.pass(Set.of());
            if (!head.committer().commit(next)) {
                throw new TrinoException(TRANSACTION_CONFLICT, "%s was changed while it was being refreshed. Run the statement again"
                        .formatted(head.name()));
            }
            return head.version();
        });
    }

    private IcebergBaseSchema base()
    {
        TableMetadata table = head.table().metadata();
        return lineage.baseSchema().map(json -> IcebergBaseSchema.fromJson(head.root(), json))
                .or(() -> Optional.of(table.schema()).filter(_ -> IcebergMaker.isDefinedAsCloned(head))
                        .or(() -> Optional.ofNullable(table.snapshot(lineage.baseVersion()))
                                .map(Snapshot::schemaId)
                                .map(table.schemasById()::get))
                        .map(schema -> new IcebergBaseSchema(schema, Map.of())))
                .orElseThrow(() -> wording.refusal(DELTA_CLONE_BASE_EXPIRED, "it has been altered, and the snapshot that it was cloned "
                        + "with has expired, so its own columns are unknown. Alter it by hand"));
    }

    private TableMetadata withSchema(IcebergBaseSchema base, IcebergBaseSchema taken, IcebergSnapshot source)
    {
        TableMetadata table = head.table().metadata();
        List<Schema> schemas = source.table().metadata().schemas();
        try {
            Schema merged = new IcebergFieldMerge(base.schema(), table.schema(), taken.schema(), wording).merge();
            checkKeepsValues(merged);
            TableMetadata.Builder builder = TableMetadata.buildFrom(table);
            // A later refresh keeps the clone's snapshots only while it has the source's schemas under the source's numbers
            if (merged.sameSchema(source.schema())
                    && table.schemas().stream().allMatch(own -> schemas.stream().anyMatch(own::sameSchema))) {
                schemas.stream().sorted(Comparator.comparing(Schema::schemaId)).forEach(builder::addSchema);
            }
            moveColumnProperties(builder, merged);
            takeReaderSetting(builder, source);
            // The source's earlier schemas may have used higher ids than its present one
            int lastId = Math.max(builder.build().lastColumnId(), taken.schema().highestFieldId());
            TableMetadata altered = builder.setCurrentSchema(merged, lastId).build();
            Map<String, String> properties = new HashMap<>(lineage.withBaseSchema(Optional.of(taken.toJson())).toProperties());
            if (IcebergMaker.isDefinedAsCloned(head)) {
                properties.put(IcebergMaker.DEFINITION, IcebergMaker.digest(altered));
            }
            return builder.setProperties(properties).build();
        }
        catch (ValidationException | IllegalArgumentException | IllegalStateException e) {
            TrinoException refusal = wording.conflict("Iceberg does not allow the source's schema in the clone (%s)"
                    .formatted(e.getMessage()));
            refusal.addSuppressed(e);
            throw refusal;
        }
    }

    // Some keep engines from trusting a column's bounds, so they must follow it to its new name.
    private void moveColumnProperties(TableMetadata.Builder builder, Schema merged)
    {
        Map<String, String> moved = new HashMap<>();
        head.table().metadata().schema().idToName().forEach((id, name) -> {
            String newName = merged.findColumnName(id);
            for (String prefix : name.equals(newName) ? List.<String>of() : COLUMN_PROPERTIES) {
                Optional.ofNullable(head.properties().get(prefix + name)).ifPresent(value -> {
                    builder.removeProperties(Set.of(prefix + name));
                    Optional.ofNullable(newName).ifPresent(kept -> moved.put(prefix + kept, value));
                });
            }
        });
        builder.setProperties(moved);
    }

    // Without it, Spark fails on a Delta table's files whose column has been widened.
    private void takeReaderSetting(TableMetadata.Builder builder, IcebergSnapshot source)
    {
        String key = TableProperties.PARQUET_VECTORIZATION_ENABLED;
        if (lineage.sourceFormat() == SourceFormat.DELTA && !head.properties().containsKey(key)) {
            builder.setProperties(Maps.filterKeys(source.table().metadata().properties(), key::equals));
        }
    }

    private void checkKeepsValues(Schema merged)
    {
        TableMetadata table = head.table().metadata();
        Set<Integer> lost = Sets.filter(TypeUtil.indexById(table.schema().asStruct()).keySet(), id -> merged.findField(id) == null);
        if (lost.isEmpty()) {
            return;
        }
        String names = lost.stream().sorted().map(table.schema()::findColumnName).collect(joining(", "));
        // A branch is read with the table's present schema
        boolean hasBranch = table.refs().entrySet().stream()
                .anyMatch(ref -> ref.getValue().isBranch() && !ref.getKey().equals(SnapshotRef.MAIN_BRANCH)
                        && ref.getValue().snapshotId() != head.version());
        if (hasBranch || maker.changeSince(head, lineage.baseVersion()).isPresent()) {
            throw wording.conflict("the source has dropped %s, in which the rows that %s has changed may have values"
                    .formatted(names, hasBranch ? "a branch of the clone" : "the clone"));
        }
        IcebergSnapshot current = head.table().current();
        Stream<Integer> partitioning = Stream.concat(Stream.of(table.spec()), current.manifests().stream().map(current::spec))
                .flatMap(spec -> spec.fields().stream())
                .filter(field -> !field.transform().isVoid())
                .map(field -> field.sourceId());
        Stream<Integer> deletes = current.manifests().stream()
                .filter(manifest -> manifest.content() == ManifestContent.DELETES)
                .flatMap(current::deleteFiles)
                .filter(file -> file.content() == FileContent.EQUALITY_DELETES)
                .flatMap(file -> file.equalityFieldIds().stream());
        try (Stream<Integer> needed = Stream.concat(partitioning, deletes)) {
            if (needed.anyMatch(lost::contains)) {
                throw wording.conflict("the source has dropped %s, which the clone's partitions or delete files need".formatted(names));
            }
        }
    }
}
