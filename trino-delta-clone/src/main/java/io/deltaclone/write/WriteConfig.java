package io.deltaclone.write;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.units.DataSize;
import io.deltaclone.write.common.Compression;
import io.deltaclone.write.expression.term.Dialect;
import jakarta.validation.constraints.Min;

import static io.airlift.units.DataSize.Unit.GIGABYTE;
import static io.airlift.units.DataSize.Unit.MEGABYTE;

public class WriteConfig
{
    private Compression compression = Compression.ZSTD;
    private DataSize targetMaxFileSize = DataSize.of(1, GIGABYTE);
    private DataSize idleWriterMinFileSize = DataSize.of(16, MEGABYTE);
    private int maxPartitionsPerWriter = 100;
    private Dialect expressionDialect = Dialect.UNKNOWN;

    public Compression getCompression()
    {
        return compression;
    }

    @Config("delta.compression-codec")
    @ConfigDescription("Compression of new data files")
    public WriteConfig setCompression(Compression compression)
    {
        this.compression = compression;
        return this;
    }

    public DataSize getTargetMaxFileSize()
    {
        return targetMaxFileSize;
    }

    @Config("delta.target-max-file-size")
    @ConfigDescription("Size at which a writer ends a data file and starts the next")
    public WriteConfig setTargetMaxFileSize(DataSize targetMaxFileSize)
    {
        this.targetMaxFileSize = targetMaxFileSize;
        return this;
    }

    public DataSize getIdleWriterMinFileSize()
    {
        return idleWriterMinFileSize;
    }

    @Config("delta.idle-writer-min-file-size")
    @ConfigDescription("Size from which a data file that gets no more rows may be ended early")
    public WriteConfig setIdleWriterMinFileSize(DataSize idleWriterMinFileSize)
    {
        this.idleWriterMinFileSize = idleWriterMinFileSize;
        return this;
    }

    @Min(1)
    public int getMaxPartitionsPerWriter()
    {
        return maxPartitionsPerWriter;
    }

    @Config("delta.max-partitions-per-writer")
    @ConfigDescription("Most partitions for which a writer keeps a file open; rows of others wait in memory")
    public WriteConfig setMaxPartitionsPerWriter(int maxPartitionsPerWriter)
    {
        this.maxPartitionsPerWriter = maxPartitionsPerWriter;
        return this;
    }

    public Dialect getExpressionDialect()
    {
        return expressionDialect;
    }

    @Config("delta.clone.expression-dialect")
    @ConfigDescription("Whose SQL a constraint or generated column is in, where its text could be Spark's or delta-rs's")
    public WriteConfig setExpressionDialect(Dialect expressionDialect)
    {
        this.expressionDialect = expressionDialect;
        return this;
    }
}
