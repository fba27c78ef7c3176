package io.deltaclone.log.action;

import java.util.Optional;

/**
 * Adds or removes a logical file: a data file together with its deletion vector.
 */
public sealed interface FileAction
        extends Action
        permits AddFile, RemoveFile
{
    /**
     * Percent-encoded, relative to the table or absolute, exactly as logged.
     */
    String path();

    Optional<DeletionVector> deletionVector();

    boolean dataChange();
}
