package io.deltaclone.catalog;

import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.connector.SchemaTableName;

import java.util.List;

/**
 * What a catalog knows of a table that is not Delta.
 *
 * @param format Parquet for all but Iceberg; the other formats are refused when the table is opened
 */
public record ForeignEntry(SchemaTableName name, SourceFormat format, List<String> columns) {}
