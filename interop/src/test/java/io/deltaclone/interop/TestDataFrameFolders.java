package io.deltaclone.interop;

import io.deltaclone.testing.Lake;
import io.deltaclone.testing.SharedLakeTest;
import io.trino.Session;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INCOMPATIBLE_FILES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INEXACT_VALUE;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Folders as data frame libraries write them: each file has the types that its own values suggest.
 */
final class TestDataFrameFolders
        extends SharedLakeTest
{
    private final String source = lake.newLocation();

    @Test
    void columnsOfNullsTakeTheOtherFilesType()
            throws IOException
    {
        python(
                """
                full = pa.table({
                    'id': [1], 'note': ['x'], 'flag': [True], 'small': pa.array([1], pa.int16()), 'price': [decimal.Decimal('1.5')],
                    'at': [when], 'tags': [['a']], 'pair': [{'a': 'x', 'b': [{'c': 1.5}]}], 'never': pa.nulls(1),
                    'entries': pa.array([[('k', 'v')]], pa.map_(pa.string(), pa.string()))})
                write('nulls', {name: [2] if name == 'id' else pa.nulls(1) for name in full.column_names}, write_statistics=False)
                write('full', full)
                write('deep', {'id': [3, 4], 'tags': [[], [None]], 'pair': [{'a': None, 'b': [None]}, None],
                               'entries': pa.array([[('k', None)], None], pa.map_(pa.string(), pa.null()))})
                write('nan', {'id': [5], 'note': pa.array([None], pa.float64()), 'tags': pa.array([None], pa.int32())})
                write('lent', {'id': [6], 'small': pa.nulls(1), 'never': pa.nulls(1)})""");
        run(clone("shallow", "c"), clone("deep", "d"));

        assertThat(rows("DESCRIBE c").stream().map(column -> column.get(1)))
                .containsExactlyInAnyOrder(
                        "bigint",
                        "varchar",
                        "boolean",
                        "smallint",
                        "decimal(2,1)",
                        "timestamp(6)",
                        "array(varchar)",
                        "row(\"a\" varchar, \"b\" array(row(\"c\" double)))",
                        "integer",
                        "map(varchar, varchar)");
        assertThat(inEveryEngine("SELECT id, note, tags, pair FROM %s WHERE id > 1")).containsExactlyInAnyOrder(
                Rows.row(2, null, null, null),
                Rows.row(3, null, List.of(), Rows.row(null, Rows.row((Object) null))),
                Rows.row(4, null, Rows.row((Object) null), null),
                Rows.row(5, null, null, null),
                Rows.row(6, null, null, null));
        assertThat(inEveryEngine("SELECT * FROM %s")).hasSize(6);
        assertThat(column("SELECT id FROM c WHERE \"$path\" LIKE '%s%%'".formatted(source))).containsExactlyInAnyOrder(1L, 6L);
    }

    @Test
    void typesWidenBetweenFiles()
    {
        python(
                """
                def typed(value, kind): return pa.array([value], kind)
                write('a', {'id': [1], 'n': [2 ** 53], 'f': typed(1, pa.int16()), 'm': [decimal.Decimal('123.4')],
                            'k': typed(7, pa.int32()),
                            'day': [when.date()], 'u': typed(2 ** 64 - 1, pa.uint64()), 'list': [[1, None]]})
                write('b', {'id': [2], 'n': [0.5], 'f': typed(0.5, pa.float32()), 'm': [decimal.Decimal('0.125')],
                            'k': [decimal.Decimal('0.5')],
                            'day': [when], 'u': [decimal.Decimal('-0.5')], 'list': [[1.5]]})""");
        run(clone("shallow", "c"), clone("deep", "d"));

        assertThat(inEveryEngine("SELECT * FROM %s WHERE n > 1 AND k = 7 AND m > 100")).containsExactly(Rows.row(
                1,
                0x1p53,
                1.0,
                new BigDecimal("123.400"),
                new BigDecimal("7.0"),
                LocalDateTime.parse("2024-01-02T00:00"),
                new BigDecimal("18446744073709551615.0"),
                Rows.row(1.0, null)));
        assertThat(inEveryEngine("SELECT * FROM %s WHERE k < 7000 AND m < 1000")).hasSize(2);

        python("write('c', {'id': [3], 'n': [2 ** 53 + 1]})");
        assertFails(refresh("c"), DELTA_CLONE_INEXACT_VALUE, "Column n of file " + source + "/c", "clone_allow_precision_loss");
        python("write('c', {'id': [3], 'list': [{'a': 1}]})");
        assertFails(refresh("c"), DELTA_CLONE_INCOMPATIBLE_FILES, source + "/c stores column list as struct", "have array");
    }

    @Test
    void nanosecondsAreCutOnlyOnRequest()
            throws IOException
    {
        python(
                """
                def times(id, nanos):
                    at = pa.array([nanos], pa.timestamp('ns'))
                    return {'id': [id], 'at': at, 'zoned': at.cast(pa.timestamp('ns', 'Asia/Tokyo')),
                            'all': pa.ListArray.from_arrays([0, 1], at)}
                write('p=1/whole', times(1, 1_704_164_645_000_001_000))
                write('p=1/micros', {'id': [2], 'at': [when]})
                write('p=2/fine', times(3, -1))""");
        String location = lake.newLocation();
        String shallow = "CALL system.shallow_clone(source => '%s', target => '%s.c', location => '%s')"
                .formatted(source, schema, location);
        assertFails(shallow, DELTA_CLONE_INEXACT_VALUE, source + "/p=2/fine", "nanoseconds", "clone_allow_precision_loss");
        assertThat(files(path(location))).isEmpty();

        Session consenting = Session.builder(session).setCatalogSessionProperty(Lake.CATALOG, "clone_allow_precision_loss", "true").build();
        lake.execute(consenting, shallow);
        lake.execute(consenting, clone("deep", "d"));

        LocalDateTime whole = LocalDateTime.parse("2024-01-02T03:04:05.000001");
        LocalDateTime cut = LocalDateTime.parse("1969-12-31T23:59:59.999999");
        assertThat(inEveryEngine("SELECT * FROM %s")).containsExactlyInAnyOrder(
                Rows.row(1, whole, whole.toInstant(ZoneOffset.UTC), List.of(whole), 1),
                Rows.row(2, whole.withNano(0), null, null, 1),
                Rows.row(3, cut, cut.toInstant(ZoneOffset.UTC), List.of(cut), 2));
        assertThat(column("SELECT id FROM c WHERE \"at\" = TIMESTAMP '2024-01-02 03:04:05.000001'")).containsExactly(1L);
    }

    @Test
    void aRefreshKeepsWhatItHasRewrittenAndFollowsANewType()
            throws IOException
    {
        python("write('a', {'id': [1], 'at': pa.array([when], pa.timestamp('ns'))}); write('b', {'id': [2], 'note': pa.nulls(1)})");
        run(clone("shallow", "c"), clone("deep", "d"));
        Path rewritten = path((String) value("SELECT \"$path\" FROM c WHERE id = 1"));
        FileTime written = Files.getLastModifiedTime(rewritten);
        run(refresh("c"));
        assertThat(actions("c", "commitInfo")).hasSize(1);

        python("write('c', {'id': [3], 'note': ['x']})");
        run(refresh("c"), refresh("d"));
        assertThat(inEveryEngine("SELECT id, note FROM %s"))
                .containsExactlyInAnyOrder(Rows.row(1, null), Rows.row(2, null), Rows.row(3, "x"));
        assertThat(Files.getLastModifiedTime(rewritten)).isEqualTo(written);
        assertThat(actions("c", "remove")).extracting(remove -> path(remove.get("path").asText())).containsExactly(path(source + "/b"));

        python("write('a', {'id': [4], 'at': pa.array([when], pa.timestamp('ns'))})");
        run(refresh("c"));
        assertThat(column("SELECT id FROM c")).containsExactlyInAnyOrder(2L, 3L, 4L);
    }

    /**
     * On the shallow clone c here and in Spark, and on the deep clone d in delta-rs.
     */
    private List<List<Object>> inEveryEngine(String query)
    {
        String inSpark = query.formatted(Spark.table(lake.location(session, "c")));
        List<List<Object>> rows = Spark.shared().assertAgrees(inSpark, lake.runner(), query.formatted(schema + ".c"));
        assertThat(DeltaRs.shared().sql(lake.location(session, "d"), query.formatted("t"))).containsExactlyInAnyOrderElementsOf(rows);
        return rows;
    }

    private void python(String statements)
    {
        DeltaRs.shared().python(
                path(source),
                """
                import datetime, decimal, pathlib, pyarrow as pa, pyarrow.parquet as pq
                when = datetime.datetime(2024, 1, 2, 3, 4, 5)
                def write(name, columns, **options):
                    file = pathlib.Path(location, name)
                    file.parent.mkdir(parents=True, exist_ok=True)
                    pq.write_table(pa.table(columns), file, **options)
                """ + statements);
    }

    private String clone(String depth, String target)
    {
        return "CALL system.%s_clone('%s', '%s.%s')".formatted(depth, source, schema, target);
    }

    private String refresh(String table)
    {
        return "CALL system.refresh_clone('%s.%s')".formatted(schema, table);
    }
}
