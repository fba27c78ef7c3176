package io.deltaclone.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The kinds of step, and how many cards of each there are to make a deck from.
 */
enum Move
{
    CREATE(1, family -> new RowSteps(family).create()),
    CREATE_ICEBERG(1, family -> new RowSteps(family).createIceberg()),
    CREATE_OR_REPLACE(1, family -> new RowSteps(family).createOrReplace()),
    INSERT(10, family -> new RowSteps(family).insert()),
    DELETE(8, family -> new RowSteps(family).delete()),
    UPDATE(4, family -> new RowSteps(family).update()),
    MERGE(2, family -> new RowSteps(family).merge()),
    TRUNCATE(1, family -> new RowSteps(family).truncate()),
    ADD_COLUMN(2, family -> new SchemaSteps(family).addColumn()),
    DROP_COLUMN(1, family -> new SchemaSteps(family).dropColumn()),
    RENAME_COLUMN(1, family -> new SchemaSteps(family).renameColumn()),
    WIDEN_COLUMN(1, family -> new SchemaSteps(family).widenColumn()),
    SET_PROPERTY(1, family -> new SchemaSteps(family).setProperty()),
    SWITCH_MAPPING_ON(1, family -> new SchemaSteps(family).switchMappingOn()),
    SHALLOW_CLONE(5, family -> new CloneSteps(family).create(Depth.SHALLOW)),
    DEEP_CLONE(3, family -> new CloneSteps(family).create(Depth.DEEP)),
    SYMBOLIC_LINK_CLONE(2, family -> new CloneSteps(family).create(Depth.SYMBOLIC)),
    HARD_LINK_CLONE(1, family -> new CloneSteps(family).create(Depth.HARD)),
    CHAIN_OF_CLONES(1, family -> new CloneSteps(family).createChain()),
    ICEBERG_CLONE(3, family -> new IcebergSteps(family).cloneToIceberg()),
    ICEBERG_CLONE_THAT_EXPIRES(1, family -> new IcebergSteps(family).cloneThatExpires()),
    CLONE_AND_REWRITE_ICEBERG_SOURCE(2, family -> new IcebergSteps(family).cloneAndRewriteSource()),
    CLONE_AND_OVERWRITE_ICEBERG_CLONE(1, family -> new IcebergSteps(family).cloneAndOverwrite()),
    REPLACE(4, family -> new CloneSteps(family).replace()),
    RESTORE_VERSION(3, family -> new CloneSteps(family).restoreVersion()),
    RESTORE_BACKUP(4, family -> new CloneSteps(family).restoreBackup()),
    REFRESH(7, family -> new CloneSteps(family).refresh()),
    PUBLISH(6, family -> new PublishSteps(family).publish(false)),
    PUBLISH_MERGE(7, family -> new PublishSteps(family).publish(true)),
    MERGE_INSERTS(1, family -> new PublishSteps(family).mergeInserts()),
    UNDO_PUBLISH(2, family -> new PublishSteps(family).undo()),
    OPTIMIZE(3, family -> new UpkeepSteps(family).optimize()),
    DETACH(3, family -> new UpkeepSteps(family).detach()),
    VACUUM(9, family -> new UpkeepSteps(family).vacuum()),
    EXPIRE_SNAPSHOTS(2, family -> new IcebergSteps(family).expireSnapshots()),
    REMOVE_ORPHAN_FILES(1, family -> new IcebergSteps(family).removeOrphanFiles()),
    RENAME(2, family -> new RenameSteps(family).rename()),
    PROMOTE(2, family -> new RenameSteps(family).promote()),
    EXPIRE(2, family -> new ExpirySteps(family).expire()),
    PRUNE(1, family -> new ExpirySteps(family).prune()),
    DROP_SOURCE_AND_PRUNE(2, family -> new ExpirySteps(family).dropSourceAndPrune()),
    MAINTAIN(3, family -> new ExpirySteps(family).maintain()),
    DROP(1, family -> new DropSteps(family).drop()),
    DROP_WITH_RETENTION(2, family -> new DropSteps(family).dropWithRetention()),
    UNDROP(2, family -> new DropSteps(family).undrop()),
    DIFF(4, family -> new QuerySteps(family).diff()),
    TIME_TRAVEL(4, family -> new QuerySteps(family).timeTravel()),
    CHANGE_FEED(4, family -> new QuerySteps(family).changeFeed()),
    SELECT_ALL(2, family -> new QuerySteps(family).selectAll()),
    LIST_TABLES(1, family -> new QuerySteps(family).listTables());

    static final int DECK_SIZE = 85;

    private final int cards;
    private final Function<Family, Optional<Step>> planner;

    Move(int cards, Function<Family, Optional<Step>> planner)
    {
        this.cards = cards;
        this.planner = planner;
    }

    /**
     * Each deck has every move and favours a few, since some faults need several rare ones in a row.
     */
    static List<Move> shuffledDeck(Family family)
    {
        List<Move> deck = new ArrayList<>(Stream.of(values())
                .filter(move -> family.withIceberg || !(move.needsIceberg() || move == CREATE_ICEBERG))
                .toList());
        List<Move> spare = new ArrayList<>();
        deck.forEach(move -> spare.addAll(Collections.nCopies(move.cards - 1 + (family.oneIn(8) ? 8 : 0), move)));
        Collections.shuffle(spare, family.random);
        deck.addAll(spare.subList(0, DECK_SIZE - deck.size()));
        Collections.shuffle(deck, family.random);
        return deck;
    }

    /**
     * Empty if the family has no table that it suits.
     */
    Optional<Step> plan(Family family)
    {
        return planner.apply(family);
    }

    int newTables()
    {
        return switch (this) {
            case CREATE, CREATE_ICEBERG, SHALLOW_CLONE, DEEP_CLONE, SYMBOLIC_LINK_CLONE, HARD_LINK_CLONE, ICEBERG_CLONE -> 1;
            case ICEBERG_CLONE_THAT_EXPIRES, CLONE_AND_REWRITE_ICEBERG_SOURCE, CLONE_AND_OVERWRITE_ICEBERG_CLONE -> 1;
            case CHAIN_OF_CLONES -> 2;
            default -> 0;
        };
    }

    boolean needsIceberg()
    {
        return switch (this) {
            case ICEBERG_CLONE, ICEBERG_CLONE_THAT_EXPIRES, CLONE_AND_REWRITE_ICEBERG_SOURCE, CLONE_AND_OVERWRITE_ICEBERG_CLONE -> true;
            case EXPIRE_SNAPSHOTS, REMOVE_ORPHAN_FILES -> true;
            default -> false;
        };
    }

    boolean endangersOldVersions()
    {
        return Set.of(VACUUM, PROMOTE, PRUNE, DROP_SOURCE_AND_PRUNE, MAINTAIN, DROP, DROP_WITH_RETENTION, UNDROP).contains(this);
    }

    boolean isQuery()
    {
        return compareTo(DIFF) >= 0;
    }
}
