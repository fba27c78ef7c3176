package io.deltaclone.format.iceberg;

import com.google.common.collect.Streams;
import io.trino.spi.TrinoException;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.util.SnapshotUtil;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_REF_NOT_FOUND;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_VERSION_NOT_FOUND;

/**
 * The branches and tags of an Iceberg table.
 */
public final class IcebergRefs
{
    private static final int NAMES_IN_MESSAGE = 10;

    private IcebergRefs() {}

    /**
     * The table's own spelling of a name that was typed in any letter case.
     */
    public static String spelling(IcebergTable table, String typed)
    {
        List<String> alike = Stream.concat(Stream.of(SnapshotRef.MAIN_BRANCH), names(table)).filter(typed::equalsIgnoreCase).toList();
        return alike.size() == 1 ? alike.getFirst() : typed;
    }

    /**
     * As in Iceberg, a branch has the table's present schema, and a tag that of its snapshot. Empty if there is no such ref.
     */
    public static Optional<IcebergSnapshot> find(IcebergTable table, String name)
    {
        return Optional.ofNullable(table.metadata().ref(name))
                // A guard can't be read
                .filter(_ -> !SourceGuards.isGuardTag(name))
                .map(ref -> {
                    IcebergSnapshot head = table.atSnapshot(ref.snapshotId());
                    return ref.isBranch() ? new IcebergSnapshot(table, head.snapshot(), table.metadata().schema()) : head;
                });
    }

    public static IcebergSnapshot head(IcebergTable table, String name)
    {
        return find(table, name).orElseThrow(() -> {
            List<String> others = Stream.concat(Stream.of(SnapshotRef.MAIN_BRANCH), names(table).limit(NAMES_IN_MESSAGE)).toList();
            return new TrinoException(DELTA_CLONE_REF_NOT_FOUND, ("The Iceberg table at %s has no branch or tag '%s'. Its $refs has %s. "
                    + "If the ref was dropped, its clones may hold the last of its rows: keep a deep_clone of them before you refresh "
                    + "them from another ref").formatted(table.root(), name, others));
        });
    }

    /**
     * The newest snapshot in a ref's history that passes the test, with the schema that the table had then.
     *
     * @param wanted completes "has no snapshot"
     */
    public static IcebergSnapshot inHistory(IcebergTable table, String name, Predicate<Snapshot> test, String wanted)
    {
        return history(head(table, name)).filter(test).findFirst()
                .map(snapshot -> table.atSnapshot(snapshot.snapshotId()))
                .orElseThrow(() -> new TrinoException(DELTA_CLONE_VERSION_NOT_FOUND, ("The branch or tag '%s' of the Iceberg table at %s "
                        + "has no snapshot %s; it may have expired. Follow parent_id in the table's $snapshots to find one")
                        .formatted(name, table.root(), wanted)));
    }

    /**
     * Empty if the ref is gone, or its history does not lead back to that snapshot.
     *
     * @param ref empty for main
     */
    public static Optional<Long> snapshotsSince(IcebergTable table, Optional<String> ref, long id)
    {
        if (ref.isEmpty()) {
            return table.snapshotsSince(id);
        }
        return find(table, ref.get())
                .map(head -> (long) history(head).map(Snapshot::snapshotId).toList().indexOf(id))
                .filter(count -> count >= 0);
    }

    // Newest first.
    private static Stream<Snapshot> history(IcebergSnapshot head)
    {
        return Streams.stream(SnapshotUtil.ancestorsOf(head.id(), head.table().metadata()::snapshot));
    }

    private static Stream<String> names(IcebergTable table)
    {
        return table.metadata().refs().keySet().stream()
                .filter(name -> !name.equals(SnapshotRef.MAIN_BRANCH) && !SourceGuards.isGuardTag(name))
                .sorted();
    }
}
