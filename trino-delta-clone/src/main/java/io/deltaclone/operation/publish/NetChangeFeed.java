package io.deltaclone.operation.publish;

import com.google.inject.Inject;
import io.deltaclone.job.copy.Placement;
import io.deltaclone.scan.diff.ChangedRows;
import io.deltaclone.scan.diff.SchemaFit;
import io.deltaclone.scan.file.FilePageSource;
import io.deltaclone.scan.file.FileReader;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.ChangeFile;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.schema.TrinoTypes;
import io.deltaclone.write.WriteSessionProperties;
import io.deltaclone.write.common.Fragment.FeedFile;
import io.deltaclone.write.common.Fragments;
import io.deltaclone.write.file.FileLayout;
import io.deltaclone.write.file.NewFiles;
import io.deltaclone.write.file.PartitionedWriter;
import io.trino.spi.Page;
import io.trino.spi.PageIndexerFactory;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SourcePage;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static java.lang.Math.toIntExact;

/**
 * Writes the change data files of a publish. Without them, readers of the feed take every row of a rewritten file as deleted and inserted.
 */
public final class NetChangeFeed
{
    // The coordinator does this work, with 27 bytes of heap for each lost row
    private static final long MAX_ROWS = 5_000_000;

    private final FileReader reader;
    private final WriteSessionProperties properties;
    private final PageIndexerFactory indexers;

    @Inject
    NetChangeFeed(FileReader reader, WriteSessionProperties properties, PageIndexerFactory indexers)
    {
        this.reader = reader;
        this.properties = properties;
        this.indexers = indexers;
    }

    /**
     * Reads the files in the source's folder, so the copies must be there.
     *
     * @return empty if the commit's adds and removes are to stand for its changes; an empty list if no row has changed
     */
    Optional<List<ChangeFile>> write(ConnectorSession session, PublishPlan plan, NewFiles output, Runnable checkCancelled)
    {
        TableDefinition table = plan.definition();
        if (!table.setting(TableSetting.CHANGE_DATA_FEED) || !plan.changesRows() || !plan.files().mayMoveRows() || !SchemaFit.fits(plan.branch().source().definition(), table)) {
            return Optional.empty();
        }
        return new Netting(session, plan, checkCancelled).write(() -> new PartitionedWriter(output, FileLayout.changeFeed(output.target()), properties.fileOptions(session), indexers));
    }

    private final class Netting
    {
        private final ConnectorSession session;
        private final PublishPlan plan;
        private final Runnable checkCancelled;
        private long lostRows;
        private long allRows;
        private boolean overflown;

        Netting(ConnectorSession session, PublishPlan plan, Runnable checkCancelled)
        {
            this.session = session;
            this.plan = plan;
            this.checkCancelled = checkCancelled;
        }

        Optional<List<ChangeFile>> write(Supplier<PartitionedWriter> writers)
        {
            try (Stream<ChangedRows> changes = changes()) {
                changes.forEach(this::estimate);
            }
            if (allRows > MAX_ROWS) {
                return Optional.empty();
            }
            RowMultiset lost = new RowMultiset(plan.definition().schema().fields().stream().map(field -> TrinoTypes.toTrino(field.type())).toList(), toIntExact(lostRows));
            read(false, page -> IntStream.range(0, page.getPositionCount()).forEach(position -> overflown |= !lost.add(page, position)));
            if (overflown) {
                return Optional.empty();
            }
            PartitionedWriter writer = writers.get();
            read(true, page -> write(writer, page, true, position -> !lost.remove(page, position)));
            read(false, page -> write(writer, page, false, position -> lost.remove(page, position)));
            return Optional.of(new Fragments(writer.finish()).of(FeedFile.class).map(FeedFile::toAction).toList());
        }

        private void estimate(ChangedRows rows)
        {
            long most = Math.min(rows.mostRows().orElse(Long.MAX_VALUE), MAX_ROWS + 1);
            allRows += most;
            lostRows += rows.gained() ? 0 : most;
        }

        private Stream<ChangedRows> changes()
        {
            StoragePath root = plan.branch().source().root();
            return ChangedRows.between(root, () -> plan.files().removes(FileQuery.ALL), root, () -> plan.files().adds(FileQuery.ALL).map(Placement.Placed::add));
        }

        private void read(boolean gained, Consumer<Page> consumer)
        {
            try (Stream<ChangedRows> changes = changes()) {
                changes.filter(rows -> rows.gained() == gained).forEach(rows -> read(rows, consumer));
            }
        }

        private void read(ChangedRows rows, Consumer<Page> consumer)
        {
            try (FilePageSource pages = reader.open(session, rows.scan(plan.definition(), 0, Long.MAX_VALUE, Optional.empty()), newSimpleAggregatedMemoryContext())) {
                for (SourcePage page = pages.getNextSourcePage(); page != null; page = pages.getNextSourcePage()) {
                    checkCancelled.run();
                    consumer.accept(page.getPage());
                }
            }
        }

        private static void write(PartitionedWriter writer, Page page, boolean gained, IntPredicate changed)
        {
            int[] positions = IntStream.range(0, page.getPositionCount()).filter(changed).toArray();
            if (positions.length > 0) {
                writer.write(page.copyPositions(positions, 0, positions.length).appendColumn(RunLengthEncodedBlock.create(ChangedRows.label(gained), positions.length)));
            }
        }
    }
}
