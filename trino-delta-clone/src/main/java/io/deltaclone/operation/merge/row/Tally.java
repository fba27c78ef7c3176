package io.deltaclone.operation.merge.row;

import io.deltaclone.operation.merge.side.Role;

/**
 * How many copies of one row each side has, and what is to become of them.
 */
final class Tally
{
    private final Digest key;
    private long base;
    private long incoming;
    private long target;
    // Positive for copies that the target is still to get, negative for those that it is still to lose
    private long edit;
    private boolean shown;

    record Digest(long high, long low)
    {
        static Digest ofRow(Ledger.Line line)
        {
            return new Digest(line.rowHigh(), line.rowLow());
        }
    }

    Tally(Ledger.Line first)
    {
        this.key = new Digest(first.keyHigh(), first.keyLow());
    }

    void count(Ledger.Line line)
    {
        base += line.countsFor(Role.BASE) ? 1 : 0;
        incoming += line.countsFor(Role.INCOMING) ? 1 : 0;
        target += line.countsFor(Role.TARGET) ? 1 : 0;
    }

    Digest key()
    {
        return key;
    }

    long base()
    {
        return base;
    }

    long incoming()
    {
        return incoming;
    }

    long target()
    {
        return target;
    }

    /**
     * The copies that the incoming side has gained; negative if it has lost some.
     */
    long change()
    {
        return incoming - base;
    }

    void edit(long copies)
    {
        edit = copies;
    }

    void show()
    {
        shown = true;
    }

    /**
     * Picks this copy of the row for what remains to be done.
     */
    void mark(Ledger.Line line, Verdict verdict)
    {
        if (edit > 0 && line.countsFor(Role.INCOMING)) {
            verdict.added().add(line);
            edit--;
        }
        else if (edit < 0 && line.countsFor(Role.TARGET)) {
            verdict.removed().add(line);
            edit++;
        }
        if (shown) {
            verdict.shown().add(line);
        }
    }
}
