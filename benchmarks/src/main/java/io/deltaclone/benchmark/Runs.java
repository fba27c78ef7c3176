package io.deltaclone.benchmark;

/**
 * How often a contestant runs, unless --runs says otherwise.
 */
record Runs(int warmUps, int warm, int dropped)
{
    /**
     * For work that takes long, and too little of that for reading to make runs with dropped caches worth while.
     */
    static final Runs ONLY_WARM = new Runs(1, 5, 0);

    static Runs warmUps(int count)
    {
        return new Runs(count, 0, 0);
    }

    boolean isTimed()
    {
        return warm + dropped > 0;
    }
}
