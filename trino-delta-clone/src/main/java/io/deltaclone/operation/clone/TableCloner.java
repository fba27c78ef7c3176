package io.deltaclone.operation.clone;

import com.google.inject.Inject;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.operation.clone.iceberg.IcebergCloner;
import io.deltaclone.operation.clone.iceberg.IcebergSource;
import io.trino.spi.connector.SchemaTableName;

import java.util.Optional;

/**
 * Opens one source and clones it, by the pipeline of the target's format.
 */
public final class TableCloner
{
    public enum Format
    {
        DELTA,
        ICEBERG,
    }

    /**
     * @param location counts only where there is no name
     */
    public record Source(Optional<SchemaTableName> name, String location, AsOf asOf) {}

    private final Sources sources;
    private final Cloner cloner;
    private final IcebergCloner icebergCloner;

    @Inject
    TableCloner(Sources sources, Cloner cloner, IcebergCloner icebergCloner)
    {
        this.sources = sources;
        this.cloner = cloner;
        this.icebergCloner = icebergCloner;
    }

    public void run(Call call, Source source, CloneTarget target, Format format, CloneOptions options, boolean discardChanges, Operation operation)
    {
        if (format == Format.ICEBERG) {
            IcebergSource opened = source.name()
                    .map(name -> icebergCloner.byName(call, name, source.asOf()))
                    .orElseGet(() -> icebergCloner.byLocation(call, source.location(), source.asOf()));
            icebergCloner.run(call, opened, target, options, discardChanges, operation);
            return;
        }
        try (CloneSource opened = source.name()
                .map(name -> sources.byName(call, name, source.asOf(), Optional.of(target)))
                .orElseGet(() -> sources.byLocation(call, source.location(), source.asOf(), Optional.of(target)))) {
            cloner.run(call, opened, target, options, discardChanges, operation);
        }
    }
}
