package io.deltaclone.trino.ddl;

import com.fasterxml.jackson.databind.node.TextNode;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.trino.common.TimeArguments;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

import java.math.BigInteger;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_SCHEMA_CHANGE;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.time.ZoneOffset.UTC;
import static java.util.Locale.ENGLISH;

/**
 * Stores a column's default. The engine gives a Trino literal; Delta keeps Spark SQL.
 */
final class DefaultValues
{
    private static final Pattern TYPED = Pattern.compile("([A-Za-z ]*?)\\s*'(.*)'", Pattern.DOTALL);
    private static final Pattern NUMBER = Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)(E[+-]?\\d+)?", Pattern.CASE_INSENSITIVE);
    private static final Pattern RADIX_NUMBER = Pattern.compile("(-?)0([XOB])(\\p{XDigit}+)");
    private static final Map<String, Integer> RADIXES = Map.of("X", 16, "O", 8, "B", 2);
    private static final DateTimeFormatter TIMESTAMP = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS").withZone(UTC);

    private DefaultValues() {}

    static DeltaField set(ConnectorSession session, DeltaField field, String literal)
    {
        if (field.isGeneratedOrIdentity()) {
            throw new TrinoException(DELTA_CLONE_INVALID_SCHEMA_CHANGE, "Column '%s' is generated, so it can't have a default".formatted(field.name()));
        }
        String sql = toSpark(field.type(), literal, session.getTimeZoneKey().getZoneId())
                .orElseThrow(() -> new TrinoException(NOT_SUPPORTED, "The default %s of column '%s' can't be stored in a Delta table. Write a plain literal of the column's type".formatted(literal, field.name())));
        return field.with(DeltaField.CURRENT_DEFAULT, TextNode.valueOf(sql));
    }

    private static Optional<String> toSpark(DeltaType type, String literal, ZoneId zone)
    {
        if (literal.equalsIgnoreCase("null")) {
            return Optional.of("NULL");
        }
        Matcher typed = TYPED.matcher(literal);
        String text = typed.matches() ? typed.group(2).replace("''", "'") : literal;
        return switch (type) {
            case Primitive.STRING -> Optional.of("'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'").filter(_ -> typed.matches());
            case Primitive.BINARY -> Optional.of(literal).filter(_ -> typed.matches() && typed.group(1).equalsIgnoreCase("X"));
            case Primitive.BOOLEAN -> Optional.of(text.toLowerCase(ENGLISH)).filter(Set.of("true", "false")::contains);
            case Primitive.DATE -> TimeArguments.parse(text, UTC).map(day -> "DATE '%s'".formatted(LocalDate.ofInstant(day, UTC)));
            case Primitive.TIMESTAMP_NTZ -> TimeArguments.parse(text, UTC).map(time -> "TIMESTAMP_NTZ '%s'".formatted(TIMESTAMP.format(time)));
            case Primitive.TIMESTAMP -> TimeArguments.parse(text, zone).map(time -> "TIMESTAMP '%sZ'".formatted(TIMESTAMP.format(time)));
            case Primitive.FLOAT, Primitive.DOUBLE -> text.matches("NaN|[+-]?Infinity")
                    ? Optional.of("CAST('%s' AS %s)".formatted(text, type))
                    : number(text);
            case Primitive.BYTE, Primitive.SHORT, Primitive.INTEGER, Primitive.LONG -> number(text);
            case DeltaType.Decimal _ -> number(text);
            default -> Optional.empty();
        };
    }

    private static Optional<String> number(String text)
    {
        String digits = text.strip().replace("_", "").toUpperCase(ENGLISH);
        Matcher radix = RADIX_NUMBER.matcher(digits);
        if (radix.matches()) {
            return Optional.ofNullable(RADIXES.get(radix.group(2))).map(base -> new BigInteger(radix.group(1) + radix.group(3), base).toString());
        }
        return Optional.of(digits).filter(NUMBER.asMatchPredicate());
    }
}
