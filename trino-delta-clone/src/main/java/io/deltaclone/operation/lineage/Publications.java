package io.deltaclone.operation.lineage;

import com.google.common.hash.Hashing;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.table.FileComparison;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.CommitSummary;
import io.deltaclone.table.action.SetTransaction;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.lineage.Lineage;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * What a source records of one clone's publishes. A publish commits to the source first, so the set-transaction there outranks what the
 * clone says of itself.
 */
public final class Publications
{
    public static final String OPERATION = "PUBLISH";

    /**
     * A parameter of a publish that has found changes in the source, and kept them.
     */
    public static final String DIVERGED = "sourceHadChanged";
    private static final String PREFIX = "clone.published.";
    // A copy of a clone's folder has the same id and the same version numbers. So a second set-transaction identifies the very commit
    private static final String FINGERPRINT = ".commit";

    private final Snapshot clone;
    private final Lineage lineage;
    private final Snapshot source;
    private final Optional<SetTransaction> own;
    private final Optional<SetTransaction> ofCopy;

    private Publications(Snapshot clone, Lineage lineage, Snapshot source, Optional<SetTransaction> own, Optional<SetTransaction> ofCopy)
    {
        this.clone = clone;
        this.lineage = lineage;
        this.source = source;
        this.own = own;
        this.ofCopy = ofCopy;
    }

    public static Publications of(Snapshot clone, Lineage lineage, Snapshot source)
    {
        String application = PREFIX + lineage.tableId();
        List<SetTransaction> marks;
        try (Stream<SetTransaction> all = transactions(source, lineage)) {
            marks = all.filter(mark -> mark.appId().startsWith(application)).toList();
        }
        Optional<SetTransaction> latest = marks.stream().filter(mark -> mark.appId().equals(application)).findFirst();
        // Release 0.1.0 wrote no fingerprint, and leaves an older one lying
        Optional<SetTransaction> ofCopy = latest.filter(mark -> marks.stream()
                .filter(other -> other.appId().equals(application + FINGERPRINT) && other.lastUpdated().equals(mark.lastUpdated()))
                .anyMatch(other -> fingerprint(clone, mark.version())
                        .map(found -> found != other.version())
                        .orElseGet(() -> mark.version() > clone.log().latest().version())));
        return new Publications(clone, lineage, source, latest.filter(_ -> ofCopy.isEmpty()), ofCopy);
    }

    /**
     * The actions by which a source records that it holds this version of the clone.
     */
    public static List<SetTransaction> marks(Snapshot clone)
    {
        OptionalLong now = OptionalLong.of(System.currentTimeMillis());
        String application = PREFIX + clone.tableId();
        return Stream.concat(
                        Stream.of(new SetTransaction(application, clone.version(), now)),
                        fingerprint(clone, clone.version()).map(found -> new SetTransaction(application + FINGERPRINT, found, now))
                                .stream())
                .toList();
    }

    public static Optional<SetTransaction> latestMark(Snapshot source, Snapshot clone)
    {
        return Optional.ofNullable(source.transactions().get(PREFIX + clone.tableId()));
    }

    public static boolean isMark(SetTransaction transaction)
    {
        return transaction.appId().startsWith(PREFIX) || transaction.appId().startsWith(Detours.APPLICATION_PREFIX);
    }

    /**
     * The last version of the clone that the source is known to have had.
     */
    public long baseVersion()
    {
        long marked = own.map(SetTransaction::version).orElse(-1L);
        // A publish and a refresh have merged the same version at once. The source then has all that the refresh made
        return marked == lineage.baseVersion() && isNewerThanMerge() ? marked + 1 : Math.max(lineage.baseVersion(), marked);
    }

    /**
     * Whether the source has taken a version of the clone that lies before the base, unseen by the refresh that made that base.
     */
    public boolean isCrossedByRefresh()
    {
        return own.filter(mark -> mark.version() < lineage.baseVersion()).isPresent() && isNewerThanMerge();
    }

    private boolean isNewerThanMerge()
    {
        long merged = lineage.sourceVersion();
        return lineage.baseInSource()
                && merged < source.version()
                && merged >= source.log().earliestVersion()
                && !own.equals(latestMark(source.log().atVersion(merged), clone));
    }

    /**
     * Whether a copy of the clone's folder has published since the clone last equalled the source. It may have overwritten the only
     * record of this clone's own publish.
     */
    public boolean isOvertakenByCopy()
    {
        long known = lineage.sourceVersion();
        return ofCopy.filter(mark -> known > source.version()
                || known < source.log().earliestVersion()
                || !mark.equals(source.log().atVersion(known).transactions().get(mark.appId()))).isPresent();
    }

    /**
     * A phrase for the commit that may have taken the last publish out of the source again, so that only the clone has it.
     */
    public Optional<String> undoing()
    {
        return own.filter(mark -> mark.version() >= lineage.baseVersion())
                .flatMap(this::undoing)
                .filter(_ -> !lineage.filter().stream().allMatch(filter -> filter.fits(source.definition()))
                        || !FileComparison.ofVersions(
                        CloneBase.load(clone, Math.min(baseVersion(), clone.version()), clone.root()),
                        source.through(lineage.filter())).isEmpty());
    }

    private Optional<String> undoing(SetTransaction mark)
    {
        List<CommitSummary> overwrites = new ArrayList<>();
        Map<Long, CommitSummary> newestReverts = new HashMap<>();
        long publishedIn = lineage.sourceVersion();
        try (Stream<CommitSummary> newestFirst = source.log().history(lineage.sourceVersion() + 1, source.version())) {
            for (CommitSummary commit : (Iterable<CommitSummary>) newestFirst::iterator) {
                if (bringsPublishedRows(commit, mark)) {
                    publishedIn = commit.version();
                    break;
                }
                Reversal.recordedIn(commit).ifPresent(revert -> newestReverts.putIfAbsent(revert.original(), commit));
                if (CloneCommits.overwrites(commit) && undoingRevert(newestReverts, commit.version()).isEmpty()) {
                    overwrites.add(commit);
                }
            }
        }
        long since = publishedIn;
        return overwrites.reversed().stream()
                .filter(commit -> CloneCommits.versionTakenFrom(source.tableId(), source, commit).filter(version -> version >= since)
                        .isEmpty())
                .map(commit -> "the source was restored or replaced in its version %s, which may have undone what the clone had published"
                        .formatted(commit.version()))
                .findFirst()
                .or(() -> undoingRevert(newestReverts, since).map(
                        "the source's version %s reverted the clone's last publish (revert that to have it back)"::formatted));
    }

    private static Optional<Long> undoingRevert(Map<Long, CommitSummary> newestReverts, long original)
    {
        return Optional.ofNullable(newestReverts.get(original))
                .filter(commit -> Reversal.recordedIn(commit).filter(Reversal::undoes).isPresent())
                .map(CommitSummary::version);
    }

    private boolean bringsPublishedRows(CommitSummary commit, SetTransaction mark)
    {
        if (CloneCommits.versionTakenFrom(clone.tableId(), source, commit).filter(version -> version >= mark.version()).isPresent()) {
            return true;
        }
        if (!CloneCommits.isClone(commit) && !CloneCommits.hasOperation(commit, OPERATION)) {
            return false;
        }
        try (Stream<Action> actions = source.log().readCommit(commit.version())) {
            return actions.anyMatch(mark::equals);
        }
    }

    /**
     * The source's set-transactions, newest first, among them all that it has gained since the clone point. The stream must be closed.
     */
    static Stream<SetTransaction> transactions(Snapshot source, Lineage lineage)
    {
        Stream<SetTransaction> current = source.transactions().values().stream();
        // Where checkpoints drop old set-transactions, the commits still have them
        if (!source.definition().metadata().configuration().containsKey(TableSetting.TRANSACTION_RETENTION.key())) {
            return current;
        }
        return Stream.concat(current, source.log().history(lineage.sourceVersion() + 1, source.version())
                .flatMap(commit -> source.log().readCommit(commit.version()))
                .filter(SetTransaction.class::isInstance)
                .map(SetTransaction.class::cast));
    }

    private static Optional<Long> fingerprint(Snapshot clone, long version)
    {
        try (Stream<CommitSummary> commit = clone.log().history(version, version)) {
            return commit.flatMap(found -> found.info().stream())
                    .map(info -> Hashing.sha256().hashString(info.json().toString(), UTF_8).asLong() & Long.MAX_VALUE)
                    .findFirst();
        }
    }
}
