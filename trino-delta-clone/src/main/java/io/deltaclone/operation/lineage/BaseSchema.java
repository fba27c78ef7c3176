package io.deltaclone.operation.lineage;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Maps;
import io.airlift.json.JsonCodec;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.action.Protocol;
import io.deltaclone.table.definition.Protocols;
import io.deltaclone.table.definition.RowKey;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.lineage.Lineage;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * The columns of a Delta table, with the properties and features that go with them. A refresh of the schema alone leaves the base's rows
 * where they are, and records the source's columns in this form. The base then counts as having been altered to them, so they are a
 * change of neither side.
 */
public record BaseSchema(Protocol protocol, String schemaString, List<String> partitionColumns, Map<String, String> properties)
{
    private static final JsonCodec<BaseSchema> JSON = JsonCodec.jsonCodec(BaseSchema.class);
    // Each names columns, or says how files hold them
    private static final Set<String> PROPERTIES = Set.of(
            TableSetting.COLUMN_MAPPING.key(),
            TableSetting.MAX_COLUMN_ID,
            TableSetting.TYPE_WIDENING.key(),
            TableSetting.STATS_COLUMNS,
            RowKey.PROPERTY);

    public BaseSchema
    {
        partitionColumns = List.copyOf(partitionColumns);
        properties = ImmutableSortedMap.copyOf(properties);
    }

    public static BaseSchema of(Protocol protocol, Metadata table)
    {
        Map<String, String> properties = Maps.filterKeys(table.configuration(), BaseSchema::goesWithColumns);
        return new BaseSchema(protocol, table.schemaString(), table.partitionColumns(), properties);
    }

    /**
     * The definition by which a clone's changes since one of its versions are measured.
     *
     * @param written what the files of that version, or of the base in the source, were written with
     */
    public static TableDefinition ofBase(Snapshot clone, long version, TableDefinition written)
    {
        return Lineage.of(clone)
                .filter(lineage -> lineage.baseVersion() == version)
                .flatMap(Lineage::baseSchema)
                .map(json -> parse(clone, json).applyTo(written))
                .orElse(written);
    }

    private static BaseSchema parse(Snapshot clone, String json)
    {
        try {
            return JSON.fromJson(json);
        }
        catch (IllegalArgumentException e) {
            throw Lineage.damaged(clone.root(), e);
        }
    }

    public String toJson()
    {
        return new String(JSON.toJsonBytes(this), UTF_8);
    }

    public TableDefinition applyTo(TableDefinition table)
    {
        Metadata old = table.metadata();
        Map<String, String> all = new HashMap<>(Maps.filterKeys(old.configuration(), key -> !goesWithColumns(key)));
        all.putAll(properties);
        Metadata changed = new Metadata(
                old.id(),
                old.name(),
                old.description(),
                old.formatProvider(),
                old.formatOptions(),
                schemaString,
                partitionColumns,
                all,
                old.createdTime());
        return new TableDefinition(Protocols.covering(Protocols.union(table.protocol(), protocol), changed), changed);
    }

    private static boolean goesWithColumns(String property)
    {
        return PROPERTIES.contains(property) || TableSetting.isConstraint(property);
    }
}
