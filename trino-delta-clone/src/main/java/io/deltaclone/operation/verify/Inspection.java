package io.deltaclone.operation.verify;

import com.google.common.base.Suppliers;
import com.google.common.collect.Streams;
import io.deltaclone.operation.verify.Reading.Trust;
import io.deltaclone.storage.Storage;
import io.deltaclone.table.file.Checksums;
import io.deltaclone.table.file.CopyNames;
import io.trino.parquet.ParquetReaderOptions;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * Judges one of a table's files, and finds a twin that can take its place. Relatives are asked only where the file's own checksums don't
 * settle it, so that a healthy replica can be verified while its source is down. Not thread-safe.
 */
final class Inspection
{
    private final LoggedFile file;
    private final Place place;
    private final Twins twins;
    private final Troubles troubles;
    private final ParquetReaderOptions options;
    private final Supplier<Optional<Integer>> ownChecksum;

    /**
     * @param onRelativesWord whether the file shows no fault by itself
     */
    record Verdict(Problem problem, boolean onRelativesWord) {}

    Inspection(Storage storage, LoggedFile file, Twins twins, Troubles troubles, ParquetReaderOptions options)
    {
        this.file = file;
        this.place = new Place(storage, file.path());
        this.twins = twins;
        this.troubles = troubles;
        this.options = options;
        this.ownChecksum = Suppliers.memoize(() -> file.checksum().or(() -> recordOf(new Place(storage, file.path()), troubles)));
    }

    LoggedFile file()
    {
        return file;
    }

    /**
     * Empty if the file is sound.
     */
    Optional<Verdict> judge(Level level)
    {
        Reading own = read(place, level);
        if (own.problem().isPresent() || level != Level.CONTENT) {
            return own.problem().map(problem -> new Verdict(problem, false));
        }
        if (ownChecksum.get().isPresent()) {
            return ownChecksum.get().filter(known -> known != own.checksum()).map(_ -> new Verdict(Problem.BAD_CHECKSUM, false));
        }
        return own.trust() == Trust.PROVEN ? Optional.empty() : askRelatives(own).map(problem -> new Verdict(problem, true));
    }

    private Optional<Problem> askRelatives(Reading own)
    {
        Set<Integer> recorded = knownChecksums();
        if (recorded.size() > 1) {
            return Optional.of(Problem.DIFFERS);
        }
        if (!recorded.isEmpty()) {
            return recorded.contains(own.checksum()) ? Optional.empty() : Optional.of(Problem.BAD_CHECKSUM);
        }
        List<Reading> witnesses = witnesses();
        if (witnesses.isEmpty()) {
            // A copy that we made would have a checksum, so what has its name may have been put there since
            return own.trust() == Trust.WHOLE && !isPlainCopy() ? Optional.empty() : Optional.of(Problem.UNVERIFIED);
        }
        if (witnesses.stream().allMatch(witness -> witness.checksum() == own.checksum())) {
            return Optional.empty();
        }
        return Optional.of(witnesses.getFirst().trust() == Trust.PROVEN ? Problem.BAD_CHECKSUM : Problem.DIFFERS);
    }

    /**
     * A twin that is sound as far as the level shows. At {@link Level#CONTENT} it also matches all that is known of the file.
     */
    Optional<Reading> donor(Problem problem, Level level)
    {
        if (problem == Problem.DIFFERS || problem == Problem.UNVERIFIED) {
            return Optional.empty();
        }
        if (level != Level.CONTENT) {
            return soundTwins(level).findFirst();
        }
        Set<Integer> known = knownChecksums();
        if (!known.isEmpty()) {
            return soundTwins(level).filter(twin -> known.equals(Set.of(twin.checksum()))).findFirst();
        }
        List<Reading> witnesses = witnesses();
        // A file that could not be read may be sound, and so gives way only to one that surely is
        return witnesses.stream().findFirst().filter(first -> first.trust() == Trust.PROVEN
                || (problem != Problem.UNREADABLE && witnesses.stream().allMatch(other -> other.checksum() == first.checksum())));
    }

    /**
     * The file's own, or else those that its copies have recorded.
     */
    private Set<Integer> knownChecksums()
    {
        return ownChecksum.get().map(Set::of).orElseGet(() -> twins.copies(file).stream()
                .flatMap(copy -> recordOf(copy, troubles).stream())
                .collect(toImmutableSet()));
    }

    /**
     * The first twin that is proven, or else all that show no fault.
     */
    private List<Reading> witnesses()
    {
        List<Reading> sound = new ArrayList<>();
        for (Place twin : twins.all(file)) {
            Reading reading = read(twin, Level.CONTENT);
            if (reading.trust() == Trust.PROVEN) {
                return List.of(reading);
            }
            if (reading.problem().isEmpty()) {
                sound.add(reading);
            }
        }
        return sound;
    }

    private Stream<Reading> soundTwins(Level level)
    {
        return Streams.stream(twins.all(file)).map(twin -> read(twin, level)).filter(twin -> twin.problem().isEmpty());
    }

    private Reading read(Place where, Level level)
    {
        boolean askStore = level == Level.CONTENT && ownChecksum.get().isEmpty();
        return troubles.attempt(where.path(), () -> Reading.of(where, file, level, askStore, options))
                .orElseGet(() -> Reading.faulty(where, Problem.UNREADABLE));
    }

    private boolean isPlainCopy()
    {
        return CopyNames.isCopy(file.path()) && !CopyNames.isSymbolicLink(file.path());
    }

    private static Optional<Integer> recordOf(Place copy, Troubles troubles)
    {
        return troubles.attempt(copy.path(), () -> Checksums.recorded(copy.storage(), copy.path())).flatMap(checksum -> checksum);
    }
}
