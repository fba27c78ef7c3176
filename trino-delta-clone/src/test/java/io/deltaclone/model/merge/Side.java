package io.deltaclone.model.merge;

import io.trino.spi.QueryId;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The source or the clone, with the state that each of its versions should have.
 */
final class Side
{
    /**
     * @param query the statement that made it, if that made no other commit to this table
     */
    record Commit(int version, State state, Optional<QueryId> query) {}

    final String name;
    final Path folder;
    final List<Commit> commits = new ArrayList<>();
    // The versions that a publish or a refresh made in the clone
    final Set<Integer> baseMoves = new HashSet<>();
    // For each version that has been reverted, the version that did it
    final Map<Integer, Integer> revertedBy = new HashMap<>();
    // The latest refresh without a merge, which may have undone any commit before it
    int lastReplaced;

    Side(String name, Path folder)
    {
        this.name = name;
        this.folder = folder;
    }

    State state()
    {
        return commits.getLast().state();
    }

    int version()
    {
        return commits.size() - 1;
    }

    /**
     * Whether the version has been reverted, by a revert that still stands.
     */
    boolean isUndone(int version)
    {
        return revertedBy.containsKey(version) && !isUndone(revertedBy.get(version));
    }

    State before(Commit commit)
    {
        return commits.get(commit.version() - 1).state();
    }

    /**
     * Whether a statement with nothing to do commits is up to the connector, so the model learns the versions from the log.
     */
    void record(State state, Optional<QueryId> query)
    {
        boolean several = hasVersion(commits.size() + 1);
        while (hasVersion(commits.size())) {
            commits.add(new Commit(commits.size(), state, query.filter(_ -> !several)));
        }
        assertThat(state()).as("%s, which has no new commit", name).isEqualTo(state);
    }

    boolean hasVersion(int version)
    {
        return Files.exists(folder.resolve("_delta_log/%020d.json".formatted(version)));
    }

    @Override
    public String toString()
    {
        return name;
    }
}
