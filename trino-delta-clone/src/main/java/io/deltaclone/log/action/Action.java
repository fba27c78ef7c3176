package io.deltaclone.log.action;

/**
 * One line of a commit, or one row of a checkpoint.
 */
public sealed interface Action
        permits FileAction, ChangeFile, Metadata, Protocol, SetTransaction, DomainMetadata, CommitInfo, Sidecar {}
