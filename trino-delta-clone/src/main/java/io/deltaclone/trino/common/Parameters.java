package io.deltaclone.trino.common;

import io.trino.spi.procedure.Procedure.Argument;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeOperators;

import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;

/**
 * Declares procedures' arguments. An optional one that is left out arrives as null.
 */
public final class Parameters
{
    public static final Type TEXT_MAP = new MapType(VARCHAR, VARCHAR, new TypeOperators());
    public static final Type TEXT_ARRAY = new ArrayType(VARCHAR);

    private Parameters() {}

    public static Argument required(String name)
    {
        return new Argument(name.toUpperCase(ENGLISH), VARCHAR);
    }

    public static Argument optional(String name, Type type)
    {
        return new Argument(name.toUpperCase(ENGLISH), type, false, null);
    }
}
