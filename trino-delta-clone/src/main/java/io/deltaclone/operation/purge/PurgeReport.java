package io.deltaclone.operation.purge;

import io.deltaclone.table.file.FileTotals;

import java.util.List;

/**
 * What a purge has removed, and what it has not.
 *
 * @param deleted the files outside the log
 * @param keptFiles old files that clones need
 * @param foreignFiles files in the folder that belong to other tables or tools
 * @param oldCopies the names, or else the folders, of the descendants that may still hold old rows
 */
public record PurgeReport(long versions, FileTotals deleted, long logFiles, long keptFiles, long foreignFiles, List<String> oldCopies) {}
