package io.deltaclone.write.expression;

import io.deltaclone.write.expression.term.Environment;
import io.deltaclone.write.expression.term.Term;
import io.deltaclone.write.expression.term.UntranslatableException;

import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAdjusters;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

import static io.deltaclone.table.schema.DeltaType.Primitive.DATE;
import static io.deltaclone.table.schema.DeltaType.Primitive.INTEGER;
import static io.deltaclone.table.schema.DeltaType.Primitive.LONG;
import static io.deltaclone.table.schema.DeltaType.Primitive.STRING;
import static io.deltaclone.table.schema.DeltaType.Primitive.TIMESTAMP;
import static io.deltaclone.table.schema.DeltaType.Primitive.TIMESTAMP_NTZ;
import static java.lang.Math.toIntExact;
import static java.util.Locale.ENGLISH;

/**
 * The parts of a timestamp are those of the statement's time zone.
 */
final class DateFunctions
{
    private static final Pattern QUOTED_TEXT = Pattern.compile("'[^']*'");
    // The pattern letters that mean the same to Spark and to Java
    private static final Pattern PORTABLE_FORMAT = Pattern.compile("[yMdDEQHhamsS\\P{Alpha}]*");

    private DateFunctions() {}

    static Optional<Term> resolve(Call call)
    {
        Environment environment = call.operators().environment();
        Casts casts = call.operators().casts();
        return Optional.ofNullable(switch (call.name()) {
            case "current_date", "curdate" -> call.strict(DATE, List.of(), _ -> LocalDate.ofInstant(environment.now(), environment.zone()));
            case "current_timestamp", "now" -> call.strict(TIMESTAMP, List.of(), _ -> environment.now());
            case "to_date" -> casts.cast(call.only(), DATE);
            case "to_timestamp" -> casts.cast(call.only(), TIMESTAMP);
            case "make_date" -> call.strict(DATE, List.of(INTEGER, INTEGER, INTEGER), values -> LocalDate.of(toIntExact(values.integer(0)), toIntExact(values.integer(1)), toIntExact(values.integer(2))));
            case "date_add", "dateadd" -> call.strict(DATE, List.of(DATE, INTEGER), values -> values.date(0).plusDays(values.integer(1)));
            case "date_sub" -> call.strict(DATE, List.of(DATE, INTEGER), values -> values.date(0).minusDays(values.integer(1)));
            case "add_months" -> call.strict(DATE, List.of(DATE, INTEGER), values -> values.date(0).plusMonths(values.integer(1)));
            case "datediff", "date_diff" -> call.strict(INTEGER, List.of(DATE, DATE), values -> values.date(0).toEpochDay() - values.date(1).toEpochDay());
            case "last_day" -> call.strict(DATE, List.of(DATE), values -> values.date(0).with(TemporalAdjusters.lastDayOfMonth()));
            case "unix_timestamp", "to_unix_timestamp" -> call.withDefault(0, TIMESTAMP, environment.now())
                    .strict(LONG, List.of(TIMESTAMP), values -> Instant.EPOCH.until((Instant) values.get(0), ChronoUnit.SECONDS));
            case "timestamp_seconds" -> casts.cast(call.only(), TIMESTAMP);
            case "timestamp_millis" -> call.strict(TIMESTAMP, List.of(LONG), values -> Instant.ofEpochMilli(values.integer(0)));
            case "from_unixtime" -> {
                Call withFormat = call.withDefault(1, STRING, "yyyy-MM-dd HH:mm:ss");
                DateTimeFormatter format = format(withFormat.literal(1, String.class)).withZone(environment.zone());
                yield withFormat.strict(STRING, List.of(LONG, STRING), values -> format.format(Instant.ofEpochSecond(values.integer(0))));
            }
            case "date_format" -> {
                DateTimeFormatter format = format(call.literal(1, String.class)).withZone(environment.zone());
                yield call.strict(STRING, List.of(TIMESTAMP, STRING), values -> format.format((Instant) values.get(0)));
            }
            case "date_trunc" -> {
                UnaryOperator<ZonedDateTime> truncation = truncation(call.literal(0, String.class));
                yield call.strict(TIMESTAMP, List.of(STRING, TIMESTAMP), values -> truncation.apply(((Instant) values.get(1)).atZone(environment.zone())).toInstant());
            }
            case "trunc" -> {
                UnaryOperator<LocalDate> truncation = dateTruncation(call.literal(1, String.class));
                yield call.strict(DATE, List.of(DATE, STRING), values -> truncation.apply(values.date(0)));
            }
            case "date_part", "datepart" -> {
                String part = call.literal(0, String.class).toLowerCase(ENGLISH);
                String function = Map.of("week", "weekofyear", "dow", "dayofweek", "doy", "dayofyear").getOrDefault(part, part);
                // As a part, unlike as a function, the second has a fraction
                ToIntFunction<LocalDateTime> field = field(function).filter(_ -> !part.equals("second"))
                        .orElseThrow(() -> new UntranslatableException("the date part %s is not supported".formatted(part)));
                yield extract(casts, call.exactly(2).getLast(), field);
            }
            default -> field(call.name()).map(field -> extract(casts, call.only(), field)).orElse(null);
        });
    }

    private static Term extract(Casts casts, Term time, ToIntFunction<LocalDateTime> field)
    {
        Term instant = time.type() == STRING ? casts.cast(time, TIMESTAMP) : time;
        return casts.cast(instant, TIMESTAMP_NTZ).map(INTEGER, value -> (long) field.applyAsInt((LocalDateTime) value));
    }

    private static Optional<ToIntFunction<LocalDateTime>> field(String name)
    {
        return switch (name) {
            case "year" -> Optional.of(LocalDateTime::getYear);
            case "quarter" -> Optional.of(time -> time.get(IsoFields.QUARTER_OF_YEAR));
            case "month" -> Optional.of(LocalDateTime::getMonthValue);
            case "weekofyear" -> Optional.of(time -> time.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR));
            case "day", "dayofmonth" -> Optional.of(LocalDateTime::getDayOfMonth);
            case "dayofyear" -> Optional.of(LocalDateTime::getDayOfYear);
            case "dayofweek" -> Optional.of(time -> time.getDayOfWeek().plus(1).getValue());
            case "weekday" -> Optional.of(time -> time.getDayOfWeek().getValue() - 1);
            case "hour" -> Optional.of(LocalDateTime::getHour);
            case "minute" -> Optional.of(LocalDateTime::getMinute);
            case "second" -> Optional.of(LocalDateTime::getSecond);
            default -> Optional.empty();
        };
    }

    private static UnaryOperator<ZonedDateTime> truncation(String unit)
    {
        return switch (unit.toLowerCase(ENGLISH)) {
            case "day", "dd" -> time -> time.truncatedTo(ChronoUnit.DAYS);
            case "hour" -> time -> time.truncatedTo(ChronoUnit.HOURS);
            case "minute" -> time -> time.truncatedTo(ChronoUnit.MINUTES);
            case "second" -> time -> time.truncatedTo(ChronoUnit.SECONDS);
            case "millisecond" -> time -> time.truncatedTo(ChronoUnit.MILLIS);
            default -> {
                UnaryOperator<LocalDate> truncation = dateTruncation(unit);
                yield time -> truncation.apply(time.toLocalDate()).atStartOfDay(time.getZone());
            }
        };
    }

    private static UnaryOperator<LocalDate> dateTruncation(String unit)
    {
        return switch (unit.toLowerCase(ENGLISH)) {
            case "year", "yyyy", "yy" -> date -> date.withDayOfYear(1);
            case "quarter" -> date -> date.with(IsoFields.DAY_OF_QUARTER, 1);
            case "month", "mon", "mm" -> date -> date.withDayOfMonth(1);
            case "week" -> date -> date.with(DayOfWeek.MONDAY);
            default -> throw new UntranslatableException("truncation to '%s' is not supported".formatted(unit));
        };
    }

    private static DateTimeFormatter format(String pattern)
    {
        if (!PORTABLE_FORMAT.matcher(QUOTED_TEXT.matcher(pattern).replaceAll("")).matches()) {
            throw new UntranslatableException("the date format '%s' is not supported".formatted(pattern));
        }
        return DateTimeFormatter.ofPattern(pattern, Locale.US);
    }
}
