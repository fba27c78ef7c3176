package io.deltaclone.operation.merge.row;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import io.deltaclone.operation.merge.side.Role;
import io.deltaclone.operation.merge.side.Side;
import io.deltaclone.operation.merge.side.Sides;
import io.deltaclone.scan.diff.ChangedRows;
import io.deltaclone.scan.skipping.DataFile;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.file.FileIdentity;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.deltaclone.table.file.FileQuery;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The rows that a merge looks at. Each stream gives the same parts under the same numbers, and must be closed.
 */
final class Scope
{
    private final Sides sides;
    private final Map<Role, FileKeySet> files;
    private final Function<Scope, Stream<Unnumbered>> parts;

    private record Unnumbered(Side side, ChangedRows rows, Set<Role> roles) {}

    private Scope(Sides sides, Map<Role, FileKeySet> files, Function<Scope, Stream<Unnumbered>> parts)
    {
        this.sides = sides;
        this.files = files;
        this.parts = parts;
    }

    /**
     * What the incoming side has lost and gained, and the target's files to which those rows can have moved. That is enough to show
     * that a merge has no conflict, but not that it has one.
     */
    static Scope narrow(Sides sides)
    {
        Map<Role, FileKeySet> files = Maps.toMap(List.of(Role.values()), role -> keys(sides.side(role), FileIdentity::ofRows));
        FileKeySet incomingData = keys(sides.incoming(), FileIdentity::ofData);
        return new Scope(sides, files, scope -> scope.changesAndCandidates(incomingData));
    }

    /**
     * Every file in which any two sides differ.
     *
     * @param alsoShared picks more among the files that all three have
     */
    Scope widen(Optional<Predicate<AddFile>> alsoShared)
    {
        FileQuery query = alsoShared.isPresent() ? FileQuery.ALL : FileQuery.WITHOUT_STATS;
        Predicate<AddFile> wanted = add -> holders(sides.target(), add).size() < Role.values().length
                || alsoShared.filter(picks -> picks.test(add)).isPresent();
        boolean sharesReads = haveSameFields();
        return new Scope(sides, files, _ -> Streams.concat(
                sides.target().table().files(query).filter(wanted).map(add -> whole(sides.target(), add))
                        .flatMap(part -> sharesReads || part.roles().size() != 2 ? Stream.of(part) : forEachSide(part)),
                files(sides.incoming(), roles -> !roles.contains(Role.TARGET)).map(add -> whole(sides.incoming(), add)),
                files(sides.base(), roles -> roles.size() == 1).map(add -> whole(sides.base(), add))));
    }

    Stream<Part> parts()
    {
        AtomicInteger next = new AtomicInteger();
        return parts.apply(this).map(part -> new Part(next.getAndIncrement(), part.side(), part.rows(), part.roles()));
    }

    private Stream<Unnumbered> changesAndCandidates(FileKeySet incomingData)
    {
        Side base = sides.base();
        Side incoming = sides.incoming();
        Side target = sides.target();
        // A file that the incoming side has given up, and the target has not, is read once for both
        boolean sharesReads = haveSameFields();
        BiPredicate<Side, AddFile> readForBoth = (side, add) -> sharesReads
                && holders(side, add).equals(Set.of(Role.BASE, Role.TARGET))
                && !incomingData.contains(FileIdentity.ofData(side.root(), add));
        Stream<ChangedRows> changes = ChangedRows.between(
                base.root(),
                () -> files(base, roles -> !roles.contains(Role.INCOMING)).filter(add -> !readForBoth.test(base, add)),
                incoming.root(),
                () -> files(incoming, roles -> !roles.contains(Role.BASE)));
        return Stream.concat(
                changes.map(rows -> rows.gained()
                        ? new Unnumbered(incoming, rows, Set.of(Role.INCOMING))
                        : new Unnumbered(base, rows, Set.of(Role.BASE))),
                files(target, roles -> roles.size() < Role.values().length).map(add -> new Unnumbered(
                        target,
                        Part.allRows(target, DataFile.of(add)),
                        readForBoth.test(target, add) ? Set.of(Role.BASE, Role.TARGET) : Set.of(Role.TARGET))));
    }

    // A file may hold a column that one side has dropped and another has not, and then has other rows for each.
    private boolean haveSameFields()
    {
        return Stream.of(Role.values()).map(role -> sides.side(role).physicalNames()).distinct().count() == 1;
    }

    private Stream<Unnumbered> forEachSide(Unnumbered part)
    {
        return part.roles().stream().map(role -> new Unnumbered(sides.side(role), part.rows(), Set.of(role)));
    }

    private Unnumbered whole(Side side, AddFile add)
    {
        return new Unnumbered(side, Part.allRows(side, DataFile.of(add)), holders(side, add));
    }

    private Stream<AddFile> files(Side side, Predicate<Set<Role>> heldBy)
    {
        return side.table().files(FileQuery.WITHOUT_STATS).filter(add -> heldBy.test(holders(side, add)));
    }

    private Set<Role> holders(Side side, AddFile add)
    {
        FileKey key = FileIdentity.ofRows(side.root(), add);
        return Sets.immutableEnumSet(Maps.filterValues(files, keys -> keys.contains(key)).keySet());
    }

    private static FileKeySet keys(Side side, BiFunction<StoragePath, AddFile, FileKey> identity)
    {
        FileKeySet keys = new FileKeySet();
        try (Stream<AddFile> adds = side.table().files(FileQuery.WITHOUT_STATS)) {
            adds.forEach(add -> keys.add(identity.apply(side.root(), add)));
        }
        return keys;
    }
}
