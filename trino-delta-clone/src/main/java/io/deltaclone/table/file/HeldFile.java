package io.deltaclone.table.file;

import io.deltaclone.storage.StoragePath;

import java.util.List;
import java.util.Optional;

/**
 * A live file of a table of any format.
 *
 * @param paths the data file, and then its deletion vector's file if it has one
 * @param stamp what the data file must still show, if it is one that may be overwritten
 */
public record HeldFile(List<StoragePath> paths, long size, Optional<FileStamp> stamp) {}
