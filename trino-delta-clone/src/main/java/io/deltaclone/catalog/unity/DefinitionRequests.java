package io.deltaclone.catalog.unity;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.collect.MapDifference;
import com.google.common.collect.Maps;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.delta.managed.Proposal;
import io.deltaclone.table.action.DomainMetadata;
import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.action.Protocol;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.trino.spi.TrinoException;
import io.unitycatalog.client.delta.model.DeltaArrayType;
import io.unitycatalog.client.delta.model.DeltaClusteringDomainMetadata;
import io.unitycatalog.client.delta.model.DeltaCreateTableRequest;
import io.unitycatalog.client.delta.model.DeltaDataType;
import io.unitycatalog.client.delta.model.DeltaDecimalType;
import io.unitycatalog.client.delta.model.DeltaDomainMetadataUpdates;
import io.unitycatalog.client.delta.model.DeltaMapType;
import io.unitycatalog.client.delta.model.DeltaPrimitiveType;
import io.unitycatalog.client.delta.model.DeltaProtocol;
import io.unitycatalog.client.delta.model.DeltaRemoveDomainMetadataUpdate;
import io.unitycatalog.client.delta.model.DeltaRemovePropertiesUpdate;
import io.unitycatalog.client.delta.model.DeltaRowTrackingDomainMetadata;
import io.unitycatalog.client.delta.model.DeltaSetDomainMetadataUpdate;
import io.unitycatalog.client.delta.model.DeltaSetPartitionColumnsUpdate;
import io.unitycatalog.client.delta.model.DeltaSetPropertiesUpdate;
import io.unitycatalog.client.delta.model.DeltaSetProtocolUpdate;
import io.unitycatalog.client.delta.model.DeltaSetSchemaUpdate;
import io.unitycatalog.client.delta.model.DeltaSetTableCommentUpdate;
import io.unitycatalog.client.delta.model.DeltaStructField;
import io.unitycatalog.client.delta.model.DeltaStructFieldMetadata;
import io.unitycatalog.client.delta.model.DeltaStructType;
import io.unitycatalog.client.delta.model.DeltaTableType;
import io.unitycatalog.client.delta.model.DeltaTableUpdate;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;

/**
 * A catalog-managed table's definition in the terms of Unity Catalog, which keeps a copy of it in step with the log.
 */
final class DefinitionRequests
{
    private static final JsonMapper JSON = new JsonMapper();
    private static final Set<String> KEPT_DOMAINS = Set.of(DomainMetadata.CLUSTERING, DomainMetadata.ROW_TRACKING);

    private DefinitionRequests() {}

    static DeltaCreateTableRequest creation(String name, Snapshot first)
    {
        TableDefinition table = first.definition();
        DeltaCreateTableRequest request = new DeltaCreateTableRequest()
                .name(name)
                .tableType(DeltaTableType.MANAGED)
                .location(UnityEntries.toUrl(first.root()))
                .columns(struct(table.schema()))
                .partitionColumns(partitionColumns(table))
                .protocol(protocol(table.protocol()))
                .properties(table.metadata().configuration())
                .lastCommitTimestampMs(first.timestamp().toEpochMilli());
        table.metadata().description().ifPresent(request::comment);
        domains(first.domains().values()).ifPresent(request::domainMetadata);
        return request;
    }

    static List<DeltaTableUpdate> changes(Proposal proposal)
    {
        TableDefinition table = proposal.after();
        Metadata before = proposal.before().metadata();
        Metadata after = table.metadata();
        List<DeltaTableUpdate> updates = new ArrayList<>();
        if (!table.protocol().equals(proposal.before().protocol())) {
            updates.add(new DeltaSetProtocolUpdate().protocol(protocol(table.protocol())));
        }
        if (!after.schemaString().equals(before.schemaString())) {
            updates.add(new DeltaSetSchemaUpdate().columns(struct(table.schema())));
        }
        if (!partitionColumns(table).equals(partitionColumns(proposal.before()))) {
            updates.add(new DeltaSetPartitionColumnsUpdate().partitionColumns(partitionColumns(table)));
        }
        if (!after.description().equals(before.description())) {
            updates.add(new DeltaSetTableCommentUpdate().comment(after.description().orElse("")));
        }
        MapDifference<String, String> properties = Maps.difference(before.configuration(), after.configuration());
        Map<String, String> set = new HashMap<>(properties.entriesOnlyOnRight());
        properties.entriesDiffering().forEach((key, values) -> set.put(key, values.rightValue()));
        if (!set.isEmpty()) {
            updates.add(new DeltaSetPropertiesUpdate().updates(set));
        }
        if (!properties.entriesOnlyOnLeft().isEmpty()) {
            updates.add(new DeltaRemovePropertiesUpdate().removals(List.copyOf(properties.entriesOnlyOnLeft().keySet())));
        }
        domains(proposal.domains()).ifPresent(domains -> updates.add(new DeltaSetDomainMetadataUpdate().updates(domains)));
        List<String> removed = proposal.domains().stream()
                .filter(DomainMetadata::removed)
                .map(DomainMetadata::domain)
                .filter(KEPT_DOMAINS::contains)
                .toList();
        if (!removed.isEmpty()) {
            updates.add(new DeltaRemoveDomainMetadataUpdate().domains(removed));
        }
        return updates;
    }

    // As the schema spells them
    private static List<String> partitionColumns(TableDefinition table)
    {
        return table.partitionFields().stream().map(DeltaField::name).toList();
    }

    private static DeltaProtocol protocol(Protocol protocol)
    {
        return new DeltaProtocol()
                .minReaderVersion(protocol.minReaderVersion())
                .minWriterVersion(protocol.minWriterVersion())
                .readerFeatures(List.copyOf(protocol.readerFeatures()))
                .writerFeatures(List.copyOf(protocol.writerFeatures()));
    }

    private static Optional<DeltaDomainMetadataUpdates> domains(Collection<DomainMetadata> all)
    {
        List<DomainMetadata> set = all.stream().filter(domain -> !domain.removed() && KEPT_DOMAINS.contains(domain.domain())).toList();
        DeltaDomainMetadataUpdates updates = new DeltaDomainMetadataUpdates();
        for (DomainMetadata domain : set) {
            JsonNode json = parse(domain);
            if (domain.domain().equals(DomainMetadata.ROW_TRACKING)) {
                updates.deltaRowTracking(new DeltaRowTrackingDomainMetadata().rowIdHighWaterMark(json.path("rowIdHighWaterMark").asLong()));
            }
            else {
                updates.deltaClustering(new DeltaClusteringDomainMetadata().clusteringColumns(json.path("clusteringColumns").valueStream()
                        .map(column -> column.isObject() ? column.path("physicalName") : column)
                        .map(path -> path.valueStream().map(JsonNode::asText).toList())
                        .toList()));
            }
        }
        return Optional.of(updates).filter(_ -> !set.isEmpty());
    }

    private static JsonNode parse(DomainMetadata domain)
    {
        try {
            return JSON.readTree(domain.configuration());
        }
        catch (JsonProcessingException e) {
            throw new TrinoException(
                    DELTA_CLONE_BAD_LOG,
                    "The domain %s is not valid JSON. Set it again with the engine that wrote it".formatted(domain.domain()),
                    e);
        }
    }

    private static DeltaStructType struct(DeltaStruct struct)
    {
        return new DeltaStructType().type("struct").fields(struct.fields().stream().map(DefinitionRequests::field).toList());
    }

    private static DeltaStructField field(DeltaField field)
    {
        DeltaStructFieldMetadata metadata = new DeltaStructFieldMetadata();
        metadata.putAll(field.metadata());
        return new DeltaStructField().name(field.name()).type(type(field.type())).nullable(field.nullable()).metadata(metadata);
    }

    private static DeltaDataType type(DeltaType type)
    {
        return switch (type) {
            case DeltaType.Primitive primitive -> new DeltaPrimitiveType().type(primitive.deltaName());
            case DeltaType.Decimal decimal -> new DeltaDecimalType().type("decimal").precision(decimal.precision()).scale(decimal.scale());
            case DeltaType.ArrayOf array -> new DeltaArrayType().type("array")
                    .elementType(type(array.element()))
                    .containsNull(array.containsNull());
            case DeltaType.MapOf map -> new DeltaMapType().type("map")
                    .keyType(type(map.key()))
                    .valueType(type(map.value()))
                    .valueContainsNull(map.valueContainsNull());
            case DeltaStruct struct -> struct(struct);
            case DeltaType.Unknown unknown -> throw new TrinoException(
                    DELTA_CLONE_UNSUPPORTED_FEATURE,
                    "The type %s can't be entered in Unity Catalog. Use a table with a location".formatted(unknown.json()));
        };
    }
}
