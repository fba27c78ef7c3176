package io.deltaclone.catalog.unity;

import io.deltaclone.format.delta.managed.ManagedTable;
import io.deltaclone.format.delta.managed.Proposal;
import io.trino.spi.TrinoException;
import io.unitycatalog.client.delta.api.DeltaTablesApi;
import io.unitycatalog.client.delta.model.DeltaAddCommitUpdate;
import io.unitycatalog.client.delta.model.DeltaAssertTableUUID;
import io.unitycatalog.client.delta.model.DeltaCommit;
import io.unitycatalog.client.delta.model.DeltaLoadTableResponse;
import io.unitycatalog.client.delta.model.DeltaSetLatestBackfilledVersionUpdate;
import io.unitycatalog.client.delta.model.DeltaTableUpdate;
import io.unitycatalog.client.delta.model.DeltaUpdateTableRequest;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_COMMIT_REJECTED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_METASTORE_ERROR;
import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNullElse;

/**
 * A catalog-managed table as Unity Catalog's API for Delta clients has shown it.
 */
record UnityManagedTable(UnityApi api, DeltaTablesApi tables, Name name, DeltaLoadTableResponse loaded)
        implements ManagedTable
{
    /**
     * As the server spells it.
     */
    record Name(String schema, String table, String id)
    {
        @Override
        public String toString()
        {
            return schema + "." + table;
        }
    }

    @Override
    public long latestVersion()
    {
        Long version = loaded.getLatestTableVersion();
        if (version == null) {
            throw new TrinoException(
                    DELTA_CLONE_METASTORE_ERROR,
                    "Unity Catalog gives no version for %s. Check the server".formatted(name));
        }
        return version;
    }

    @Override
    public List<Commit> unpublished()
    {
        return requireNonNullElse(loaded.getCommits(), List.<DeltaCommit>of()).stream()
                .map(commit -> new Commit(
                        commit.getVersion(),
                        commit.getFileName(),
                        commit.getFileSize(),
                        Instant.ofEpochMilli(commit.getFileModificationTimestamp())))
                .sorted(comparingLong(Commit::version))
                .toList();
    }

    @Override
    public boolean propose(Commit commit, Proposal proposal)
            throws IOException
    {
        List<DeltaTableUpdate> updates = new ArrayList<>(DefinitionRequests.changes(proposal));
        updates.add(new DeltaAddCommitUpdate().commit(new DeltaCommit()
                .version(commit.version())
                .timestamp(proposal.timestamp())
                .fileName(commit.fileName())
                .fileSize(commit.size())
                .fileModificationTimestamp(commit.lastModified().toEpochMilli())));
        UnityApi.Request<?> request = update(updates);
        try {
            api.sendOnce("commit to " + name, request);
            return true;
        }
        catch (UnityFailure e) {
            if (e.mayHaveTakenEffect()) {
                throw new IOException(e.reason(), e);
            }
            // The table may also have been renamed, or have too many unpublished commits
            if (e.isConflict() || e.isNotFound() || e.isTransient()) {
                return false;
            }
            if (e.isBadRequest()) {
                throw new TrinoException(DELTA_CLONE_COMMIT_REJECTED, ("Unity Catalog rejected version %s of %s: %s. Nothing was changed. "
                        + "Make the change in smaller steps, or in a table with a location")
                        .formatted(commit.version(), name, e.reason()), e);
            }
            throw e;
        }
    }

    @Override
    public void reportPublished(long version)
    {
        List<DeltaTableUpdate> updates = List.of(new DeltaSetLatestBackfilledVersionUpdate().latestPublishedVersion(version));
        try {
            // Saying so twice does no harm
            api.read("note the published commits of " + name, update(updates));
        }
        catch (UnityFailure e) {
            // Another writer has the table locked, or it has lost its name. The next commit reports this again
            if (!e.isConflict() && !e.isNotFound()) {
                throw e;
            }
        }
    }

    private UnityApi.Request<DeltaLoadTableResponse> update(List<DeltaTableUpdate> updates)
    {
        DeltaUpdateTableRequest request = new DeltaUpdateTableRequest()
                .requirements(List.of(new DeltaAssertTableUUID().uuid(UUID.fromString(name.id()))))
                .updates(updates);
        return () -> tables.updateTable(api.catalog(), name.schema(), name.table(), request);
    }
}
