package io.deltaclone.format.delta;

import com.google.common.collect.Maps;
import io.deltaclone.format.delta.json.ActionKind;
import io.deltaclone.format.delta.json.ActionQuery;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.ChangeFile;
import io.deltaclone.table.action.CommitSummary;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.deltaclone.table.file.FileQuery;

import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static java.util.Objects.requireNonNull;

/**
 * A table's commits up to one version, from one listing of its log.
 */
public final class CommitRange
{
    private static final Set<ActionKind> STATE = EnumSet.of(ActionKind.TRANSACTION, ActionKind.DOMAIN);
    private static final Set<ActionKind> FILES = EnumSet.of(ActionKind.ADD, ActionKind.REMOVE, ActionKind.CHANGE_FILE);

    private final Snapshot last;
    private final LogFiles files;
    private final LogListing listing;
    private final NavigableMap<Long, Instant> fileTimes;

    private CommitRange(Snapshot last, LogListing listing, NavigableMap<Long, Instant> fileTimes)
    {
        this.last = last;
        this.files = last.log().files();
        this.listing = listing;
        this.fileTimes = fileTimes;
    }

    public static CommitRange upTo(Snapshot last)
    {
        LogListing listing = last.log().files().listFrom(0);
        return new CommitRange(last, listing, CommitClock.risingFileTimes(listing.commits()));
    }

    public Snapshot last()
    {
        return last;
    }

    /**
     * The oldest version that can be rebuilt, and after which no commit is missing.
     */
    public long oldestVersion()
    {
        long missing = last.version();
        while (listing.commits().containsKey(missing)) {
            missing--;
        }
        return missing < 0 ? 0 : listing.firstCheckpoint(missing, last.version()).orElse(last.version());
    }

    public boolean hasCommit(long version)
    {
        return listing.commits().containsKey(version);
    }

    public Snapshot at(long version)
    {
        if (version == last.version()) {
            return last;
        }
        LogSegment segment = listing.segmentAt(version, files::isWhole);
        return new Snapshot(last.log(), segment, DefinitionLoader.load(files, segment, last.root()));
    }

    public CommitSummary summary(long version)
    {
        return new CommitClock(files, last.definition()).summarize(version, commit(version), requireNonNull(fileTimes.get(version)));
    }

    /**
     * A commit's adds, removes and change files. The stream must be closed.
     */
    public Stream<Action> fileActions(long version)
    {
        return files.read(commit(version), new ActionQuery(FILES, FileQuery.ALL, Optional.empty())).stream();
    }

    /**
     * A commit's set-transactions and domains.
     */
    public List<Action> stateChanges(long version)
    {
        return files.readAll(commit(version), new ActionQuery(STATE, FileQuery.WITHOUT_STATS, Optional.empty()));
    }

    /**
     * The files in the commits that were written after this time, whatever time those give themselves.
     */
    public FileKeySet filesNamedSince(Instant time)
    {
        FileKeySet named = new FileKeySet();
        for (long version : Maps.filterValues(listing.commits(), commit -> commit.lastModified().isAfter(time)).keySet()) {
            try (Stream<Action> actions = fileActions(version)) {
                actions.flatMap(action -> action instanceof ChangeFile change
                                ? Stream.of(last.root().resolveUri(change.path()))
                                : ((FileAction) action).storedFiles(last.root()).stream())
                        .forEach(file -> named.add(FileKey.of(file)));
            }
        }
        return named;
    }

    private StoredFile commit(long version)
    {
        return requireNonNull(listing.commits().get(version), "the commit is outside the range");
    }
}
