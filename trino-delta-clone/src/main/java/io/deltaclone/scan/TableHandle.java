package io.deltaclone.scan;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.deltaclone.format.delta.DeltaLogs;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.scan.skipping.FileSkipper;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.definition.TableDefinition;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.SchemaTableName;
import org.jspecify.annotations.Nullable;

import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * One version of a table, and what a scan of it selects.
 */
public final class TableHandle
        implements ConnectorTableHandle
{
    private final SchemaTableName name;
    private final StoragePath root;
    private final long version;
    private final TableDefinition definition;
    private final Selection selection;

    // These stay on the coordinator. The query holds the snapshot; its plan, which is kept longer, must not.
    private final WeakReference<@Nullable Snapshot> snapshot;
    private final Optional<Predicate<AddFile>> fileFilter;
    private final Optional<Supplier<ConnectorSplitSource>> work;

    @JsonCreator
    public TableHandle(
            @JsonProperty("name") SchemaTableName name,
            @JsonProperty("root") StoragePath root,
            @JsonProperty("version") long version,
            @JsonProperty("definition") TableDefinition definition,
            @JsonProperty("selection") Selection selection)
    {
        this(name, root, version, definition, selection, new WeakReference<>(null), Optional.empty(), Optional.empty());
    }

    private TableHandle(SchemaTableName name, StoragePath root, long version, TableDefinition definition, Selection selection, WeakReference<@Nullable Snapshot> snapshot, Optional<Predicate<AddFile>> fileFilter, Optional<Supplier<ConnectorSplitSource>> work)
    {
        this.name = name;
        this.root = root;
        this.version = version;
        this.definition = definition;
        this.selection = selection;
        this.snapshot = snapshot;
        this.fileFilter = fileFilter;
        this.work = work;
    }

    public static TableHandle of(SchemaTableName name, Snapshot snapshot)
    {
        return new TableHandle(name, snapshot.root(), snapshot.version(), snapshot.definition(), Selection.ALL, new WeakReference<>(snapshot), Optional.empty(), Optional.empty());
    }

    @JsonProperty
    public SchemaTableName name()
    {
        return name;
    }

    @JsonProperty
    public StoragePath root()
    {
        return root;
    }

    @JsonProperty
    public long version()
    {
        return version;
    }

    @JsonProperty
    public TableDefinition definition()
    {
        return definition;
    }

    @JsonProperty
    public Selection selection()
    {
        return selection;
    }

    Optional<Predicate<AddFile>> fileFilter()
    {
        return fileFilter;
    }

    public Snapshot snapshot(DeltaLogs logs, ConnectorSession session)
    {
        Snapshot pinned = snapshot.get();
        if (pinned != null) {
            return pinned;
        }
        Snapshot loaded = logs.open(session.getIdentity(), root).atVersion(version);
        if (!loaded.definition().metadata().id().equals(definition.metadata().id())) {
            throw new TrinoException(TRANSACTION_CONFLICT, "Table %s was created anew while this query ran. Run the query again".formatted(name));
        }
        return loaded;
    }

    public TableHandle withSelection(Selection selection)
    {
        return new TableHandle(name, root, version, definition, selection, snapshot, fileFilter, work);
    }

    /**
     * Scans only the files that the filter accepts. It is asked last, once for each file, and sees statistics.
     * The split source reports one {@code ActionSpool} of the accepted adds as its table execute information.
     */
    public TableHandle withFileFilter(Predicate<AddFile> filter)
    {
        return new TableHandle(name, root, version, definition, selection, snapshot, Optional.of(filter), work);
    }

    /**
     * Scans no file, but hands exactly these splits to the workers. Their source must report table execute information.
     */
    public TableHandle withSplits(Supplier<ConnectorSplitSource> splits)
    {
        return new TableHandle(name, root, version, definition, selection, snapshot, fileFilter, Optional.of(splits));
    }

    public Optional<Supplier<ConnectorSplitSource>> work()
    {
        return work;
    }

    /**
     * Whether the scan stands for every row of the files that it selects.
     */
    public boolean selectsWholeFiles()
    {
        return selection.hint().isAll() && selection.limit().isEmpty() && !selection.singleRow();
    }

    /**
     * The files that may hold selected rows, with their statistics. The stream must be closed.
     */
    public Stream<AddFile> files(Snapshot snapshot)
    {
        return new FileSkipper(root, definition, selection.filter()).files(snapshot, true).filter(fileFilter.orElse(_ -> true));
    }

    /**
     * Accepts the partition values of every file that the scan could select.
     */
    public Predicate<Map<String, @Nullable String>> partitionFilter()
    {
        return new FileSkipper(root, definition, selection.enforced())::matchesPartition;
    }

    @Override
    public boolean equals(@Nullable Object other)
    {
        return other instanceof TableHandle that
                && name.equals(that.name)
                && root.equals(that.root)
                && version == that.version
                && definition.equals(that.definition)
                && selection.equals(that.selection)
                && fileFilter.equals(that.fileFilter)
                && work.equals(that.work);
    }

    @Override
    public int hashCode()
    {
        return Objects.hash(name, root, version, selection);
    }

    @Override
    public String toString()
    {
        StringBuilder text = new StringBuilder(name + "@" + version);
        selection.enforced().getDomains().filter(domains -> !domains.isEmpty()).ifPresent(domains -> text.append(" files where ").append(domains.keySet()));
        selection.hint().getDomains().filter(domains -> !domains.isEmpty()).ifPresent(domains -> text.append(" skipping by ").append(domains.keySet()));
        selection.limit().ifPresent(limit -> text.append(" limit ").append(limit));
        return selection.singleRow() ? text + " counted from the log" : text.toString();
    }
}
