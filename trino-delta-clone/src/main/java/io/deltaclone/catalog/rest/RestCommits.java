package io.deltaclone.catalog.rest;

import io.deltaclone.error.Failures;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.format.iceberg.PurgeableGuards;
import io.trino.spi.TrinoException;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.responses.LoadTableResponse;

import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * The three requests that change a REST catalog. After a failure other than {@code DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN} nothing has
 * changed.
 */
record RestCommits(String catalog, RestServer server)
{
    private enum Outcome
    {
        ACKNOWLEDGED,
        FOUND_DONE,
        CONFLICT,
    }

    // The server numbers the fields of a table that it creates anew, and borrowed files know them by the source's numbers.
    void register(TableIdentifier id, IcebergTable table)
    {
        PurgeableGuards.rewriteFirst(table);
        Outcome outcome = send(
                "creating",
                id,
                () -> server.register(id, table.metadata().metadataFileLocation()),
                found -> found.filter(made -> beganAs(made, table)).isPresent());
        if (outcome == Outcome.CONFLICT) {
            throw new TrinoException(TRANSACTION_CONFLICT, ("Can't create %s.%s: a table or view has that name, or the schema is gone. "
                    + "Look at it with the Iceberg connector").formatted(catalog, id));
        }
    }

    // Two runs of one statement give the table the same id, but each has its own snapshot, and deletes the other's metadata if it wins.
    private static boolean beganAs(TableMetadata found, IcebergTable first)
    {
        return first.id().equals(found.uuid())
                && first.current().snapshot().stream().allMatch(own -> found.snapshot(own.snapshotId()) != null);
    }

    /**
     * @return false if another commit got in first, or the table has lost its name
     */
    boolean update(TableIdentifier id, IcebergTable base, TableMetadata next)
    {
        RestUpdate update = new RestUpdate(base.metadata(), PurgeableGuards.adapt(base, next));
        UpdateTableRequest request = update.toRequest(catalog + "." + id);
        // No requirement covers properties or new branches, so the whole table is compared once more
        Optional<LoadTableResponse> unchanged = RestFailures.guard(catalog, () -> server.load(id))
                .filter(now -> Objects.equals(now.tableMetadata().metadataFileLocation(), base.metadata().metadataFileLocation()));
        return unchanged.isPresent() && Outcome.CONFLICT != send(
                "committing to",
                id,
                () -> server.update(id, unchanged.get().config(), request),
                found -> found.filter(update::showsIn).isPresent());
    }

    /**
     * @return false if the request failed and yet the name is gone
     */
    boolean drop(TableIdentifier id)
    {
        Outcome outcome = send("dropping", id, () -> server.drop(id), Optional::isEmpty);
        if (outcome == Outcome.CONFLICT) {
            throw new TrinoException(TRANSACTION_CONFLICT, "%s.%s was changed while it was being dropped. Run the statement again"
                    .formatted(catalog, id));
        }
        return outcome == Outcome.ACKNOWLEDGED;
    }

    // A client or a proxy that lost its answer and tried again may even be refused because of its own first try.
    private Outcome send(String doing, TableIdentifier id, Runnable request, Predicate<Optional<TableMetadata>> tookEffect)
    {
        try {
            request.run();
            return Outcome.ACKNOWLEDGED;
        }
        catch (RuntimeException failure) {
            try {
                if (tookEffect.test(server.load(id).map(LoadTableResponse::tableMetadata))) {
                    return Outcome.FOUND_DONE;
                }
            }
            catch (RuntimeException e) {
                failure.addSuppressed(e);
                throw outcomeUnknown(doing, id, failure);
            }
            if (RestFailures.isConflict(failure)) {
                return Outcome.CONFLICT;
            }
            throw RestFailures.isRefusal(failure) ? RestFailures.describe(catalog, failure) : outcomeUnknown(doing, id, failure);
        }
    }

    private TrinoException outcomeUnknown(String doing, TableIdentifier id, RuntimeException failure)
    {
        return new TrinoException(DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN, ("The REST catalog %s failed while %s %s: %s. "
                + "No file has been deleted. Run the statement again")
                .formatted(catalog, doing, id, Failures.rootReason(failure)), failure);
    }
}
