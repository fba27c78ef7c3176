package io.deltaclone.operation.merge.side;

public enum Role
{
    BASE,
    INCOMING,
    TARGET,
}
