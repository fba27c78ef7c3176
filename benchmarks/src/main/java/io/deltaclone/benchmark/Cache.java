package io.deltaclone.benchmark;

import static java.util.Locale.ROOT;

enum Cache
{
    WARM,
    DROPPED;

    @Override
    public String toString()
    {
        return name().toLowerCase(ROOT);
    }
}
