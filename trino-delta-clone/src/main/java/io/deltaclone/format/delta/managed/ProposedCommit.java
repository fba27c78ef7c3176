package io.deltaclone.format.delta.managed;

import com.google.common.io.CountingOutputStream;
import com.google.common.util.concurrent.Uninterruptibles;
import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.managed.ManagedTable.Commit;
import io.deltaclone.kernel.StagedCommitNames;
import io.deltaclone.storage.LogStore;
import io.deltaclone.storage.OutcomeUnknownException;
import io.deltaclone.storage.StagedFile;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A commit that is written under a name of its own, and becomes a version when the catalog ratifies it.
 */
final class ProposedCommit
        implements StagedFile
{
    private static final int MAX_REQUESTS = 4;
    private static final Duration PAUSE = Duration.ofMillis(100);

    private final StagedCommits commits;
    private final Supplier<ManagedTable> catalog;
    private final long version;
    private final Supplier<Proposal> proposal;
    private final Consumer<Commit> onRatified;
    private final String name;
    private final StagedFile file;
    private final CountingOutputStream output;

    private ManagedTable table;
    // Set while the catalog may have ratified the commit, or still may
    private @Nullable Exception doubt;
    private Optional<Commit> unratified = Optional.empty();

    /**
     * @param catalog gives the table as it is at that moment
     */
    ProposedCommit(
            LogStore plain,
            ManagedTable table,
            Supplier<ManagedTable> catalog,
            long version,
            Supplier<Proposal> proposal,
            Consumer<Commit> onRatified)
            throws IOException
    {
        this.commits = new StagedCommits(plain);
        this.table = table;
        this.catalog = catalog;
        this.version = version;
        this.proposal = proposal;
        this.onRatified = onRatified;
        this.name = StagedCommitNames.random(version);
        this.file = plain.stage(StagedCommitNames.FOLDER + "/" + name);
        this.output = new CountingOutputStream(file.output());
    }

    @Override
    public OutputStream output()
    {
        return output;
    }

    @Override
    public void publish()
    {
        throw new UnsupportedOperationException("A commit never replaces another");
    }

    @Override
    public boolean publishIfAbsent()
            throws IOException
    {
        if (table.latestVersion() >= version) {
            return false;
        }
        Commit commit = new Commit(version, name, output.getCount(), Instant.now());
        unratified = Optional.of(commit);
        file.publish();
        if (!ratify(commit)) {
            return false;
        }
        unratified = Optional.empty();
        doubt = null;
        onRatified.accept(commit);
        return true;
    }

    // The catalog ratifies each version once, so the same proposal can be sent again. That is also the only way to settle a request which
    // may still be under way: it can do no harm once the version is taken.
    private boolean ratify(Commit commit)
            throws OutcomeUnknownException
    {
        for (int request = 1; ; request++) {
            if (send(commit)) {
                return true;
            }
            try {
                // Even a conflict may be with this very commit, if something on the way has repeated the request
                table = catalog.get();
                if (table.latestVersion() >= version) {
                    boolean won = hasWon(commit);
                    doubt = null;
                    return won;
                }
            }
            catch (RuntimeException e) {
                doubt = e;
            }
            if (doubt == null) {
                return false;
            }
            if (request == MAX_REQUESTS) {
                throw new OutcomeUnknownException("its catalog did not answer (%s)".formatted(Failures.rootReason(doubt)), doubt);
            }
            Uninterruptibles.sleepUninterruptibly(PAUSE.multipliedBy((long) request * request));
        }
    }

    private boolean send(Commit commit)
    {
        try {
            return table.propose(commit, proposal.get());
        }
        catch (IOException e) {
            doubt = e;
        }
        catch (RuntimeException e) {
            // A refusal says nothing of an earlier request
            if (doubt == null) {
                throw e;
            }
        }
        return false;
    }

    private boolean hasWon(Commit commit)
    {
        return table.unpublished().stream()
                .filter(winner -> winner.version() == version)
                .findFirst()
                .map(winner -> winner.fileName().equals(name))
                .orElseGet(() -> commits.isPublishedAs(commit));
    }

    @Override
    public void close()
            throws IOException
    {
        file.close();
        if (unratified.isPresent() && doubt == null) {
            commits.plain().delete(List.of(commits.fileOf(unratified.get())));
        }
    }
}
