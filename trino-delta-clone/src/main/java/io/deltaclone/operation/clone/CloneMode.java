package io.deltaclone.operation.clone;

public enum CloneMode
{
    CREATE,
    IF_NOT_EXISTS,
    REPLACE,
    REFRESH,
}
