package io.deltaclone.storage.object;

/**
 * An object as it is now.
 *
 * @param tag differs after every write of the object
 */
public record Revision(long size, String tag) {}
