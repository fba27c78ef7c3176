package io.deltaclone.interop;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Sampled;
import io.trino.Session;
import io.trino.spi.type.TimeZoneKey;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_WRITE_VALUE;
import static io.deltaclone.write.ForeignCommits.changeColumns;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Each expression is a generated column here and a query in Spark. Comparing results as text also compares their types.
 */
@Sampled(oneIn = 2)
final class TestSparkExpressions
{
    private static final String ZONE = "America/New_York";
    private static final String INPUTS =
            """
            SELECT * FROM (VALUES
                (7, BIGINT '-9000000000', 2.5e0, REAL '0.1', DECIMAL '123.450', ' Héllo 😀_%wörld ', '12', DATE '2024-02-29',
                    TIMESTAMP '2024-03-10 03:30:45.123456 UTC', TIMESTAMP '2023-12-31 23:59:59.500000', true, ARRAY[1, NULL, 3], MAP(ARRAY['k'], ARRAY[5]), CAST(ROW(4, 'x') AS ROW(a int, "b c" varchar))),
                (-3, 4, -0.5e0, REAL '-7.5', DECIMAL '-0.005', '', ' -4 ', DATE '2021-01-03',
                    TIMESTAMP '1969-12-31 23:59:59.900000 UTC', TIMESTAMP '2024-11-03 01:30:00.000000', false, ARRAY[2], MAP(), CAST(ROW(NULL, NULL) AS ROW(a int, "b c" varchar))),
                (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
            ) v(i, l, d, f, n, s, digits, day, ts, ntz, flag, list, entries, r)""";
    private static final List<String> EXPRESSIONS = Splitter.on(CharMatcher.anyOf(";\n")).trimResults().omitEmptyStrings().splitToList(
            """
            1 + 2 * 3 - -4; 2147483648; -2147483648; 1.50; .5; 1e3; 2Y + 3S; 4L; 1.5F; 2D; 1.10BD; 99999999999999999999; 'a' "b"; 'it\\'s\\t\\u00e9'; r'a\\b'; 'a''b'; X'41'
            DATE '2020-1-2'; TIMESTAMP '2020-01-02 03:04:05.678 +02:00'; TIMESTAMP_NTZ '2020-01-02T03:04'; `I` /* note */ + 1; r . a; r.`b c`
            i + l; i - d; i * f; f * f; i / 2; l % 7; i div 2; d % 2; - i; -n; n + i; n * n; n / 3; n / i; 1 / n; n % 2; n div 2; n * l * l; n + d; digits + 1; digits * 1.5
            i = 7; i == l; i <> 7; i != 7; i <=> NULL; n >= 123.45; f = 0.1; f > i; digits = 12; digits > '100'; s < '\\uFFFD'; '😀' > '\\uFFFD'; day < ts; ntz < ts; day = '2024-02-29'
            double('NaN') > d; double('NaN') = double('nan'); -0.0D = 0D; flag AND NULL; flag OR NULL; NOT flag AND i > 0 OR d < 0; flag IS NOT TRUE; flag IS FALSE; flag IS UNKNOWN
            s IS NULL; r IS NOT NULL; i IS DISTINCT FROM 7; i IS NOT DISTINCT FROM NULL; i IN (7, NULL); i NOT IN (1, 2.5); digits IN ('12', 'x'); i BETWEEN -3 AND 6 AND true; n NOT BETWEEN 0 AND 1
            s LIKE '_H%'; s LIKE '%\\\\_\\\\%w%'; s LIKE '%o _!_%' ESCAPE '!'; s NOT LIKE ''; s ILIKE '%HÉLLO%'; s LIKE '%.%'; s RLIKE 'l+o\\\\s'; s NOT REGEXP '^$'; regexp_like(s, 'w.r')
            CASE WHEN i > 0 THEN n WHEN i < 0 THEN i END; CASE i WHEN 7 THEN 'x' ELSE s END; if(flag, 1, 2.5); coalesce(i, l, 0); nvl(s, 'none'); nvl2(i, 1, 2); nullif(i, 7); isnull(i); isnotnull(i)
            greatest(i, d, NULL); least(s, 'a'); CAST(d AS int); CAST(n AS bigint); CAST(d AS decimal(3, 0)); CAST(f AS decimal(20, 15)); CAST(f AS double); CAST(n AS float); CAST(digits AS tinyint)
            CAST(digits AS decimal(5, 1)); CAST(i AS boolean); CAST(flag AS int); CAST(' Yes' AS boolean); CAST(ts AS date); CAST(ts AS bigint); CAST(ts AS double); CAST(i AS timestamp); CAST(day AS timestamp)
            CAST(CAST(ntz AS timestamp) AS long); CAST(ts AS timestamp_ntz); CAST('2020-03' AS date); CAST('2020-03-04 5:06:07 UTC' AS timestamp); try_cast(l AS int); try_cast(s AS double); i::string; date(ts); int(d)
            length(s); octet_length(s); length(CAST(s AS binary)); upper(s); lower(s); trim(s); ltrim(s); rtrim(s); reverse(s); substring(s, 8, 2); substr(s, -3); substr(s, 0, 2); substr(s, -30, 17)
            substring(s FROM 2 FOR i); left(s, i); right(s, i); right(s, 99); lpad(digits, 7, 'ab'); rpad(s, i); concat(s, i, day); s || '!'; concat_ws('-', s, NULL, i); replace(s, 'l'); replace(s, '', 'x')
            contains(s, 'llo'); startswith(s, ' '); endswith(s, ''); instr(s, '_'); locate('l', s); split_part(s, 'l', -1); split_part(s, ' ', 9); regexp_replace(s, '(l+)', '<$1>'); regexp_extract(s, 'H(.)')
            md5(s); sha1(s); sha2(s, 256); sha2(s, 7); year(ts); quarter(day); month(ntz); day(ts); dayofweek(day); weekday(day); dayofyear(day); weekofyear(day); hour(ts); minute(ntz); second(ts); year('2020-05-06')
            extract(YEAR FROM ts); date_part('doy', day); date_add(day, i); date_sub(ts, 1); add_months(day, 12); datediff(day, ts); last_day(day); to_date(ts); to_timestamp('2020-01-02'); make_date(2020, 2, 29)
            unix_timestamp(ts); from_unixtime(l); from_unixtime(i, 'HH'); timestamp_seconds(l); timestamp_millis(l); date_format(ts, 'yyyy-MM-dd-HH'); date_format(day, "EEE, d MMM yy 'at' h a"); date_format(ntz, 'ss.SSS')
            date_trunc('HOUR', ts); date_trunc('week', ts); date_trunc('month', day); trunc(day, 'quarter'); trunc(ts, 'YEAR'); day + 1; day - INTERVAL 1 YEAR; day + INTERVAL '2' DAY; day + INTERVAL 3 HOURS
            ts + INTERVAL 1 DAY; ts + INTERVAL 24 HOURS; ntz - INTERVAL '1 month'; current_date() > DATE '2020-01-01'; ts < current_timestamp; length(uuid())
            abs(i); abs(n); abs(d); abs(-0.0D); negative(f); mod(i, 2); pmod(i, 5); pmod(n, 2); ceil(n); floor(d); ceil(i); round(d); bround(d); round(n, 1); round(n, 5); round(n, -1); round(i, -1); round(f, 1)
            sign(n); sqrt(i); exp(d); ln(i); log10(l); pow(i, 2); isnan(sqrt(i)); size(list); cardinality(entries); list[0]; entries['k']; element_at(list, -1); array_contains(list, 7); array_contains(list, 2); array(i, l)[0]
            """);

    private final Lake lake = Lake.shared();
    private final Session session = Session.builder(lake.newSchema())
            .setTimeZoneKey(TimeZoneKey.getTimeZoneKey(ZONE))
            .setCatalogSessionProperty(Lake.CATALOG, "expression_dialect", "spark")
            .build();

    @BeforeAll
    static void startSpark()
    {
        Spark.shared();
    }

    @Test
    void testResultsMatch()
            throws IOException
    {
        lake.execute(session, createTable(EXPRESSIONS));
        String results = IntStream.range(0, EXPRESSIONS.size()).mapToObj(index -> "e" + index).collect(joining(", "));
        List<List<Object>> ours = Rows.of(lake.execute(session, "SELECT %s FROM t ORDER BY i NULLS LAST".formatted(results)));

        List<List<Object>> sparks;
        Spark.shared().sql("SET TIME ZONE '%s'".formatted(ZONE));
        try {
            sparks = inSpark(EXPRESSIONS);
        }
        finally {
            Spark.shared().sql("SET TIME ZONE 'UTC'");
        }

        assertThat(sparks).hasSize(3);
        SoftAssertions.assertSoftly(softly -> IntStream.range(0, EXPRESSIONS.size()).forEach(index -> softly
                .assertThat(ours.stream().map(row -> row.get(index)).toList())
                .as(EXPRESSIONS.get(index))
                .isEqualTo(sparks.stream().map(row -> row.get(index)).toList())));
    }

    @ParameterizedTest
    @ValueSource(strings = {"i * 2147483647", "d / (i - 7)", "CAST(l AS int)", "CAST(s AS date)", "CAST('1.5' AS int)", "CAST(n AS decimal(3, 1))", "list[3]"})
    void testFailuresMatch(String expression)
            throws IOException
    {
        String insert = createTable(List.of(expression));
        assertTrinoExceptionThrownBy(() -> lake.execute(session, insert)).hasErrorCode(DELTA_CLONE_BAD_WRITE_VALUE).hasMessageContaining(expression);

        lake.execute(session, "CREATE OR REPLACE TABLE t AS " + INPUTS);
        assertThatThrownBy(() -> inSpark(List.of(expression))).isInstanceOf(PeerException.class).hasMessageContaining("SQLSTATE: 22");
    }

    /**
     * Gives the statement that fills the table.
     */
    private String createTable(List<String> expressions)
            throws IOException
    {
        String results = IntStream.range(0, expressions.size()).mapToObj(index -> "CAST(NULL AS varchar) e" + index).collect(joining(", "));
        String rows = "SELECT *, %s FROM (%s)".formatted(results, INPUTS);
        lake.execute(session, "CREATE TABLE t AS %s WITH NO DATA".formatted(rows));
        changeColumns(lake.tableFolder(session, "t"), field -> field.name().matches("e\\d+")
                ? field.with(DeltaField.GENERATION_EXPRESSION, TextNode.valueOf(asText(expressions.get(Integer.parseInt(field.name().substring(1))))))
                : field);
        return "INSERT INTO t " + rows;
    }

    // Read as plain Parquet: Spark has no need to judge whether a generated column may hold each expression.
    private List<List<Object>> inSpark(List<String> expressions)
    {
        String results = expressions.stream().map(TestSparkExpressions::asText).collect(joining(", "));
        return Spark.shared().sql("SELECT %s FROM parquet.`%s` ORDER BY i NULLS LAST".formatted(results, lake.value(session, "SELECT DISTINCT \"$path\" FROM t")));
    }

    private static String asText(String expression)
    {
        return "CAST(%s AS string)".formatted(expression);
    }
}
