package io.deltaclone.benchmark;

/**
 * Only the work is timed.
 *
 * @param forget empties the contestant's own caches
 * @param after checks the result and deletes it
 */
record Contestant(String name, Runs runs, Step forget, Step before, Step work, Step after) {}
