package io.deltaclone.operation.lineage;

import com.google.common.primitives.Longs;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.protect.entry.Keys;
import io.deltaclone.table.action.CommitSummary;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.connector.SchemaTableName;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What the commit by which a clone last took a version from its source says of that moment.
 *
 * @param name the clone's, without its schema; empty for a commit of an earlier release
 * @param original identifies the source's commit that it repeats, in a clone with history
 */
public record RefreshCommit(Instant time, Optional<String> name, Optional<String> original)
{
    private static final String TIME = "clone.copiedAt";
    private static final String NAME = "clone.name";
    private static final String ORIGINAL = "clone.original";

    public static Map<String, String> tags(SchemaTableName clone)
    {
        return Map.of(NAME, clone.getTableName());
    }

    /**
     * For a commit that repeats one of the source's, and so bears that one's time.
     */
    public static Map<String, String> tags(SchemaTableName clone, CommitSummary original)
    {
        return Map.of(NAME, clone.getTableName(), TIME, Long.toString(System.currentTimeMillis()), ORIGINAL, identify(original));
    }

    /**
     * Empty if that commit has left the log.
     */
    public static Optional<RefreshCommit> last(Snapshot clone, Lineage lineage)
    {
        long newest = Math.min(clone.version(), lineage.baseVersion() + (lineage.baseInSource() ? 1 : 0));
        try (Stream<CommitSummary> newestFirst = clone.log().history(0, newest)) {
            return newestFirst.flatMap(commit -> of(commit).stream()).findFirst();
        }
    }

    private static Optional<RefreshCommit> of(CommitSummary commit)
    {
        Map<String, String> tags = commit.info().map(info -> info.map("tags")).orElse(Map.of());
        return Optional.ofNullable(tags.get(TIME)).map(Longs::tryParse).map(Instant::ofEpochMilli)
                .or(() -> Optional.of(commit.timestamp()).filter(_ -> CloneCommits.isClone(commit)))
                .map(time -> new RefreshCommit(time, Optional.ofNullable(tags.get(NAME)), Optional.ofNullable(tags.get(ORIGINAL))));
    }

    public static String identify(CommitSummary commit)
    {
        return Keys.of(commit.info().map(info -> info.json().toString()).orElse(""));
    }
}
