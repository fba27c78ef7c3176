package io.deltaclone.write.expression.term;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;

/**
 * The values of a function's operands for one row; none is null.
 */
public record Arguments(List<Object> values)
{
    public Object get(int index)
    {
        return values.get(index);
    }

    public String text(int index)
    {
        return (String) get(index);
    }

    public long integer(int index)
    {
        return (Long) get(index);
    }

    public double real(int index)
    {
        return ((Number) get(index)).doubleValue();
    }

    public BigDecimal decimal(int index)
    {
        return (BigDecimal) get(index);
    }

    public LocalDate date(int index)
    {
        return (LocalDate) get(index);
    }

    public LocalDateTime dateTime(int index)
    {
        return (LocalDateTime) get(index);
    }
}
