package io.deltaclone.storage;

public enum LinkKind
{
    SYMBOLIC,
    HARD,
}
