package io.deltaclone.interop;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import io.trino.spi.ErrorCodeSupplier;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.LongStream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILES_IN_USE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INCOMPLETE;
import static io.deltaclone.testing.Statements.MAINTAIN;
import static io.deltaclone.testing.Statements.deep;
import static io.deltaclone.testing.Statements.merge;
import static io.deltaclone.testing.Statements.refresh;
import static io.deltaclone.testing.Statements.shallow;
import static io.deltaclone.testing.Statements.vacuum;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * One cluster's user in {@link TestSoak}. It remembers what it has been promised, also across the deaths of its cluster, and checks that.
 */
final class SoakUser
{
    static final String CATALOG = "soak";

    private static final int KEPT = 3;
    private static final long OWN_ROW = 0;

    /**
     * What the users and Spark have in common.
     *
     * @param events Spark has committed the ids from 1 to this one to {@code prod.events}
     * @param files a vacuum without retention would take what Spark is about to commit, so the two take turns
     * @param offered the ids that may be in {@code prod.ledger}
     * @param published those that must be
     */
    record World(AtomicLong events, ReadWriteLock files, Set<Long> offered, Set<Long> published, Multiset<String> outcomes)
    {
        World()
        {
            this(new AtomicLong(),
                    new ReentrantReadWriteLock(true),
                    ConcurrentHashMap.newKeySet(),
                    ConcurrentHashMap.newKeySet(),
                    ConcurrentHashMultiset.create());
        }
    }

    private static final AtomicLong NEXT_ID = new AtomicLong();

    private final World world;
    private final AtomicInteger rounds = new AtomicInteger();
    // The ids of each clone whose last statement has been answered, oldest first
    private final Map<String, List<Long>> clones = new LinkedHashMap<>();

    SoakUser(World world)
    {
        this.world = world;
    }

    int rounds()
    {
        return rounds.get();
    }

    Map<String, List<Long>> clones()
    {
        return clones;
    }

    void round(RealServer server)
            throws SQLException, InterruptedException
    {
        long id = NEXT_ID.incrementAndGet();
        cloneEvents(server, "dev.events_" + id, id % 3 == 0);
        publish(server, "dev.ledger_" + id, id);

        world.files().readLock().lockInterruptibly();
        try {
            // The claim of a clone that was killed half way stands until upkeep has cleared it away
            attempt(server, "vacuum", vacuum("prod.events"), DELTA_CLONE_FILES_IN_USE);
        }
        finally {
            world.files().readLock().unlock();
        }
        // Before upkeep has made copies, when only the claims have kept the files
        checkClones(server);
        if (id % 4 == 0) {
            // The other cluster may drop a table under its hands. At rest it must succeed
            attempt(server, "maintain_clones", MAINTAIN, DELTA_CLONE_INCOMPLETE);
        }
        while (clones.size() > KEPT) {
            String oldest = clones.keySet().iterator().next();
            clones.remove(oldest);
            attempt(server, "drop", "DROP TABLE " + oldest);
        }
        rounds.incrementAndGet();
    }

    private void cloneEvents(RealServer server, String clone, boolean deep)
            throws SQLException
    {
        long committed = world.events().get();
        // Spark and a vacuum may take the version away between the plan and the attempt
        String statement = deep ? deep("prod.events", clone) : shallow("prod.events", clone);
        if (!attempt(server, "clone", statement, DELTA_CLONE_FILE_MISSING)) {
            return;
        }
        long later = world.events().get();
        if (attempt(server, "refresh", refresh(clone), DELTA_CLONE_FILE_MISSING, TRANSACTION_CONFLICT)) {
            committed = later;
        }
        List<Long> ids = new ArrayList<>(ids(server, clone));
        assertThat(ids).as(clone).isEqualTo(LongStream.rangeClosed(1, Math.max(committed, ids.size())).boxed().toList());
        if (attempt(server, "insert", "INSERT INTO %s VALUES %s".formatted(clone, OWN_ROW), TRANSACTION_CONFLICT)) {
            ids.addFirst(OWN_ROW);
        }
        clones.put(clone, ids);
    }

    private void publish(RealServer server, String clone, long id)
            throws SQLException
    {
        attempt(server, "clone", shallow("prod.ledger", clone));
        attempt(server, "insert", "INSERT INTO %s VALUES %s".formatted(clone, id));
        world.offered().add(id);
        if (attempt(server, "publish", merge(clone), TRANSACTION_CONFLICT)) {
            world.published().add(id);
        }
        attempt(server, "drop", "DROP TABLE " + clone);
    }

    void checkClones(RealServer server)
            throws SQLException
    {
        for (Map.Entry<String, List<Long>> clone : clones.entrySet()) {
            assertThat(ids(server, clone.getKey())).as(clone.getKey()).isEqualTo(clone.getValue());
        }
    }

    static List<Long> ids(RealServer server, String table)
            throws SQLException
    {
        return ids(server.sql(CATALOG, "SELECT id FROM " + table));
    }

    static List<Long> ids(List<List<Object>> rows)
    {
        return rows.stream().map(row -> ((Number) row.getFirst()).longValue()).sorted().toList();
    }

    /**
     * @return false if it was refused for one of the reasons given
     */
    private boolean attempt(RealServer server, String kind, String sql, ErrorCodeSupplier... reasons)
            throws SQLException
    {
        try {
            server.sql(CATALOG, sql);
            world.outcomes().add(kind);
            return true;
        }
        catch (SQLException e) {
            for (ErrorCodeSupplier reason : reasons) {
                if (e.getErrorCode() == reason.toErrorCode().getCode()) {
                    System.out.println("Refused: " + sql + ": " + e.getMessage());
                    world.outcomes().add(kind + " refused with " + reason);
                    return false;
                }
            }
            throw new SQLException(sql + ": " + e.getMessage(), e.getSQLState(), e.getErrorCode(), e);
        }
    }
}
