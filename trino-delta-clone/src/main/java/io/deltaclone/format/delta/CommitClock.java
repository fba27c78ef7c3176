package io.deltaclone.format.delta;

import com.google.common.collect.Comparators;
import io.deltaclone.format.delta.json.ActionKind;
import io.deltaclone.format.delta.json.ActionQuery;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.CommitInfo;
import io.deltaclone.table.action.CommitSummary;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The times of a table's commits: in-commit timestamps from the version that switched them on, file times before it.
 */
final class CommitClock
{
    private final LogFiles files;
    private final long firstStamped;

    CommitClock(LogFiles files, TableDefinition latest)
    {
        this.files = files;
        this.firstStamped = latest.hasInCommitTimestamps()
                ? latest.setting(TableSetting.IN_COMMIT_TIMESTAMPS_SINCE_VERSION)
                : Long.MAX_VALUE;
    }

    Instant timeOf(long version, StoredFile commit)
    {
        return version >= firstStamped ? summarize(version, commit, fileTime(commit)).timestamp() : fileTime(commit);
    }

    CommitSummary summarize(long version, StoredFile commit, Instant fileTime)
    {
        try (Stream<Action> actions = files.read(commit, ActionQuery.of(ActionKind.COMMIT_INFO)).stream()) {
            Optional<CommitInfo> info = actions.findFirst().map(CommitInfo.class::cast);
            OptionalLong stamp = info.map(CommitInfo::inCommitTimestamp).orElse(OptionalLong.empty());
            return new CommitSummary(version, version >= firstStamped && stamp.isPresent() ? Instant.ofEpochMilli(stamp.getAsLong()) : fileTime, info);
        }
    }

    /**
     * File times need not rise with the version, so each is moved to after its predecessor's, as Spark does.
     */
    static NavigableMap<Long, Instant> risingFileTimes(SortedMap<Long, StoredFile> commits)
    {
        NavigableMap<Long, Instant> times = new TreeMap<>();
        commits.forEach((version, commit) -> times.put(
                version,
                times.isEmpty() ? fileTime(commit) : Comparators.max(fileTime(commit), times.lastEntry().getValue().plusMillis(1))));
        return times;
    }

    Optional<Long> lastVersionUpTo(Instant instant, NavigableMap<Long, StoredFile> commits)
    {
        List<Map.Entry<Long, StoredFile>> stamped = List.copyOf(commits.tailMap(firstStamped).entrySet());
        int low = 0;
        int high = stamped.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (timeOf(stamped.get(middle).getKey(), stamped.get(middle).getValue()).isAfter(instant)) {
                high = middle;
            }
            else {
                low = middle + 1;
            }
        }
        if (low > 0) {
            return Optional.of(stamped.get(low - 1).getKey());
        }
        return risingFileTimes(commits.headMap(firstStamped)).reversed().entrySet().stream()
                .filter(commit -> !commit.getValue().isAfter(instant))
                .map(Map.Entry::getKey)
                .findFirst();
    }

    private static Instant fileTime(StoredFile commit)
    {
        return commit.lastModified().truncatedTo(ChronoUnit.MILLIS);
    }
}
