package io.deltaclone.kernel;

import io.delta.kernel.internal.util.FileNames;

import java.util.OptionalLong;

/**
 * Kernel's rules for the names of the commits that a catalog-managed table's writers stage.
 */
public final class StagedCommitNames
{
    public static final String FOLDER = FileNames.STAGED_COMMIT_DIRECTORY;

    private StagedCommitNames() {}

    /**
     * A name that no other writer has.
     */
    public static String random(long version)
    {
        String path = FileNames.stagedCommitFile("/", version);
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /**
     * Empty unless this is the name of a staged commit.
     */
    public static OptionalLong versionOf(String name)
    {
        String path = "/" + FOLDER + "/" + name;
        return name.matches("00\\d{18}\\.[\\w.-]+") && FileNames.isStagedDeltaFile(path)
                ? OptionalLong.of(FileNames.deltaVersion(path))
                : OptionalLong.empty();
    }
}
