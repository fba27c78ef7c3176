package io.deltaclone.write.expression;

import io.airlift.slice.Slice;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.write.expression.term.Dialect;
import io.deltaclone.write.expression.term.Environment;
import io.deltaclone.write.expression.term.TimeText;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import org.jspecify.annotations.Nullable;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Spells the value of a Spark SQL expression as a literal of Trino's SQL.
 */
public final class TrinoLiterals
{
    // An expression that gives one value in both of these does not depend on the time zone.
    private static final Environment HERE = new Environment(ZoneOffset.UTC, Instant.EPOCH, "", Dialect.SPARK);
    private static final Environment ELSEWHERE = new Environment(ZoneOffset.ofHoursMinutes(13, 45), Instant.EPOCH, "", Dialect.SPARK);
    private static final Set<String> CHANGING_FUNCTIONS = Set.of("current_date", "curdate", "current_timestamp", "now", "unix_timestamp", "to_unix_timestamp", "uuid", "current_user", "session_user", "user");

    private TrinoLiterals() {}

    /**
     * Empty unless the expression can be evaluated, always gives the same value, and has a type for which Trino has literals.
     */
    public static Optional<String> of(String sql, DeltaType type)
    {
        if (CHANGING_FUNCTIONS.stream().anyMatch(function -> SparkExpression.mayRefer(sql, function))) {
            return Optional.empty();
        }
        try {
            Object here = evaluate(sql, type, HERE);
            Object elsewhere = evaluate(sql, type, ELSEWHERE);
            if (Objects.equals(here, elsewhere)) {
                return spell(here);
            }
            // A timestamp without a zone takes the statement's in Trino too
            if (here instanceof Instant first && elsewhere instanceof Instant second && local(first, HERE).equals(local(second, ELSEWHERE))) {
                return spell(local(first, HERE));
            }
            return Optional.empty();
        }
        catch (TrinoException _) {
            return Optional.empty();
        }
    }

    @Nullable
    private static Object evaluate(String sql, DeltaType type, Environment environment)
    {
        return SparkExpression.compile("default", sql, DeltaStruct.of(), type, environment).evaluate(new Page(1), 0);
    }

    private static LocalDateTime local(Instant instant, Environment environment)
    {
        return LocalDateTime.ofInstant(instant, environment.zone());
    }

    private static Optional<String> spell(@Nullable Object value)
    {
        return Optional.ofNullable(switch (value) {
            case null -> "NULL";
            case Boolean _, Long _ -> value.toString();
            case Float number -> "REAL '" + number + "'";
            case Double number -> "DOUBLE '" + number + "'";
            case BigDecimal number -> "DECIMAL '" + number.toPlainString() + "'";
            case String text -> "'" + text.replace("'", "''") + "'";
            case Slice bytes -> "X'" + HexFormat.of().withUpperCase().formatHex(bytes.getBytes()) + "'";
            case LocalDate date -> "DATE '" + date + "'";
            case LocalDateTime dateTime -> "TIMESTAMP '" + TimeText.format(dateTime) + "'";
            case Instant instant -> "TIMESTAMP '" + TimeText.format(local(instant, HERE)) + " UTC'";
            default -> null;
        });
    }
}
