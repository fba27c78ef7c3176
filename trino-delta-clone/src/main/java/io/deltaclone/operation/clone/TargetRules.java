package io.deltaclone.operation.clone;

import io.deltaclone.protect.PendingClone;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.TrinoException;
import io.trino.spi.security.AccessDeniedException;

import java.util.List;
import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CANNOT_REPLACE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;

/**
 * What holds for a clone's target whether it is a Delta or an Iceberg table.
 */
public record TargetRules(Call call, CloneCatalog sourceCatalog, CloneTarget target)
{
    /**
     * The source's catalog, if it is not the target's. The target's own access rules can't be asked then.
     */
    public Optional<String> otherCatalog()
    {
        return Optional.of(sourceCatalog.name()).filter(name -> !name.equals(target.catalog().name()));
    }

    public void checkCanCreate()
    {
        if (otherCatalog().isEmpty()) {
            call.rights().checkCanCreate(target.name(), target.location());
        }
    }

    public void checkCanDrop()
    {
        if (otherCatalog().isEmpty()) {
            call.rights().checkCanDrop(target.name());
        }
    }

    /**
     * This user's unfinished creations of the target whose folder the request could go on with.
     */
    public List<PendingClone> earlierTries(StoragePath sourceRoot)
    {
        return target.catalog().registry(call.session()).pendingFor(target.qualifiedName()).values().stream()
                .filter(pending -> pending.isCreation() && pending.user().equals(call.session().getUser()))
                .filter(pending -> target.location()
                        .map(location -> !pending.managed() && location.equals(pending.location()))
                        .orElseGet(() -> pending.managed() && pending.sourceLocation().equals(sourceRoot)))
                .toList();
    }

    /**
     * Takes the lineage and the folder of the table that has the target's name now.
     */
    public void checkReplaceable(Optional<Lineage> lineage, StoragePath folder)
    {
        if (otherCatalog().isPresent() && lineage.filter(made -> made.createdBy().equals(call.session().getUser()) && made.sourceCatalog().equals(otherCatalog())).isEmpty()) {
            throw new AccessDeniedException("Cannot replace %s from catalog %s: it is not a clone that you made from there".formatted(target.qualifiedName(), sourceCatalog.name()));
        }
        if (target.location().filter(location -> !location.equals(folder)).isPresent()) {
            throw cannotReplace("it lies at %s, and a replaced table does not move. Leave out location".formatted(folder));
        }
    }

    public void checkSameSource(Lineage lineage, String sourceTableId, String sourceName)
    {
        if (!lineage.sourceTableId().equals(sourceTableId)) {
            throw new TrinoException(DELTA_CLONE_SOURCE_CHANGED, "%s is not the table that %s was cloned from, which was %s with id %s. To follow the new table, clone with mode => 'replace'"
                    .formatted(sourceName, target.qualifiedName(), lineage.source(), lineage.sourceTableId()));
        }
    }

    public TrinoException hasChanges(String change)
    {
        return new TrinoException(DELTA_CLONE_HAS_CHANGES, "Can't refresh %s: %s. To give that up, call refresh_clone with discard_changes => true".formatted(target.qualifiedName(), change));
    }

    public TrinoException cannotReplace(String reason)
    {
        return new TrinoException(DELTA_CLONE_CANNOT_REPLACE, "Can't replace %s: %s".formatted(target.qualifiedName(), reason));
    }
}
