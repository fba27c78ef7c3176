package io.deltaclone.benchmark;

/**
 * What every row works with.
 */
record Stage(Folders folders, Servers servers, Tables tables, Race race, Report report) {}
