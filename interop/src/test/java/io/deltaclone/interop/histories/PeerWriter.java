package io.deltaclone.interop.histories;

import io.deltaclone.interop.PeerException;

import java.nio.file.Path;
import java.util.List;

/**
 * Another engine, as the author of a table's history. Each method throws {@link PeerException} if that engine refuses.
 */
interface PeerWriter
{
    String CONSTRAINT = "id >= 0";

    void create(Path folder);

    void append(Path folder, ColumnType.Literal rows);

    /**
     * Takes one random step, and names it.
     */
    String change(Path folder, long latestVersion);

    void addConstraint(Path folder);

    List<List<Object>> read(Path folder);
}
