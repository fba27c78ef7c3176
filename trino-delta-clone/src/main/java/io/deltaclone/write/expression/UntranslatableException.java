package io.deltaclone.write.expression;

/**
 * The expression holds something that this package does not know. The message completes "it can't be evaluated because ...".
 */
final class UntranslatableException
        extends RuntimeException
{
    UntranslatableException(String reason)
    {
        super(reason);
    }
}
