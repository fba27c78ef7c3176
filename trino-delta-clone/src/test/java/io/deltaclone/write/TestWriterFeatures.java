package io.deltaclone.write;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.MapOf;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.testing.SharedLakeTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_APPEND_ONLY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_WRITE_VALUE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LIMIT_EXCEEDED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_READ_ONLY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_EXPRESSION;
import static io.deltaclone.testing.Statements.REPLACE;
import static io.deltaclone.testing.Statements.publish;
import static io.deltaclone.testing.Statements.refresh;
import static io.deltaclone.testing.Statements.shallow;
import static io.deltaclone.write.ForeignCommits.addConstraint;
import static io.deltaclone.write.ForeignCommits.changeColumns;
import static io.deltaclone.write.ForeignCommits.liveFiles;
import static io.deltaclone.write.ForeignCommits.setColumnMetadata;
import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;
import static org.assertj.core.api.Assertions.assertThat;

final class TestWriterFeatures
        extends SharedLakeTest
{
    private static final String MERGE_INSERT = "MERGE INTO t USING (VALUES 1) s(x) ON t.id = -s.x WHEN NOT MATCHED THEN INSERT ";

    @Test
    void testAppendOnly()
    {
        run("CREATE TABLE t WITH (extra_properties = MAP(ARRAY['delta.appendOnly'], ARRAY['true'])) AS SELECT 1 id",
                "INSERT INTO t VALUES 2",
                MERGE_INSERT + "VALUES (3)",
                "ALTER TABLE t EXECUTE optimize");

        for (String statement : List.of("DELETE FROM t", "DELETE FROM t WHERE id = 1", "UPDATE t SET id = 4", "TRUNCATE TABLE t")) {
            assertFails(statement, DELTA_CLONE_APPEND_ONLY, "append-only");
        }
        assertThat(column("TABLE t")).containsExactlyInAnyOrder(1, 2, 3);
    }

    @Test
    void testReadOnly()
    {
        run("CREATE TABLE t AS SELECT 1 id", "ALTER TABLE t SET PROPERTIES read_only = true");

        for (String statement : List.of("INSERT INTO t VALUES 2", "DELETE FROM t", "UPDATE t SET id = 4", "TRUNCATE TABLE t", "ALTER TABLE t EXECUTE optimize")) {
            assertFails(statement, DELTA_CLONE_READ_ONLY, "read_only");
        }
    }

    @Test
    void testNotNullAtAnyDepth()
            throws IOException
    {
        run("CREATE TABLE t (s ROW(a int), list ARRAY(ROW(a int)), m MAP(int, int), p varchar NOT NULL) WITH (partitioned_by = ARRAY['p'])");
        DeltaStruct strict = DeltaStruct.of(DeltaField.of("a", Primitive.INTEGER).withNullable(false));
        Map<String, DeltaType> types = Map.of("s", strict, "list", new ArrayOf(strict, true), "m", new MapOf(Primitive.INTEGER, Primitive.INTEGER, false));
        changeColumns(folder("t"), field -> field.withType(types.getOrDefault(field.name(), field.type())));

        run("INSERT INTO t VALUES (ROW(1), ARRAY[ROW(1), NULL], NULL, 'x')");

        assertFails("UPDATE t SET s = CAST(ROW(NULL) AS ROW(a int))", CONSTRAINT_VIOLATION, "NOT NULL column: s.a");
        assertFails("INSERT INTO t VALUES (NULL, NULL, NULL, 'x')", CONSTRAINT_VIOLATION, "NOT NULL column: s.a");
        assertFails("INSERT INTO t VALUES (ROW(1), ARRAY[ROW(NULL)], NULL, 'x')", CONSTRAINT_VIOLATION, "NOT NULL column: list.element.a");
        assertFails("INSERT INTO t VALUES (ROW(1), NULL, MAP(ARRAY[1], ARRAY[NULL]), 'x')", CONSTRAINT_VIOLATION, "NOT NULL column: m.value");
        assertFails("INSERT INTO t VALUES (ROW(1), NULL, NULL, '')", CONSTRAINT_VIOLATION, "NOT NULL column: p");
        assertThat(value("SELECT count(*) FROM t")).isEqualTo(1L);
    }

    @Test
    void testConstraintsAndInvariants()
            throws IOException
    {
        run("CREATE TABLE t (id int, qty int, code varchar)");
        addConstraint(folder("t"), "positive", "10 / qty > 0");
        setColumnMetadata(folder("t"), "id", Map.of(DeltaField.INVARIANTS, "{\"expression\":{\"expression\":\"id < 100\"}}"));
        setColumnMetadata(folder("t"), "code", Map.of("__CHAR_VARCHAR_TYPE_STRING", "varchar(2)"));

        run("INSERT INTO t VALUES (1, 1, 'éé')");

        assertFails("INSERT INTO t VALUES (2, 1, ''), (3, -1, '')", CONSTRAINT_VIOLATION, "CHECK constraint positive (10 / qty > 0)", "qty = -1");
        assertFails("UPDATE t SET qty = NULL", CONSTRAINT_VIOLATION, "qty = null");
        assertFails("UPDATE t SET qty = 0", DELTA_CLONE_BAD_WRITE_VALUE, "10 / qty > 0", "division by zero");
        assertFails(MERGE_INSERT + "VALUES (100, 1, '')", CONSTRAINT_VIOLATION, "invariant of column id (id < 100)");
        assertFails("UPDATE t SET code = 'abc'", CONSTRAINT_VIOLATION, "2 characters that column code holds");
        assertThat(rows("TABLE t")).containsExactly(row(1, 1, "éé"));
    }

    @Test
    void testDeclaredLengthsAtAnyDepth()
            throws IOException
    {
        run("CREATE TABLE t (id int, code varchar, s ROW(n decimal(5, 2), string varchar, \"a.b\" varchar, tags ARRAY(ROW(tag varchar))), m MAP(varchar, varchar))");
        setColumnMetadata(folder("t"), "code", Map.of("__CHAR_VARCHAR_TYPE_STRING", "char(3)"));
        setColumnMetadata(folder("t"), "s", Map.of("__CHAR_VARCHAR_TYPE_STRING", "struct<n:decimal(5,2),string:string,`a.b`:varchar(2),tags:array<struct<tag:char(2)>>>"));
        setColumnMetadata(folder("t"), "m", Map.of("__CHAR_VARCHAR_TYPE_STRING", "map<varchar(1),char(2)>"));

        run("INSERT INTO t VALUES (1, 'é', ROW(1, 'any length', 'x', ARRAY[ROW('y'), NULL, ROW(NULL)]), MAP(ARRAY['k'], ARRAY['v'])), (2, NULL, NULL, NULL)",
                "UPDATE t SET code = 'b' WHERE id = 2");
        assertThat(rows("SELECT code, s.string, s.\"a.b\", transform(s.tags, entry -> entry.tag), m FROM t"))
                .containsExactlyInAnyOrder(row("é", "any length", "x", row("y", null, null), Map.of("k", "v")), row("b", null, null, null, null));

        assertFails("INSERT INTO t (id, s) VALUES (3, ROW(1, '', 'xyz', NULL))", CONSTRAINT_VIOLATION, "2 characters that column s.a.b holds");
        assertFails("UPDATE t SET s = ROW(1, '', '', ARRAY[ROW('xyz')])", CONSTRAINT_VIOLATION, "2 characters that column s.tags.element.tag holds");
        assertFails(MERGE_INSERT + "(m) VALUES (MAP(ARRAY['kk'], ARRAY['v']))", CONSTRAINT_VIOLATION, "column m.key holds");
    }

    @Test
    void testUntranslatableExpressionRefusesOnlyTheWritesThatNeedIt()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT * FROM (VALUES (1, 'a'), (2, 'b')) v(id, name)", "INSERT INTO t VALUES (3, 'c')");
        addConstraint(folder("t"), "sound", "soundex(name) <> 'X'");

        for (String statement : List.of("INSERT INTO t VALUES (4, 'd')", "UPDATE t SET name = 'z'", MERGE_INSERT + "VALUES (4, 'd')")) {
            assertFails(statement, DELTA_CLONE_UNSUPPORTED_EXPRESSION, "CHECK constraint sound (soundex(name) <> 'X')", "function soundex");
        }
        run("ALTER TABLE t EXECUTE optimize", "DELETE FROM t WHERE id = 1", "UPDATE t SET id = 20 WHERE id = 2");

        assertThat(rows("TABLE t")).containsExactlyInAnyOrder(row(20, "b"), row(3, "c"));
    }

    @Test
    void testBrokenExpressionsAreQuoted()
            throws IOException
    {
        run("CREATE TABLE t (id int, s varchar)");
        List<String> expressions = List.of(
                "",
                "id >",
                "id > 0)",
                "'open",
                "missing > 0",
                "id.x > 0",
                "id & 1 = 1",
                "id > DATE '2020-13-01'",
                "id > true",
                "300Y > id",
                "1e999999999BD > id",
                "length()  > 0",
                "extract(YEAR FROM s, s) > 0",
                "CAST(id AS decimal(99)) > 0",
                "date_format(s, 'YYYY') > ''",
                "s > INTERVAL '1 2' DAY TO HOUR",
                "(".repeat(5000) + "true" + ")".repeat(5000));

        for (String expression : expressions) {
            addConstraint(folder("t"), "c", expression);
            assertFails("INSERT INTO t VALUES (1, 'a')", DELTA_CLONE_UNSUPPORTED_EXPRESSION, "CHECK constraint c (%s)".formatted(expression));
        }
    }

    @Test
    void testLiteralDefaults()
            throws IOException
    {
        run("CREATE TABLE t (id int, n decimal(5, 2), s varchar, at timestamp(6) with time zone)");
        setColumnMetadata(folder("t"), "n", Map.of(DeltaField.CURRENT_DEFAULT, "-(1 + 2)"));
        setColumnMetadata(folder("t"), "s", Map.of(DeltaField.CURRENT_DEFAULT, "'it\\'s'"));
        setColumnMetadata(folder("t"), "at", Map.of(DeltaField.CURRENT_DEFAULT, "TIMESTAMP '2020-01-02 03:04:05'"));

        run("INSERT INTO t (id) VALUES 1", MERGE_INSERT + "(id) VALUES (2)", "INSERT INTO t VALUES (3, NULL, NULL, NULL)");

        assertThat(rows("SELECT id, n, s, at = TIMESTAMP '2020-01-02 03:04:05' FROM t"))
                .containsExactlyInAnyOrder(row(1, new BigDecimal("-3.00"), "it's", true), row(2, new BigDecimal("-3.00"), "it's", true), row(3, null, null, null));
    }

    @Test
    void testComputedDefaults()
            throws IOException
    {
        run("CREATE TABLE t (id int, n int, who varchar, token varchar, odd varchar) WITH (partitioned_by = ARRAY['n'])");
        Map<String, String> defaults = Map.of("n", "7", "who", "current_user()", "token", "uuid()", "odd", "soundex('a')");
        changeColumns(folder("t"), field -> defaults.containsKey(field.name()) ? field.with(DeltaField.CURRENT_DEFAULT, TextNode.valueOf(defaults.get(field.name()))) : field);

        run("INSERT INTO t (odd, id) VALUES ('x', 1), ('x', 2)", "INSERT INTO t VALUES (3, NULL, NULL, NULL, NULL)");

        assertThat(rows("SELECT id, n, who FROM t")).containsExactlyInAnyOrder(row(1, 7, session.getUser()), row(2, 7, session.getUser()), row(3, null, null));
        assertThat(value("SELECT count(DISTINCT token) FROM t")).isEqualTo(2L);
        assertFails("INSERT INTO t (id) VALUES 4", DELTA_CLONE_UNSUPPORTED_EXPRESSION, "default of column odd (soundex('a'))");
        assertFails(MERGE_INSERT + "(id) VALUES (4)", DELTA_CLONE_UNSUPPORTED_EXPRESSION, "default of column who (current_user())");
    }

    @Test
    void testGeneratedColumns()
            throws IOException
    {
        run("CREATE TABLE t (id int, twice bigint NOT NULL, parity int) WITH (partitioned_by = ARRAY['parity'])");
        setColumnMetadata(folder("t"), "twice", Map.of(DeltaField.GENERATION_EXPRESSION, "id * 2"));
        setColumnMetadata(folder("t"), "parity", Map.of(DeltaField.GENERATION_EXPRESSION, "id % 2"));

        run("INSERT INTO t (id) VALUES 1, 2", "INSERT INTO t VALUES (3, 6, 1)", MERGE_INSERT + "(id) VALUES (4)", "UPDATE t SET id = 10 WHERE id = 1");

        assertThat(rows("TABLE t")).containsExactlyInAnyOrder(row(10, 20L, 0), row(2, 4L, 0), row(3, 6L, 1), row(4, 8L, 0));
        assertThat(liveFiles(folder("t"))).allMatch(add -> add.get("path").asText().matches("parity=[01]/.*"));
        assertFails("INSERT INTO t VALUES (5, 11, 1)", CONSTRAINT_VIOLATION, "value 11", "generated column twice (id * 2)");
        assertFails("UPDATE t SET twice = 0", CONSTRAINT_VIOLATION, "generated column twice");
        assertFails("INSERT INTO t (id) VALUES NULL", CONSTRAINT_VIOLATION, "NOT NULL column: twice");
    }

    @Test
    void testIdentityColumns()
            throws IOException
    {
        run("CREATE TABLE t (id bigint NOT NULL, down bigint, v bigint)");
        setColumnMetadata(folder("t"), "id", Map.of(DeltaField.IDENTITY_START, 1, DeltaField.IDENTITY_STEP, 1, DeltaField.IDENTITY_ALLOW_EXPLICIT_INSERT, false));
        setColumnMetadata(folder("t"), "down", Map.of(DeltaField.IDENTITY_START, 0, DeltaField.IDENTITY_STEP, -10, DeltaField.IDENTITY_HIGH_WATER_MARK, -15, DeltaField.IDENTITY_ALLOW_EXPLICIT_INSERT, true));

        run("INSERT INTO t (v) VALUES 1", "INSERT INTO t (down, v) VALUES (5, 2)", MERGE_INSERT + "(v) VALUES (3)", "UPDATE t SET v = v * 10");

        assertThat(rows("TABLE t")).containsExactlyInAnyOrder(row(1L, -20L, 10L), row(2L, 5L, 20L), row(3L, -30L, 30L));
        assertFails("INSERT INTO t VALUES (9, 9, 9)", DELTA_CLONE_BAD_WRITE_VALUE, "id is GENERATED ALWAYS");
        assertFails("UPDATE t SET down = 1", DELTA_CLONE_BAD_WRITE_VALUE, "down can't be updated");

        setColumnMetadata(folder("t"), "id", Map.of(DeltaField.IDENTITY_HIGH_WATER_MARK, Long.MAX_VALUE));
        assertFails("INSERT INTO t (v) VALUES 1", DELTA_CLONE_LIMIT_EXCEEDED, "id has run out of values");
    }

    @Test
    void testVoidColumns()
            throws IOException
    {
        run("CREATE TABLE t (id int, nothing boolean, s ARRAY(ROW(a int, b boolean)))");
        DeltaType list = new ArrayOf(DeltaStruct.of(DeltaField.of("a", Primitive.INTEGER), DeltaField.of("b", Primitive.VOID)), true);
        changeColumns(folder("t"), field -> field.withType(Map.of("nothing", Primitive.VOID, "s", list).getOrDefault(field.name(), field.type())));

        run("INSERT INTO t VALUES (1, NULL, ARRAY[NULL, ROW(5, NULL)]), (2, NULL, NULL)", "UPDATE t SET id = 3 WHERE id = 2");

        assertThat(rows("SELECT id, nothing, s[2].a FROM t")).containsExactlyInAnyOrder(row(1, null, 5), row(3, null, null));
        assertFails("UPDATE t SET nothing = true", DELTA_CLONE_BAD_WRITE_VALUE, "nothing has the type void");
    }

    @Test
    void testRowTrackingWithoutItsFeatureStaysOff()
            throws IOException
    {
        createWithRowTrackingPropertyAlone();
        run("COMMENT ON TABLE t IS 'changed'", "ALTER TABLE t ADD COLUMN note varchar", shallow(schema + ".t", schema + ".dev"));
        run("ALTER TABLE dev ADD COLUMN other varchar", "INSERT INTO dev(id) VALUES 2", publish(schema + ".dev"));
        run(shallow(schema + ".t", schema + ".t", "version => 1", REPLACE));

        assertThat(actions("t", "protocol")).hasSize(1);
        assertThat(actions("dev", "protocol")).isEqualTo(actions("t", "protocol"));

        run("CREATE OR REPLACE TABLE t WITH (extra_properties = MAP(ARRAY['delta.enableRowTracking'], ARRAY['true'])) AS SELECT 1 id");
        assertThat(column("SELECT \"$row_id\" FROM t")).containsExactly(0L);
    }

    @Test
    void testFilesGetRowIdsWhenTheFeatureJoinsTheProperty()
            throws IOException
    {
        createWithRowTrackingPropertyAlone();
        run(shallow(schema + ".t", schema + ".dev"));
        commit("t",
                """
                {"protocol":{"minReaderVersion":1,"minWriterVersion":7,"writerFeatures":["rowTracking","domainMetadata"]}}""");
        run(refresh(schema + ".dev"));

        assertThat(column("SELECT \"$row_id\" FROM dev")).containsExactly(0L);
    }

    // As delta-rs writes it when it is told to pass on properties that it does not know
    private void createWithRowTrackingPropertyAlone()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT 1 id");
        ObjectNode metadata = (ObjectNode) actions("t", "metaData").getFirst();
        metadata.withObjectProperty("configuration").put("delta.enableRowTracking", "true");
        commit("t", "{\"metaData\":%s}".formatted(metadata));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void testRowsKeepTheirIds(boolean vectors)
            throws IOException
    {
        run(
                """
                CREATE TABLE t WITH (deletion_vectors_enabled = %s, extra_properties = MAP(ARRAY['delta.enableRowTracking'], ARRAY['true']))
                AS SELECT id, 0 v FROM UNNEST(sequence(1, 4)) u(id)""".formatted(vectors),
                "INSERT INTO t VALUES (5, 0)");
        List<List<Object>> ids = rows("SELECT id, \"$row_id\" FROM t WHERE id <> 1");

        run("DELETE FROM t WHERE id = 1", "UPDATE t SET v = 1 WHERE id = 2", "ALTER TABLE t EXECUTE optimize", "UPDATE t SET v = 2 WHERE id = 3");

        assertThat(rows("SELECT id, \"$row_id\" FROM t")).containsExactlyInAnyOrderElementsOf(ids);
        assertThat(rows("SELECT id, \"$row_commit_version\" FROM t")).containsExactlyInAnyOrder(row(2L, 3L), row(3L, 5L), row(4L, 0L), row(5L, 1L));
        assertThat(actions("t", "commitInfo").getLast().get("tags").get("delta.rowTracking.preserved").asText()).isEqualTo("true");
    }
}
