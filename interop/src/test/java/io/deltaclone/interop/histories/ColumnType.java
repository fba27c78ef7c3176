package io.deltaclone.interop.histories;

import com.google.common.collect.Lists;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

/**
 * A type as Spark and pyarrow name it, with values that lie at the edges of what statistics and partition values can hold.
 *
 * @param comparable paths from the column to what a filter can compare, such as the empty one or {@code .x}
 */
record ColumnType(String spark, String arrow, List<String> comparable, Function<Random, Literal> values)
{
    record Literal(String spark, String python) {}

    private static final Literal NULL = new Literal("NULL", "None");
    private static final List<String> TIMES = List.of(
            "1000-01-01 00:00:00",
            "1582-10-04 23:59:59.999999",
            "1899-12-31 23:59:59.000001",
            "1969-12-31 23:59:59.999999",
            "1970-01-01 00:00:00",
            "2024-02-29 12:00:00.000999",
            "2024-02-29 12:00:00.123",
            "9999-12-30 23:59:59.999999");
    private static final List<String> TEXTS = List.of(
            "",
            " ",
            "a",
            "A",
            "null",
            "a b/c=d%20:e+f",
            "é\"'\\",
            "__HIVE_DEFAULT_PARTITION__x",
            "z".repeat(31) + "😀😀",
            "z".repeat(32) + "�",
            "z".repeat(63) + "é",
            "z".repeat(70),
            "\u007F",
            "￿",
            Character.toString(Character.MAX_CODE_POINT).repeat(3));

    private static final ColumnType STRING = new ColumnType("string", "pyarrow.string()", List.of(""), random -> {
        String hex = HexFormat.of().formatHex(pick(TEXTS, random).getBytes(UTF_8));
        return new Literal("CAST(X'%s' AS string)".formatted(hex), "bytes.fromhex('%s').decode()".formatted(hex));
    });

    static final List<ColumnType> SCALARS = List.of(
            scalar("boolean", "bool_()", "'%s' == 'true'", List.of("true", "false")),
            integer("tinyint", Byte.SIZE),
            integer("smallint", Short.SIZE),
            integer("int", Integer.SIZE),
            integer("bigint", Long.SIZE),
            floating("float", "float32()", "3.4E38", "1.4E-45"),
            floating("double", "float64()", "1.7E38", "4.9E-32"),
            decimal(5, 2),
            decimal(18, 0),
            decimal(18, 4),
            decimal(38, 0),
            decimal(38, 18),
            STRING,
            new ColumnType("binary", "pyarrow.binary()", List.of(), random -> {
                String hex = pick(List.of("", "00", "ff00", "61", "c3"), random);
                return new Literal("X'%s'".formatted(hex), "bytes.fromhex('%s')".formatted(hex));
            }),
            scalar("date", "date32()", "datetime.date.fromisoformat('%s')", Lists.transform(TIMES, time -> time.substring(0, 10))),
            scalar("timestamp", "timestamp('us', 'UTC')", "datetime.datetime.fromisoformat('%sZ')", TIMES),
            scalar("timestamp_ntz", "timestamp('us')", "datetime.datetime.fromisoformat('%s')", TIMES));

    static ColumnType any(Random random, int depth)
    {
        return switch (depth == 0 ? -1 : random.nextInt(10)) {
            case 0 -> array(any(random, depth - 1));
            case 1 -> map(any(random, depth - 1));
            case 2 -> struct(any(random, depth - 1), any(random, depth - 1));
            default -> pick(SCALARS, random);
        };
    }

    static <T> T pick(List<T> choices, Random random)
    {
        return choices.get(random.nextInt(choices.size()));
    }

    boolean isScalar()
    {
        return comparable.contains("");
    }

    Literal valueOrNull(Random random)
    {
        Literal value = random.nextInt(5) == 0 ? NULL : values.apply(random);
        return new Literal("CAST(%s AS %s)".formatted(value.spark(), spark), value.python());
    }

    private static ColumnType scalar(String spark, String arrow, String python, List<String> texts)
    {
        return scalar(spark, arrow, python, random -> pick(texts, random));
    }

    private static ColumnType scalar(String spark, String arrow, String python, Function<Random, String> texts)
    {
        return new ColumnType(
                spark, "pyarrow." + arrow, List.of(""), texts.andThen(text -> new Literal("'" + text + "'", python.formatted(text))));
    }

    private static ColumnType integer(String spark, int bits)
    {
        long greatest = Long.MAX_VALUE >> (Long.SIZE - bits);
        List<String> texts = Stream.of(-greatest - 1, -1L, 0L, 1L, 7L, greatest - 1, greatest).map(String::valueOf).toList();
        return scalar(spark, "int%s()".formatted(bits), "%s", texts);
    }

    private static ColumnType floating(String spark, String arrow, String large, String small)
    {
        return scalar(spark, arrow, "float('%s')", List.of("NaN", "Infinity", "-Infinity", "0.0", "-0.0", "0.1", "-1.5", large, small));
    }

    private static ColumnType decimal(int precision, int scale)
    {
        return scalar("decimal(%s, %s)".formatted(precision, scale), "decimal128(%s, %s)".formatted(
                precision, scale), "decimal.Decimal('%s')", random -> {
            BigInteger limit = BigInteger.TEN.pow(random.nextBoolean() ? precision : random.nextInt(1, precision + 1));
            BigInteger unscaled = new BigInteger(Long.SIZE * 3, random).mod(limit);
            return new BigDecimal(random.nextBoolean() ? unscaled : unscaled.negate(), scale).toPlainString();
        });
    }

    private static ColumnType array(ColumnType element)
    {
        return new ColumnType("array<%s>".formatted(element.spark), "pyarrow.list_(%s)".formatted(element.arrow), List.of(), random -> {
            List<Literal> elements = Stream.generate(() -> element.valueOrNull(random)).limit(random.nextInt(3)).toList();
            return join("array(%s)", "[%s]", elements);
        });
    }

    private static ColumnType map(ColumnType value)
    {
        String arrow = "pyarrow.map_(pyarrow.string(), %s)".formatted(value.arrow);
        return new ColumnType("map<string, %s>".formatted(value.spark), arrow, List.of(), random -> {
            List<Literal> entries = IntStream.range(0, random.nextInt(3))
                    .mapToObj(key ->
                            join("%s", "(%s)", List.of(new Literal("'k" + key + "'", "'k" + key + "'"), value.valueOrNull(random))))
                    .toList();
            return join("map(%s)", "[%s]", entries);
        });
    }

    private static ColumnType struct(ColumnType x, ColumnType y)
    {
        return new ColumnType(
                "struct<x: %s, y: %s>".formatted(x.spark, y.spark),
                "pyarrow.struct([('x', %s), ('y', %s)])".formatted(x.arrow, y.arrow),
                Stream.concat(x.comparable.stream().map(".x"::concat), y.comparable.stream().map(".y"::concat)).toList(),
                random -> join("struct(%s)", "(%s)", List.of(x.valueOrNull(random), y.valueOrNull(random))));
    }

    static Literal join(String spark, String python, List<Literal> parts)
    {
        return new Literal(
                spark.formatted(parts.stream().map(Literal::spark).collect(joining(", "))),
                python.formatted(parts.stream().map(Literal::python).collect(joining(", "))));
    }
}
