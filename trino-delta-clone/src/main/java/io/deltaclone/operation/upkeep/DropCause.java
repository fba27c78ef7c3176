package io.deltaclone.operation.upkeep;

/**
 * Why a table goes that no DROP has named.
 */
public enum DropCause
{
    CLONE_EXPIRY("expire"),
    SCHEMA_EXPIRY("expire"),
    /**
     * Its source has gone, or has become a view.
     */
    PRUNE("prune"),
    /**
     * A user has dropped its clone, and publishes that.
     */
    PUBLISH("prune"),
    REVERT("revert");

    private final String operation;

    DropCause(String operation)
    {
        this.operation = operation;
    }

    /**
     * As the system tables call it.
     */
    String operation()
    {
        return operation;
    }
}
