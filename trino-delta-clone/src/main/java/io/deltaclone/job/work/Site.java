package io.deltaclone.job.work;

import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.scan.file.FileReader;
import io.deltaclone.write.Sinks;
import io.trino.spi.connector.ConnectorSession;

/**
 * What a task can use on the node that runs it.
 */
public record Site(ConnectorSession session, FileReader reader, Sinks sinks, ParquetFiles parquet, Runnable checkCancelled) {}
