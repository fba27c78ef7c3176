package io.deltaclone.trino.upkeep;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.airlift.slice.SizeOf;
import io.trino.spi.HostAddress;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;

import java.util.List;
import java.util.Map;

/**
 * A call of {@code vacuum_plan} whose rights have been checked.
 *
 * @param cloneNames by their canonical folders, the clones that the caller may see
 */
public record PlannedVacuum(SchemaTableName table, String tableId, long retentionMillis, Map<String, String> cloneNames)
        implements ConnectorTableFunctionHandle
{
    /**
     * Runs on the coordinator, as a vacuum does: a worker may not know all of the catalogs whose registries count.
     */
    public record Split(HostAddress coordinator)
            implements ConnectorSplit
    {
        @JsonIgnore
        @Override
        public boolean isRemotelyAccessible()
        {
            return false;
        }

        @JsonIgnore
        @Override
        public List<HostAddress> getAddresses()
        {
            return List.of(coordinator);
        }

        @JsonIgnore
        @Override
        public long getRetainedSizeInBytes()
        {
            return SizeOf.instanceSize(Split.class) + coordinator.getRetainedSizeInBytes();
        }
    }
}
