package io.deltaclone.operation.clone.iceberg;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.operation.clone.CloneHealth;
import io.deltaclone.operation.clone.ForeignFormat;
import io.deltaclone.operation.clone.SourceCheck;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.file.FileTotals;
import io.deltaclone.table.file.StoredFiles;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * How far an Iceberg clone depends on other tables, and whether they still keep what it reads. It looks at the current snapshot only.
 */
final class IcebergHealth
{
    private final IcebergTable clone;
    private final StoragePath root;
    private final Supplier<Optional<ForeignFormat.Retention>> retention;
    private final Map<StoragePath, Supplier<StoredFiles>> lenders;

    private long ownBytes;
    private FileTotals borrowed = FileTotals.NONE;
    private long filesAtRisk;
    private boolean broken;

    IcebergHealth(IcebergTable clone, Set<StoragePath> lenders, Supplier<Optional<ForeignFormat.Retention>> retention)
    {
        this.clone = clone;
        this.root = clone.root();
        this.retention = Suppliers.memoize(retention::get);
        this.lenders = Maps.toMap(lenders, folder -> Suppliers.memoize(() -> new StoredFiles(clone.storage(), folder)));
    }

    static boolean borrows(IcebergTable clone)
    {
        StoragePath root = clone.root();
        try (Stream<ContentFile<?>> files = clone.current().files()) {
            return files.anyMatch(file -> !root.contains(clone.resolve(file.location())));
        }
    }

    /**
     * @param endangersLenders whether the clone's own DROP would delete the files that it has borrowed
     */
    CloneHealth.Report report(boolean endangersLenders)
    {
        try (Stream<ContentFile<?>> files = clone.current().files()) {
            files.forEach(this::count);
        }
        Optional<Instant> safeUntil = borrowed.files() == 0 || broken ? Optional.empty() : retention.get().flatMap(ForeignFormat.Retention::safeUntil);
        CloneHealth.Status status = endangersLenders && !broken ? CloneHealth.Status.AT_RISK : CloneHealth.Status.of(broken, filesAtRisk, borrowed);
        return new CloneHealth.Report(ownBytes, borrowed, filesAtRisk, safeUntil, status);
    }

    private void count(ContentFile<?> file)
    {
        StoragePath path = clone.resolve(file.location());
        // Vectors share their files
        long size = file instanceof DeleteFile deletes && deletes.format() == FileFormat.PUFFIN ? deletes.contentSizeInBytes() : file.fileSizeInBytes();
        if (root.contains(path)) {
            ownBytes += size;
            return;
        }
        borrowed = borrowed.plusFile(size);
        broken |= !isStored(path);
        filesAtRisk += retention.get().filter(source -> source.keeps(path)).isPresent() ? 0 : 1;
    }

    private boolean isStored(StoragePath file)
    {
        return lenders.entrySet().stream()
                .filter(lender -> lender.getKey().contains(file))
                .findFirst()
                .map(lender -> lender.getValue().get().contains(file))
                .orElseGet(() -> SourceCheck.exists(clone.storage(), file));
    }
}
