package io.deltaclone.trino.common;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.stream.Stream;

import static com.google.common.collect.MoreCollectors.onlyElement;

public final class ProcedureMethods
{
    private ProcedureMethods() {}

    /**
     * The target's one public method of that name, as the engine calls a procedure.
     */
    public static MethodHandle bind(Object target, String name)
    {
        try {
            return MethodHandles.publicLookup()
                    .unreflect(Stream.of(target.getClass().getMethods()).filter(method -> method.getName().equals(name)).collect(onlyElement()))
                    .bindTo(target);
        }
        catch (IllegalAccessException e) {
            throw new IllegalArgumentException(target.getClass() + " is not public", e);
        }
    }
}
