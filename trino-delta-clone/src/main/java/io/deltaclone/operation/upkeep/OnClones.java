package io.deltaclone.operation.upkeep;

/**
 * What VACUUM does about files that only clones still need.
 */
public enum OnClones
{
    KEEP,
    FAIL,
    BREAK,
}
