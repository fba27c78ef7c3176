package io.deltaclone.log.format;

import io.deltaclone.log.action.Action;
import io.deltaclone.log.action.AddFile;
import io.deltaclone.log.action.ChangeFile;
import io.deltaclone.log.action.CommitInfo;
import io.deltaclone.log.action.DomainMetadata;
import io.deltaclone.log.action.Metadata;
import io.deltaclone.log.action.Protocol;
import io.deltaclone.log.action.RemoveFile;
import io.deltaclone.log.action.SetTransaction;
import io.deltaclone.log.action.Sidecar;

/**
 * The actions by their names in commits and checkpoints.
 */
public enum ActionKind
{
    TRANSACTION("txn"),
    ADD("add"),
    REMOVE("remove"),
    METADATA("metaData"),
    PROTOCOL("protocol"),
    DOMAIN("domainMetadata"),
    SIDECAR("sidecar"),
    CHANGE_FILE("cdc"),
    COMMIT_INFO("commitInfo");

    private final String key;

    ActionKind(String key)
    {
        this.key = key;
    }

    public String key()
    {
        return key;
    }

    public static ActionKind of(Action action)
    {
        return switch (action) {
            case SetTransaction _ -> TRANSACTION;
            case AddFile _ -> ADD;
            case RemoveFile _ -> REMOVE;
            case Metadata _ -> METADATA;
            case Protocol _ -> PROTOCOL;
            case DomainMetadata _ -> DOMAIN;
            case Sidecar _ -> SIDECAR;
            case ChangeFile _ -> CHANGE_FILE;
            case CommitInfo _ -> COMMIT_INFO;
        };
    }
}
