package io.deltaclone.write;

import io.airlift.slice.Slice;
import io.deltaclone.write.common.Fragment;
import io.deltaclone.write.file.FragmentReports;
import io.deltaclone.write.file.NewFiles;
import io.deltaclone.write.file.PartitionedWriter;
import io.deltaclone.write.rule.RowRules;
import io.trino.spi.Page;
import io.trino.spi.connector.ConnectorPageSink;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

final class RowSink
        implements ConnectorPageSink
{
    private final NewFiles files;
    private final PartitionedWriter writer;
    private final Optional<RowRules> rules;

    RowSink(NewFiles files, PartitionedWriter writer, Optional<RowRules> rules)
    {
        this.files = files;
        this.writer = writer;
        this.rules = rules;
    }

    @Override
    public CompletableFuture<?> appendPage(Page page)
    {
        writer.write(rules.isPresent() ? rules.get().apply(page) : page);
        return NOT_BLOCKED;
    }

    @Override
    public long getCompletedBytes()
    {
        return writer.writtenBytes();
    }

    @Override
    public long getMemoryUsage()
    {
        return files.memory().getBytes();
    }

    @Override
    public void closeIdleWriters()
    {
        writer.closeIdleFiles();
    }

    @Override
    public CompletableFuture<Collection<Slice>> finish()
    {
        List<Fragment> fragments = new ArrayList<>(writer.finish());
        rules.stream().flatMap(RowRules::identityMarks).forEach(fragments::add);
        return CompletableFuture.completedFuture(FragmentReports.encode(fragments, files));
    }

    @Override
    public void abort()
    {
        files.discardAll();
    }
}
