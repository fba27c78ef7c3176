package io.deltaclone.benchmark;

/**
 * How often a contestant runs, unless --runs says otherwise.
 */
record Runs(int warmUps, int warm, int dropped)
{
    /**
     * For work that takes long, and too little of that for reading to make a second run worth while.
     */
    static final Runs ONCE_WARM = new Runs(0, 1, 0);

    static Runs warmUps(int count)
    {
        return new Runs(count, 0, 0);
    }

    boolean isTimed()
    {
        return warm + dropped > 0;
    }
}
