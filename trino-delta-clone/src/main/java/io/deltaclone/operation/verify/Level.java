package io.deltaclone.operation.verify;

/**
 * How much of each file is read. Each level includes those before it.
 */
public enum Level
{
    SIZE,
    FOOTER,
    CONTENT,
}
