package io.deltaclone.model;

import io.deltaclone.model.CloneSteps.Depth;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The kinds of step, and how many cards of each a deck holds.
 */
enum Move
{
    CREATE(1, family -> new RowSteps(family).create()),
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
    SHALLOW_CLONE(5, family -> new CloneSteps(family).create(Depth.SHALLOW)),
    DEEP_CLONE(3, family -> new CloneSteps(family).create(Depth.DEEP)),
    SYMBOLIC_LINK_CLONE(2, family -> new CloneSteps(family).create(Depth.SYMBOLIC)),
    HARD_LINK_CLONE(1, family -> new CloneSteps(family).create(Depth.HARD)),
    REPLACE(4, family -> new CloneSteps(family).replace()),
    RESTORE_VERSION(3, family -> new CloneSteps(family).restoreVersion()),
    RESTORE_BACKUP(4, family -> new CloneSteps(family).restoreBackup()),
    REFRESH(7, family -> new CloneSteps(family).refresh()),
    PUBLISH(6, family -> new PublishSteps(family).publish(false)),
    PUBLISH_MERGE(7, family -> new PublishSteps(family).publish(true)),
    OPTIMIZE(3, family -> new UpkeepSteps(family).optimize()),
    DETACH(3, family -> new UpkeepSteps(family).detach()),
    VACUUM(9, family -> new UpkeepSteps(family).vacuum()),
    RENAME(1, family -> new UpkeepSteps(family).rename()),
    EXPIRE(1, family -> new UpkeepSteps(family).expire()),
    DROP(2, family -> new UpkeepSteps(family).drop()),
    MAINTAIN(3, family -> new UpkeepSteps(family).maintain()),
    DIFF(4, family -> new QuerySteps(family).diff()),
    TIME_TRAVEL(4, family -> new QuerySteps(family).timeTravel()),
    CHANGE_FEED(4, family -> new QuerySteps(family).changeFeed()),
    SELECT_ALL(2, family -> new QuerySteps(family).selectAll()),
    LIST_TABLES(1, family -> new QuerySteps(family).listTables());

    static final int DECK_SIZE = 110;

    private final int cards;
    private final Function<Family, Optional<Step>> planner;

    Move(int cards, Function<Family, Optional<Step>> planner)
    {
        this.cards = cards;
        this.planner = planner;
    }

    /**
     * Each deck favours other moves, since some faults need several rare ones in a row.
     */
    static List<Move> shuffledDeck(Random random)
    {
        List<Move> deck = new ArrayList<>();
        Stream.of(values()).forEach(move -> deck.addAll(Collections.nCopies(move.cards + (random.nextInt(5) == 0 ? 8 : 0), move)));
        Collections.shuffle(deck, random);
        return deck.subList(0, DECK_SIZE);
    }

    /**
     * Empty if the family has no table that it suits.
     */
    Optional<Step> plan(Family family)
    {
        return planner.apply(family);
    }

    boolean needsRoom()
    {
        return Set.of(CREATE, SHALLOW_CLONE, DEEP_CLONE, SYMBOLIC_LINK_CLONE, HARD_LINK_CLONE).contains(this);
    }

    boolean deletesFiles()
    {
        return Set.of(VACUUM, DROP, MAINTAIN).contains(this);
    }

    boolean isQuery()
    {
        return compareTo(DIFF) >= 0;
    }
}
