package io.deltaclone.catalog.rest;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.trino.spi.TrinoException;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SortField;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateRequirement;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.JsonUtil;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CANNOT_REPLACE;

/**
 * The change from one version of a table's metadata to another. A REST catalog takes no metadata file, only a list of updates.
 */
record RestUpdate(TableMetadata base, TableMetadata next)
{
    /**
     * Refuses a change that no list of updates makes.
     */
    UpdateTableRequest toRequest(String table)
    {
        TableMetadata result;
        try {
            result = apply();
        }
        catch (IllegalArgumentException | ValidationException e) {
            throw refusal(table, String.valueOf(e.getMessage()));
        }
        // The server numbers these itself, while manifests, snapshots and data files already refer to them by number
        if (!holdsAll(result.schemasById(), next.schemasById(), (a, b) -> a.sameSchema(b))
                || !holdsAll(result.specsById(), next.specsById(), (a, b) -> a.fields().equals(b.fields()))
                || !holdsAll(result.sortOrdersById(), next.sortOrdersById(), (a, b) -> a.sameOrder(b))
                || result.lastColumnId() < next.lastColumnId()) {
            throw refusal(table, "it has given the numbers of the source's schemas, partition specs or sort orders to others");
        }
        return new UpdateTableRequest(requirements(), result.changes());
    }

    private static TrinoException refusal(String table, String reason)
    {
        return new TrinoException(DELTA_CLONE_CANNOT_REPLACE, ("A REST catalog can't make %s equal to its source: %s. "
                + "Clone to a new name, and swap the names by RENAME TO").formatted(table, reason));
    }

    private static <T> boolean holdsAll(Map<Integer, T> actual, Map<Integer, T> wanted, BiPredicate<T, T> same)
    {
        return wanted.entrySet().stream()
                .allMatch(entry -> actual.containsKey(entry.getKey()) && same.test(actual.get(entry.getKey()), entry.getValue()));
    }

    // The builder records each step as the update that a server replays.
    private TableMetadata apply()
    {
        TableMetadata.Builder builder = TableMetadata.buildFrom(base).upgradeFormatVersion(next.formatVersion());
        Set<Integer> schemas = addSchemas(builder);
        added(base.specsById(), next.specsById()).forEach(spec -> builder
                .setCurrentSchema(schemaWith(Lists.transform(spec.fields(), PartitionField::sourceId)))
                .addPartitionSpec(spec.toUnbound()));
        added(base.sortOrdersById(), next.sortOrdersById()).forEach(order -> builder
                .setCurrentSchema(schemaWith(Lists.transform(order.fields(), SortField::sourceId)))
                .addSortOrder(order.toUnbound()));
        builder.setCurrentSchema(next.currentSchemaId())
                .setDefaultPartitionSpec(next.defaultSpecId())
                .setDefaultSortOrder(next.defaultSortOrderId());

        addedSnapshots().forEach(snapshot -> builder.addSnapshot(withRowIdRange(snapshot)));
        next.refs().forEach(builder::setRef);
        Sets.difference(base.refs().keySet(), next.refs().keySet()).forEach(builder::removeRef);
        Set<Long> snapshots = base.snapshots().stream().map(Snapshot::snapshotId)
                .filter(id -> next.snapshot(id) == null)
                .collect(toImmutableSet());
        if (!snapshots.isEmpty()) {
            builder.removeSnapshots(snapshots);
        }
        new MetadataUpdate.RemovePartitionSpecs(Sets.difference(base.specsById().keySet(), next.specsById().keySet())).applyTo(builder);
        new MetadataUpdate.RemoveSchemas(Sets.difference(schemas, next.schemasById().keySet())).applyTo(builder);
        return builder.setProperties(Maps.filterKeys(next.properties(), key -> !property(base, key).equals(property(next, key))))
                .removeProperties(Sets.difference(base.properties().keySet(), next.properties().keySet()))
                .build();
    }

    /**
     * A server counts schemas and fields up from the highest that it has seen. So a placeholder stands in for each schema that the source
     * has expired, until the end of the commit.
     *
     * @return the ids of all schemas that the builder then has
     */
    private Set<Integer> addSchemas(TableMetadata.Builder builder)
    {
        NavigableSet<Integer> ids = new TreeSet<>(base.schemasById().keySet());
        int last = Math.max(ids.last(), Collections.max(next.schemasById().keySet()));
        boolean lastFieldExpired = next.lastColumnId() > base.lastColumnId()
                && next.schemas().stream().allMatch(schema -> schema.highestFieldId() < next.lastColumnId());
        for (int id = ids.last() + 1; id <= (lastFieldExpired ? last + 1 : last); id++) {
            Schema placeholder = new Schema(Types.NestedField.optional(next.lastColumnId(), "expired_" + id, Types.IntegerType.get()));
            builder.addSchema(next.schemasById().getOrDefault(id, placeholder));
            ids.add(id);
        }
        return ids;
    }

    // A server checks a new spec or order against the current schema, and the source may have dropped its columns since.
    private int schemaWith(List<Integer> fields)
    {
        return Stream.concat(Stream.of(next.schema()), next.schemas().reversed().stream())
                .filter(schema -> fields.stream().allMatch(id -> schema.findField(id) != null))
                .findFirst()
                .orElseGet(next::schema)
                .schemaId();
    }

    private static <T> Iterable<T> added(Map<Integer, T> before, Map<Integer, T> after)
    {
        return new TreeMap<>(Maps.filterKeys(after, id -> !before.containsKey(id))).values();
    }

    private List<Snapshot> addedSnapshots()
    {
        return next.snapshots().stream().filter(snapshot -> base.snapshot(snapshot.snapshotId()) == null).toList();
    }

    // A server moves next-row-id on by added-rows alone. It must also pass the ids that the source's files bring along.
    private Snapshot withRowIdRange(Snapshot snapshot)
    {
        if (snapshot.firstRowId() == null) {
            return snapshot;
        }
        ObjectNode json = JsonUtil.parse(SnapshotParser.toJson(snapshot), ObjectNode.class::cast);
        json.put("first-row-id", base.nextRowId()).put("added-rows", next.nextRowId() - base.nextRowId());
        return SnapshotParser.fromJson(json.toString());
    }

    // All that the protocol lets a commit require to be unchanged.
    private List<UpdateRequirement> requirements()
    {
        List<UpdateRequirement> requirements = new ArrayList<>(List.of(
                new UpdateRequirement.AssertTableUUID(base.uuid()),
                new UpdateRequirement.AssertCurrentSchemaID(base.currentSchemaId()),
                new UpdateRequirement.AssertLastAssignedFieldId(base.lastColumnId()),
                new UpdateRequirement.AssertDefaultSpecID(base.defaultSpecId()),
                new UpdateRequirement.AssertLastAssignedPartitionId(base.lastAssignedPartitionId()),
                new UpdateRequirement.AssertDefaultSortOrderID(base.defaultSortOrderId())));
        Stream.of(base.refs().keySet(), next.refs().keySet(), Set.of(SnapshotRef.MAIN_BRANCH)).flatMap(Set::stream).distinct()
                .forEach(name -> requirements.add(new UpdateRequirement.AssertRefSnapshotID(name, head(base, name).orElse(null))));
        return requirements;
    }

    /**
     * Whether a later version of the table has this change, for a commit whose reply was lost.
     */
    boolean showsIn(TableMetadata later)
    {
        if (!Objects.equals(later.uuid(), base.uuid())) {
            return false;
        }
        // A snapshot's id is random, so no other commit has added it
        if (!addedSnapshots().isEmpty()) {
            return addedSnapshots().stream().allMatch(snapshot -> later.snapshot(snapshot.snapshotId()) != null);
        }
        return Sets.union(base.refs().keySet(), next.refs().keySet()).stream()
                .allMatch(name -> head(next, name).equals(head(base, name)) || head(next, name).equals(head(later, name)))
                && Sets.union(base.properties().keySet(), next.properties().keySet()).stream()
                .allMatch(key -> property(next, key).equals(property(base, key)) || property(next, key).equals(property(later, key)))
                && (next.currentSchemaId() == base.currentSchemaId() || later.schema().sameSchema(next.schema()));
    }

    private static Optional<Long> head(TableMetadata table, String reference)
    {
        return Optional.ofNullable(table.ref(reference)).map(SnapshotRef::snapshotId);
    }

    private static Optional<String> property(TableMetadata table, String key)
    {
        return Optional.ofNullable(table.properties().get(key));
    }
}
