package io.deltaclone.operation.merge;

import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.delta.json.ActionSpool;
import io.deltaclone.job.copy.Placement;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableVersion;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.DomainMetadata;
import io.deltaclone.table.action.RemoveFile;
import io.deltaclone.table.action.SetTransaction;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.file.FileTotals;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The version that a merge's target would have, had the merge been committed there. A clone can be made to equal it.
 *
 * @param written the actions for the plan's single rows
 */
public record MergedVersion(MergePlan plan, ActionSpool written)
        implements TableVersion
{
    @Override
    public StoragePath root()
    {
        return target().root();
    }

    @Override
    public Storage storage()
    {
        return target().storage();
    }

    @Override
    public long version()
    {
        return target().version();
    }

    @Override
    public String tableId()
    {
        return target().tableId();
    }

    @Override
    public TableDefinition definition()
    {
        return plan.definition();
    }

    @Override
    public Stream<AddFile> files(FileQuery query)
    {
        FileKeySet removed = new FileKeySet();
        try (Stream<AddFile> removes = plan.files().removes(FileQuery.WITHOUT_STATS)) {
            Stream.concat(removes, written.of(RemoveFile.class)).forEach(file -> removed.add(FileKey.ofLogicalFile(root(), file)));
        }
        return Streams.concat(
                target().files(query).filter(add -> !removed.contains(FileKey.ofLogicalFile(root(), add))),
                plan.files().adds(query, true).map(Placement.Placed::add),
                written.of(AddFile.class));
    }

    @Override
    public FileTotals totals()
    {
        try (Stream<AddFile> files = files(FileQuery.WITHOUT_STATS)) {
            return FileTotals.of(files);
        }
    }

    @Override
    public Map<String, SetTransaction> transactions()
    {
        return target().transactions();
    }

    @Override
    public Map<String, DomainMetadata> domains()
    {
        Map<String, DomainMetadata> domains = new HashMap<>(target().domains());
        plan.domains().forEach(domain -> domains.put(domain.domain(), domain));
        return Maps.filterValues(domains, domain -> !domain.removed());
    }

    private Snapshot target()
    {
        return plan.sides().target().table();
    }
}
