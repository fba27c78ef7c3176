package io.deltaclone.interop;

import io.deltaclone.testing.Lake;
import io.trino.Session;
import io.trino.spi.type.TimeZoneKey;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_AMBIGUOUS_EXPRESSION;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_PROPERTY;
import static io.deltaclone.interop.Rows.row;
import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Constraints, generated columns and properties that delta-rs has written, with delta-rs as the judge.
 */
final class TestRulesOfDeltaRs
{
    private static final String INPUTS =
            """
            import datetime as d, decimal, pyarrow as pa
            from deltalake import DeltaTable, write_deltalake
            times = [d.datetime(2024, 3, 10, 3, 30, 45, 123456), d.datetime(1969, 12, 31, 23, 59, 59), None]
            rows = pa.table({
                'id': [1, 2, 3],
                'i': pa.array([7, -3, None], pa.int32()),
                'State': ['open', 'void', None],
                'my col': [1, 0, None],
                's': [' Héllo 12_34 ', 'a\\\\b\\n', None],
                'x': [2.5, 1000.0, None],
                'm': pa.array([decimal.Decimal('1.50'), decimal.Decimal('-7.25'), None], pa.decimal128(10, 2)),
                'day': [d.date(2024, 2, 29), d.date(2021, 1, 3), None],
                'ts': pa.array(times, pa.timestamp('us', 'UTC')),
                'ntz': pa.array(times, pa.timestamp('us')),
                'b': [True, False, None],
                'bin': [b'\\0', b'a', None],
                'r': [{'a': 1, 'B c': 2, 'q': {'z': 1}}, {'a': -1, 'B c': None, 'q': {'z': 0}}, {'q': {}}],
                'l': [[1, 2], [-5], None],
                'mp': pa.array([[('k', 1)], [('j', 1)], None], pa.map_(pa.string(), pa.int64()))})
            """;
    // delta-rs stores each of these in other words than it was given
    private static final String CONSTRAINTS =
            """
            state != 'void'; `my col` > 0; s = `state`; r.a > 0; r['B c'] > 0; r.q.z > 0; l[1] > 0; l[-1] = 2; l[2] > 0; mp['k'] > 0
            array_length(l) > 1; cardinality(l) > 1; array_has(l, 1); x < 1e300; x > 2.5; cast(m as decimal(12, 3)) > 0
            i / 2 = 3; i % 2 = 1
            -i < 0; not (i < 0 and b); (i > 0) = b; (i + 1) is not null; day > '2022-01-01'; ts > '2024-03-10T05:30:00+02:00'
            ntz > '2020-01-01 00:00:00'; i::double / 2 > 3; cast(ts as date) = '2024-03-10'; cast(ts as date) > day
            cast(ntz as timestamp) = ntz
            s like ' H%'; s not ilike '%2\\_3%'; s ~ '\\d+_\\d+'; s ~ '^\\w.\\w$'; s ~* '^ h\\wl+'; s !~ '[[:upper:]]'
            s != 'a\\b'; s != 'it''s'
            state in ('open', 'a', 'b', 'c', 'd'); i not between 0 and 10; upper(state) = 'OPEN'; trim(s) = s; substring(state, 0, 2) = 'o'
            starts_with(s, ' '); ends_with(state, 'n'); position('p' in state) > 0; concat(state, 'x') = 'x'; state || 'x' = 'openx'
            coalesce(i, 1) > 0; floor(x) / 4 > 0; log(x) < 3.5; extract(year from day) = 2024; date_part('dow', day) = 0
            to_char(day, '%Y-%m') = '2024-02'; case i when 7 then true else false end; i is distinct from 7; bin != X'00'; not isnan(x)""";
    // These it stores as they were typed
    private static final String TEXTS =
            """
            upper(`state`); concat(s, '-', i); left(s, -2); right(s, -2); right(s, 3); substr(s, -1, 4); substr(s, 3); btrim(s, ' H4')
            regexp_replace(s, '\\d', '#'); regexp_replace(s, '(\\d)(\\d)', '\\2\\1', 'g'); to_char(ts, '%F %H:%M:%S'); cast(i / 2 as string)
            cast(power(i, 2) / 2 as string); cast(ts as date)::string; split_part(s, '_', 2)""";

    private final Lake lake = Lake.shared();
    private final Session session = Session.builder(lake.newSchema())
            .setTimeZoneKey(TimeZoneKey.getTimeZoneKey("America/New_York"))
            .build();

    @Test
    void expressionsGiveWhatDeltaRsGives()
    {
        cloneOf(
                """
                import re, tempfile
                # It finds no name with a capital letter in a generated column's text
                rows = rows.rename_columns([name.lower() for name in rows.column_names])
                from deltalake import Field, Schema
                def each(text): return re.split('; |\\n', text.strip())
                generated = [(text, 'string') for text in each(r'''%s ''')]
                with tempfile.TemporaryDirectory() as folder:
                    table = DeltaTable.create(folder, rows.schema)
                    table.alter.add_constraint({f'c{n}': text for n, text in enumerate(each(r'''%s '''))})
                    generated += [(text, 'boolean') for text in table.metadata().configuration.values()]
                fields = [Field(f'e{n}', kind, metadata={'delta.generationExpression': text, 'comment': text})
                          for n, (text, kind) in enumerate(generated)]
                DeltaTable.create(location, Schema(Schema.from_arrow(rows.schema).fields + fields))
                write_deltalake(location, rows, mode='append')""".formatted(TEXTS, CONSTRAINTS));
        String inputs = "i, state, \"my col\", s, x, m, day, ts, ntz, b, bin, r, l, mp";
        lake.execute(inDialect("delta_rs"), "INSERT INTO t (id, %1$s) SELECT -id, %1$s FROM t".formatted(inputs));

        List<List<Object>> columns = lake.rows(session, "DESCRIBE t");
        List<List<Object>> theirs = Rows.of(lake.execute(session, "SELECT * FROM t WHERE id > 0 ORDER BY id"));
        List<List<Object>> ours = Rows.of(lake.execute(session, "SELECT * FROM t WHERE id < 0 ORDER BY -id"));
        assertThat(columns).hasSizeGreaterThan(80);
        assertThat(theirs).hasSize(3);
        SoftAssertions.assertSoftly(softly -> IntStream.range(1, columns.size()).forEach(index -> softly
                .assertThat(ours.stream().map(row -> row.get(index)).toList())
                .as("%s", columns.get(index))
                .isEqualTo(theirs.stream().map(row -> row.get(index)).toList())));
    }

    @Test
    void textThatOnlyDeltaRsCanMeanNeedsNoSetting()
    {
        cloneOf(
                """
                write_deltalake(location, rows.slice(0, 1).select(['id', 'State', 'my col', 'r', 'ts']))
                DeltaTable(location).alter.add_constraint({
                    'live': "State != 'void' AND id > 0", 'some': '`my col` >= id',
                    'nested': 'r.a > 0', 'recent': "ts > '2020-01-01'"})""");
        lake.execute(session, "INSERT INTO t SELECT id, 'new', 5, r, TIMESTAMP '2020-01-01 00:00:01 UTC' FROM t");

        assertViolates("live", "INSERT INTO t SELECT id, 'void', 5, r, ts FROM t");
        assertViolates("live", "UPDATE t SET state = 'void'");
        assertViolates("some", "UPDATE t SET \"my col\" = 0");
        assertViolates("nested", "UPDATE t SET r = ROW(0, 1, ROW(1))");
        assertViolates("recent", "UPDATE t SET ts = TIMESTAMP '2020-01-01 00:00:00 UTC'");
        assertThat(DeltaRs.shared().read(lake.location(session, "t"))).hasSize(2);
    }

    @Test
    void aRowThatTheDialectsJudgeDifferentlyIsRefused()
    {
        cloneOf(
                """
                from deltalake import Field, Schema
                def generated(name, kind, text): return Field(name, kind, metadata={'delta.generationExpression': text})
                DeltaTable.create(location, Schema([
                    Field('id', 'long'), Field('s', 'string'),
                    generated('even', 'long', 'id / 2 * 2'), generated('label', 'string', "concat(s, '!')")]))
                DeltaTable(location).alter.add_constraint({'big': 'id / 2 > 0'})""");
        lake.execute(session, "INSERT INTO t (id, s) VALUES (5, 'a')");
        assertViolates("big", "INSERT INTO t (id, s) VALUES (-4, 'a')");

        Map.of("(1, 'a')", "constraint big", "(7, NULL)", "column label").forEach((values, rule) -> assertTrinoExceptionThrownBy(
                () -> lake.execute(session, "INSERT INTO t (id, s) VALUES " + values))
                .hasErrorCode(DELTA_CLONE_AMBIGUOUS_EXPRESSION)
                .hasMessageContainingAll(rule, "expression_dialect"));
        assertTrinoExceptionThrownBy(() -> lake.execute(inDialect("delta_rs"), "INSERT INTO t (id, s) VALUES (1, 'a')"))
                .hasErrorCode(CONSTRAINT_VIOLATION);
        lake.execute(inDialect("delta_rs"), "INSERT INTO t (id) VALUES 7");
        lake.execute(inDialect("spark"), "INSERT INTO t (id) VALUES 1");
        assertThat(Rows.of(lake.execute(session, "TABLE t")))
                .containsExactlyInAnyOrder(row(5, "a", 4, "a!"), row(7, null, 6, "!"), row(1, null, 0, null));
    }

    @Test
    void sparksOwnTextKeepsItsMeaning()
    {
        String location = lake.newLocation();
        Spark spark = Spark.shared();
        spark.sql("CREATE TABLE %s (id int, kind string) USING delta".formatted(Spark.table(location)));
        spark.sql("ALTER TABLE %s ADD CONSTRAINT c CHECK (kind != \"kind\" AND id / 2 > 0)".formatted(Spark.table(location)));
        lake.execute(session, "CALL system.shallow_clone('%s', '%s.t')".formatted(location, session.getSchema().orElseThrow()));

        lake.execute(session, "INSERT INTO t VALUES (1, 'a')");
        assertViolates("c", "INSERT INTO t VALUES (1, 'kind')");
    }

    @ParameterizedTest
    @ValueSource(strings = {"SnapshotIsolation", "write_serializable"})
    void propertiesThatOnlyDeltaRsTakes(String isolation)
    {
        cloneOf(
                """
                write_deltalake(location, rows.select(['id']), configuration={
                    'delta.isolationLevel': '%s', 'delta.checkpointInterval': '0', 'delta.dataSkippingNumIndexedCols': 'all',
                    'delta.dataSkippingStatsColumns': '"id",gone', 'delta.minWriterVersion': '2', 'delta.targetFileSize': '100mb',
                    'delta.logRetentionDuration': 'interval 1 year', 'delta.deletedFileRetentionDuration': 'interval 2 months'})"""
                        .formatted(isolation));
        lake.execute(session, "INSERT INTO t VALUES 4");
        lake.execute(session, "DELETE FROM t WHERE id = 1");
        lake.execute(session, "ALTER TABLE t SET PROPERTIES change_data_feed_enabled = true");

        assertThat(DeltaRs.shared().read(lake.location(session, "t"))).containsExactlyInAnyOrder(row(2), row(3), row(4));
        assertThat(lake.rows(session, "TABLE \"t$properties\"")).contains(List.of("delta.isolationLevel", isolation));
        // Spark could not write such a table, so we don't make one
        assertTrinoExceptionThrownBy(() -> lake.execute(
                session,
                "CREATE TABLE u (id int) WITH (extra_properties = MAP(ARRAY['delta.isolationLevel'], ARRAY['%s']))".formatted(isolation)))
                .hasErrorCode(DELTA_CLONE_INVALID_PROPERTY);
    }

    private void cloneOf(String python)
    {
        String location = lake.newLocation();
        DeltaRs.shared().python(location, INPUTS + python);
        lake.execute(session, "CALL system.deep_clone('%s', '%s.t')".formatted(location, session.getSchema().orElseThrow()));
    }

    private Session inDialect(String dialect)
    {
        return Session.builder(session).setCatalogSessionProperty(Lake.CATALOG, "expression_dialect", dialect).build();
    }

    private void assertViolates(String constraint, String sql)
    {
        assertTrinoExceptionThrownBy(() -> lake.execute(session, sql))
                .hasErrorCode(CONSTRAINT_VIOLATION)
                .hasMessageContaining("constraint " + constraint);
    }
}
