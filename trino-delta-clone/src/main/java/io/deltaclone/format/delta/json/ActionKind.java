package io.deltaclone.format.delta.json;

import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.ChangeFile;
import io.deltaclone.table.action.CommitInfo;
import io.deltaclone.table.action.DomainMetadata;
import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.action.Protocol;
import io.deltaclone.table.action.RemoveFile;
import io.deltaclone.table.action.SetTransaction;
import io.deltaclone.table.action.Sidecar;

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
