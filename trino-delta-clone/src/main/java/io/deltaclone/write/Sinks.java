package io.deltaclone.write;

import com.google.inject.Inject;
import io.deltaclone.scan.file.FileReader;
import io.deltaclone.storage.StorageFactory;
import io.deltaclone.write.common.WriteTarget;
import io.deltaclone.write.expression.term.Environment;
import io.deltaclone.write.file.FileLayout;
import io.deltaclone.write.file.NewFiles;
import io.deltaclone.write.file.PartitionedWriter;
import io.deltaclone.write.merge.ChangeWriter;
import io.deltaclone.write.merge.MergeSink;
import io.deltaclone.write.merge.RowRemover;
import io.deltaclone.write.merge.SelfAbortingMergeSink;
import io.deltaclone.write.rule.RowRules;
import io.trino.spi.PageIndexerFactory;
import io.trino.spi.connector.ConnectorMergeSink;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.ConnectorSession;

import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Makes the sinks that run on the workers.
 */
public final class Sinks
{
    private final StorageFactory storages;
    private final WriteSessionProperties properties;
    private final PageIndexerFactory indexers;
    private final FileReader reader;

    @Inject
    public Sinks(StorageFactory storages, WriteSessionProperties properties, PageIndexerFactory indexers, FileReader reader)
    {
        this.reader = reader;
        this.storages = storages;
        this.properties = properties;
        this.indexers = indexers;
    }

    /**
     * @param columns the names of the columns that the pages hold
     */
    public ConnectorPageSink forNewRows(ConnectorSession session, WriteTarget target, List<String> columns)
    {
        NewFiles files = newFiles(session, target);
        RowRules rules = RowRules.forInsert(target.definition(), Environment.of(session), columns);
        return new RowSink(files, writer(session, files, FileLayout.newRows(target)), Optional.of(rules));
    }

    /**
     * For rows that are in the table already, and so are not checked again.
     */
    public ConnectorPageSink forMovedRows(ConnectorSession session, WriteTarget target)
    {
        NewFiles files = newFiles(session, target);
        return new RowSink(files, writer(session, files, FileLayout.movedRows(target)), Optional.empty());
    }

    /**
     * @param assignments the names of the columns that each UPDATE clause sets
     */
    public ConnectorMergeSink forMerge(ConnectorSession session, WriteTarget target, List<Set<String>> assignments)
    {
        NewFiles files = newFiles(session, target);
        ChangeWriter changes = changeWriter(session, files, target.writesChangeFeed());
        RowRemover remover = new RowRemover(session, reader, storages.create(session.getIdentity()), target.root(), files, changes);
        return new SelfAbortingMergeSink(new MergeSink(files, changes, remover, Environment.of(session), assignments));
    }

    public ChangeWriter changeWriter(ConnectorSession session, NewFiles files, boolean withFeed)
    {
        WriteTarget target = files.target();
        return new ChangeWriter(
                writer(session, files, FileLayout.movedRows(target)),
                withFeed ? Optional.of(writer(session, files, FileLayout.changeFeed(target))) : Optional.empty(),
                target);
    }

    private NewFiles newFiles(ConnectorSession session, WriteTarget target)
    {
        return new NewFiles(storages.create(session.getIdentity()), target);
    }

    private PartitionedWriter writer(ConnectorSession session, NewFiles files, FileLayout layout)
    {
        return new PartitionedWriter(files, layout, properties.fileOptions(session), indexers);
    }
}
