package io.deltaclone.format.delta;

import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.DomainMetadata;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.action.RemoveFile;
import io.deltaclone.table.action.SetTransaction;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.trino.spi.TrinoException;
import org.jspecify.annotations.Nullable;

import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_APPEND_ONLY;

/**
 * What a transaction reads and changes, as far as other writers could get in its way.
 */
record Footprint(
        Optional<Predicate<Map<String, @Nullable String>>> partitionsRead,
        FileKeySet removedFiles,
        Set<String> applications,
        Set<String> domains,
        Isolation isolation,
        boolean isBlindAppend)
{
    enum Isolation
    {
        SERIALIZABLE("Serializable"),
        WRITE_SERIALIZABLE("WriteSerializable"),
        SNAPSHOT("SnapshotIsolation");

        private final String label;

        Isolation(String label)
        {
            this.label = label;
        }

        String label()
        {
            return label;
        }
    }

    static Footprint creation()
    {
        return new Footprint(Optional.empty(), new FileKeySet(), Set.of(), Set.of(), Isolation.SERIALIZABLE, false);
    }

    /**
     * Also refuses to take rows from an append-only table.
     */
    static Footprint of(Snapshot base, Optional<Predicate<Map<String, @Nullable String>>> partitionsRead, boolean changesDefinition, Supplier<Stream<Action>> actions)
    {
        boolean appendOnly = base.definition().setting(TableSetting.APPEND_ONLY);
        FileKeySet removedFiles = new FileKeySet();
        Set<String> applications = new HashSet<>();
        Set<String> domains = new HashSet<>();
        Set<Boolean> dataChanges = new HashSet<>();
        try (Stream<Action> stream = actions.get()) {
            stream.forEach(action -> {
                switch (action) {
                    case RemoveFile remove when appendOnly && remove.dataChange() -> throw new TrinoException(
                            DELTA_CLONE_APPEND_ONLY,
                            "The table at %s is append-only, so its rows can't be changed or deleted. Set delta.appendOnly to false first".formatted(base.root()));
                    case RemoveFile remove -> removedFiles.add(FileKey.of(base.root().resolveUri(remove.path())));
                    case SetTransaction transaction -> applications.add(transaction.appId());
                    case DomainMetadata domain -> domains.add(domain.domain());
                    default -> {}
                }
                if (action instanceof FileAction file) {
                    dataChanges.add(file.dataChange());
                }
            });
        }
        // An append can't be thought of as coming later if it was written for the definition that this commit replaces
        Isolation isolation = changesDefinition || base.definition().setting(TableSetting.ISOLATION_LEVEL).equals("serializable") ? Isolation.SERIALIZABLE : Isolation.WRITE_SERIALIZABLE;
        // Moving rows between files is right whatever others have added meanwhile
        boolean onlyMovesRows = !changesDefinition && dataChanges.equals(Set.of(false));
        return new Footprint(partitionsRead, removedFiles, applications, domains, onlyMovesRows ? Isolation.SNAPSHOT : isolation, partitionsRead.isEmpty() && removedFiles.isEmpty());
    }
}
