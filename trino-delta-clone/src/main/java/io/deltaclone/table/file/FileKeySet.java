package io.deltaclone.table.file;

import static java.lang.Math.multiplyExact;

/**
 * A set of files at 16 bytes a slot, for comparing file lists that are too long for the heap. Not thread-safe.
 */
public final class FileKeySet
{
    // Open addressing over pairs of longs. The lowest bit of a pair's second half marks it as used.
    private long[] slots = new long[32];
    private int size;

    public boolean add(FileKey key)
    {
        int slot = find(key);
        if (slots[slot + 1] != 0) {
            return false;
        }
        slots[slot] = key.high();
        slots[slot + 1] = key.low() | 1;
        if (++size > slots.length / 8 * 3) {
            growTo(multiplyExact(slots.length, 2));
        }
        return true;
    }

    public void addAll(FileKeySet other)
    {
        // Grow first: filling a smaller table in slot order would pile the keys up
        if (slots.length < other.slots.length) {
            growTo(other.slots.length);
        }
        addAll(other.slots);
    }

    public boolean contains(FileKey key)
    {
        return slots[find(key) + 1] != 0;
    }

    public boolean isEmpty()
    {
        return size == 0;
    }

    public int size()
    {
        return size;
    }

    private void growTo(int length)
    {
        long[] old = slots;
        slots = new long[length];
        size = 0;
        addAll(old);
    }

    private void addAll(long[] pairs)
    {
        for (int slot = 0; slot < pairs.length; slot += 2) {
            if (pairs[slot + 1] != 0) {
                add(new FileKey(pairs[slot], pairs[slot + 1]));
            }
        }
    }

    private int find(FileKey key)
    {
        int mask = slots.length - 2;
        int slot = (int) key.high() & mask;
        while (slots[slot + 1] != 0 && (slots[slot] != key.high() || slots[slot + 1] != (key.low() | 1))) {
            slot = (slot + 2) & mask;
        }
        return slot;
    }
}
