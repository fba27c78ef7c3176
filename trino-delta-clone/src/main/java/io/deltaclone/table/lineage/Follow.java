package io.deltaclone.table.lineage;

/**
 * What a refresh takes for the clone's source.
 */
public enum Follow
{
    /**
     * The very table that was cloned.
     */
    TABLE,
    /**
     * Whichever table has its name.
     */
    NAME,
}
