package io.deltaclone.table.action;

/**
 * One line of a commit, or one row of a checkpoint.
 */
public sealed interface Action
        permits ChangeFile,
                CommitInfo,
                DomainMetadata,
                FileAction,
                Metadata,
                Protocol,
                SetTransaction,
                Sidecar {}
