package io.deltaclone.table.lineage;

import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;

import java.util.Optional;

/**
 * What finds a source that is not Delta again.
 *
 * @param name empty for a source given by location
 * @param ref the branch or tag that was cloned; empty for main
 */
public record ForeignTable(SourceFormat format, Optional<TableName> name, StoragePath location, String tableId, Optional<String> ref) {}
