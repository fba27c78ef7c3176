package io.deltaclone.table.action;

import java.util.OptionalLong;

public record SetTransaction(String appId, long version, OptionalLong lastUpdated)
        implements Action {}
