package io.deltaclone.write.expression.term;

/**
 * The expression holds something that this package does not know. The message completes "it can't be evaluated because ...".
 */
public final class UntranslatableException
        extends RuntimeException
{
    public UntranslatableException(String reason)
    {
        super(reason);
    }
}
