package io.deltaclone.sandbox;

/**
 * A failure that its message explains in full.
 */
final class SandboxException
        extends RuntimeException
{
    SandboxException(String message)
    {
        super(message);
    }
}
