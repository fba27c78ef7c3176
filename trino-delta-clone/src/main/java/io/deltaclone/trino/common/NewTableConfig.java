package io.deltaclone.trino.common;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.deltaclone.table.schema.ColumnMapping;

/**
 * What a new table gets where CREATE TABLE does not say.
 */
public class NewTableConfig
{
    private boolean deletionVectorsEnabled;
    private ColumnMapping columnMappingMode = ColumnMapping.NONE;

    public boolean isDeletionVectorsEnabled()
    {
        return deletionVectorsEnabled;
    }

    @Config("delta.deletion-vectors-enabled")
    @ConfigDescription("Default for the table property deletion_vectors_enabled")
    public NewTableConfig setDeletionVectorsEnabled(boolean deletionVectorsEnabled)
    {
        this.deletionVectorsEnabled = deletionVectorsEnabled;
        return this;
    }

    public ColumnMapping getColumnMappingMode()
    {
        return columnMappingMode;
    }

    @Config("delta.clone.column-mapping-mode")
    @ConfigDescription("Default for the table property column_mapping_mode")
    public NewTableConfig setColumnMappingMode(ColumnMapping columnMappingMode)
    {
        this.columnMappingMode = columnMappingMode;
        return this;
    }
}
