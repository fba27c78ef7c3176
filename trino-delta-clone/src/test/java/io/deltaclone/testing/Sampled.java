package io.deltaclone.testing;

import org.junit.jupiter.api.extension.ExtendWith;

import java.lang.annotation.Retention;
import java.lang.annotation.Target;

import static java.lang.annotation.ElementType.METHOD;
import static java.lang.annotation.ElementType.TYPE;
import static java.lang.annotation.RetentionPolicy.RUNTIME;

/**
 * A plain {@code bin/test} runs only some cases of this parameterized test, or some tests of this class. Any other run takes them all.
 */
@Retention(RUNTIME)
@Target({METHOD, TYPE})
@ExtendWith(Sampling.class)
public @interface Sampled
{
    /**
     * One of each so many neighbours runs: cases in their order, tests in that of their names. So each topic keeps some.
     */
    int oneIn();
}
