package io.deltaclone.format.delta;

import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.CommitInfo;
import io.deltaclone.table.action.DomainMetadata;
import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.action.Protocol;
import io.deltaclone.table.action.RemoveFile;
import io.deltaclone.table.action.SetTransaction;
import io.deltaclone.table.file.FileKey;
import io.trino.spi.TrinoException;
import org.jspecify.annotations.Nullable;

import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * Decides whether a transaction still holds after the commits that got in before it.
 */
final class ConflictCheck
{
    private final Snapshot known;
    private final Footprint ours;

    ConflictCheck(Snapshot known, Footprint ours)
    {
        this.known = known;
        this.ours = ours;
    }

    static TrinoException conflict(StoragePath table, String reason)
    {
        return new TrinoException(TRANSACTION_CONFLICT, "Conflicting concurrent write to the table at %s: %s. Nothing was changed; run the statement again".formatted(table, reason));
    }

    void checkUpTo(long latestVersion)
    {
        for (long version = known.version() + 1; version <= latestVersion; version++) {
            check(version);
        }
    }

    private void check(long version)
    {
        boolean blindAppend = false;
        Optional<String> addedToWhatWeRead = Optional.empty();
        try (Stream<Action> actions = known.log().readCommit(version)) {
            for (Action action : (Iterable<Action>) actions::iterator) {
                if (action instanceof CommitInfo info) {
                    blindAppend = info.isBlindAppend().orElse(false);
                }
                else if (action instanceof AddFile add && add.dataChange() && wasRead(Optional.of(add.partitionValues()))) {
                    addedToWhatWeRead = Optional.of(add.path());
                }
                else {
                    clash(action).ifPresent(reason -> {
                        throw conflict(known.root(), "version " + version + " " + reason);
                    });
                }
            }
        }
        if (addedToWhatWeRead.isPresent() && !(blindAppend && ours.isolation() == Footprint.Isolation.WRITE_SERIALIZABLE)) {
            throw conflict(known.root(), "version %s added %s to a partition that this statement read".formatted(version, addedToWhatWeRead.get()));
        }
    }

    private Optional<String> clash(Action theirs)
    {
        return Optional.ofNullable(switch (theirs) {
            case Protocol _ -> "changed the protocol";
            case Metadata _ -> "changed the schema or properties";
            case SetTransaction transaction when ours.applications().contains(transaction.appId()) -> "recorded progress of " + transaction.appId();
            case DomainMetadata domain when ours.domains().contains(domain.domain()) -> "changed the domain " + domain.domain();
            case RemoveFile remove when ours.removedFiles().contains(FileKey.of(known.root().resolveUri(remove.path()))) -> "removed %s, which this statement changes too".formatted(remove.path());
            case RemoveFile remove when remove.dataChange() && wasRead(remove.partitionValues()) -> "removed %s, which this statement read".formatted(remove.path());
            default -> null;
        });
    }

    // A remove that does not give its partition could be in any.
    private boolean wasRead(Optional<Map<String, @Nullable String>> partition)
    {
        return ours.isolation() != Footprint.Isolation.SNAPSHOT
                && ours.partitionsRead().filter(read -> partition.map(read::test).orElse(true)).isPresent();
    }
}
