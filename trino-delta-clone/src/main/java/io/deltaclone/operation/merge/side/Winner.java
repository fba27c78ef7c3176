package io.deltaclone.operation.merge.side;

/**
 * The side whose row stays when both have changed the same key.
 */
public enum Winner
{
    NEITHER,
    INCOMING,
    TARGET,
}
