package io.deltaclone.benchmark;

record Runs(int warmUps, int warm, int dropped)
{
    static Runs warmUps(int count)
    {
        return new Runs(count, 0, 0);
    }
}
