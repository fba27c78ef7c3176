package io.deltaclone.trino.write;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Multiset;
import com.google.inject.Inject;
import io.airlift.units.DataSize;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.format.delta.json.ActionSpool;
import io.deltaclone.scan.TableHandle;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.definition.CatalogRules;
import io.deltaclone.write.Commits;
import io.deltaclone.write.Sinks;
import io.deltaclone.write.common.Fragments;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableLayout;
import io.trino.spi.connector.TableProcedureExecutionMode;
import io.trino.spi.connector.TableProcedureMetadata;
import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static io.airlift.units.DataSize.Unit.MEGABYTE;
import static io.trino.plugin.base.session.PropertyMetadataUtil.dataSizeProperty;
import static java.util.Objects.requireNonNull;

/**
 * Merges small files, and rewrites those with a deletion vector so that they need none.
 */
public final class OptimizeProcedure
        implements TableProcedure
{
    private static final String THRESHOLD = "file_size_threshold";

    static final TableProcedureMetadata METADATA = new TableProcedureMetadata(
            "OPTIMIZE",
            TableProcedureExecutionMode.distributedWithFilteringAndRepartitioning(),
            List.of(dataSizeProperty(THRESHOLD, "Files smaller than this are merged", DataSize.of(100, MEGABYTE), false)));

    private final Sinks sinks;

    @Inject
    OptimizeProcedure(Sinks sinks)
    {
        this.sinks = sinks;
    }

    @Override
    public Map<String, String> plan(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            OpenDeltaTable table,
            Map<String, Object> properties)
    {
        CatalogRules.checkMayMaintain(table.snapshot().definition(), table.root(), "optimize");
        table.snapshot().checkWritable();
        return Map.of(THRESHOLD, String.valueOf(((DataSize) requireNonNull(properties.get(THRESHOLD))).toBytes()));
    }

    @Override
    public List<Column> columns(ExecuteHandle handle)
    {
        return handle.target().columnsToMove();
    }

    @Override
    public Optional<ConnectorTableLayout> layout(ExecuteHandle handle)
    {
        return Layouts.preferring(handle.target().definition().metadata().partitionColumns());
    }

    @Override
    public TableHandle scan(ConnectorSession session, ExecuteHandle handle, OpenDeltaTable table, TableHandle selected)
    {
        long threshold = Long.parseLong(handle.argument(THRESHOLD));
        // Merging files that another engine has clustered would undo its work
        Predicate<AddFile> isCandidate = file -> file.deletionVector().isPresent() || (file.size() < threshold && file.clusteringProvider().isEmpty());
        Multiset<Map<String, @Nullable String>> candidates = HashMultiset.create();
        try (Stream<AddFile> files = selected.files(table.snapshot())) {
            files.filter(isCandidate).forEach(file -> candidates.add(file.partitionValues()));
        }
        return selected.withFileFilter(isCandidate.and(file -> file.deletionVector().isPresent() || candidates.count(file.partitionValues()) > 1));
    }

    @Override
    public ConnectorPageSink createSink(ConnectorSession session, ExecuteHandle handle)
    {
        return sinks.forMovedRows(session, handle.target());
    }

    @Override
    public Map<String, Long> finish(
            ConnectorSession session,
            ExecuteHandle handle,
            OpenDeltaTable table,
            Fragments fragments,
            ActionSpool scannedFiles)
    {
        // Counted first: a kill closes the lists, and a failure after the commit would delete its files
        Map<String, Long> metrics = ImmutableMap.of(
                "rewritten_data_files_count", scannedFiles.stream().count(),
                "removed_delete_files_count", scannedFiles.of(AddFile.class).filter(file -> file.deletionVector().isPresent()).count(),
                "added_data_files_count", fragments.newFiles().count());
        new Commits(session, table.snapshot()).optimize(scannedFiles, fragments);
        return metrics;
    }
}
