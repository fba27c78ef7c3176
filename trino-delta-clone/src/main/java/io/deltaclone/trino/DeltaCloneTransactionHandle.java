package io.deltaclone.trino;

import io.trino.spi.connector.ConnectorTransactionHandle;

import java.util.UUID;

public record DeltaCloneTransactionHandle(UUID id)
        implements ConnectorTransactionHandle {}
