package io.deltaclone.job.progress;

import java.util.List;

/**
 * The names of the figures that an {@code EXECUTE} returns. Those of a clone are Spark's.
 */
public final class Metrics
{
    public static final String SOURCE_BYTES = "source_table_size";
    public static final String SOURCE_FILES = "source_num_of_files";
    public static final String ADDED_FILES = "num_added_files";
    public static final String ADDED_BYTES = "added_files_size";
    public static final String REMOVED_FILES = "num_removed_files";
    public static final String REMOVED_BYTES = "removed_files_size";
    public static final String COPIED_FILES = "num_copied_files";
    public static final String COPIED_BYTES = "copied_files_size";

    public static final List<String> OF_CLONE =
            List.of(SOURCE_BYTES, SOURCE_FILES, REMOVED_FILES, COPIED_FILES, REMOVED_BYTES, COPIED_BYTES);
    public static final List<String> OF_PUBLISH = List.of(ADDED_FILES, REMOVED_FILES, ADDED_BYTES, REMOVED_BYTES);

    private Metrics() {}
}
