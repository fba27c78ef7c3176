package io.deltaclone.write.expression;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;

/**
 * The values of a function's operands for one row; none is null.
 */
record Arguments(List<Object> values)
{
    Object get(int index)
    {
        return values.get(index);
    }

    String text(int index)
    {
        return (String) get(index);
    }

    long integer(int index)
    {
        return (Long) get(index);
    }

    double real(int index)
    {
        return ((Number) get(index)).doubleValue();
    }

    BigDecimal decimal(int index)
    {
        return (BigDecimal) get(index);
    }

    LocalDate date(int index)
    {
        return (LocalDate) get(index);
    }

    LocalDateTime dateTime(int index)
    {
        return (LocalDateTime) get(index);
    }
}
