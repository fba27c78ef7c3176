package io.deltaclone.write;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.HashCode;
import io.deltaclone.testing.SharedLakeTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.deltaclone.write.ForeignCommits.contents;
import static io.deltaclone.write.ForeignCommits.liveFiles;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Changes to rows whose files belong to another table.
 */
final class TestInheritedFiles
        extends SharedLakeTest
{
    @ParameterizedTest
    @ValueSource(strings = {"UPDATE t SET id = -id WHERE id < 2", "ALTER TABLE t EXECUTE optimize"})
    void testNewFilesLieInTheClone(String statement)
            throws IOException
    {
        run("CREATE TABLE source (id int, p varchar) WITH (partitioned_by = ARRAY['p'])");
        for (int id = 0; id < 10; id += 2) {
            run("INSERT INTO source VALUES (%s, 'x/y'), (%s, '5%%')".formatted(id, id + 1));
        }
        Map<Path, HashCode> before = contents(folder("source"));
        cloneSource();

        run(statement);

        assertThat(actions("t", "add").stream().skip(10)).hasSize(2).allSatisfy(add -> assertThat(add.get("path").asText()).startsWith("p="));
        assertThat(rows("SELECT abs(id), p FROM t")).containsExactlyInAnyOrderElementsOf(rows("TABLE source"));
        assertThat(liveFiles(folder("t"))).hasSize(statement.startsWith("UPDATE") ? 10 : 2);
        assertThat(contents(folder("source"))).isEqualTo(before);
    }

    @Test
    void testEveryRemoveRepeatsItsVector()
            throws IOException
    {
        run("CREATE TABLE source WITH (partitioned_by = ARRAY['p'], deletion_vectors_enabled = true) AS SELECT id, p FROM UNNEST(sequence(1, 5)) a(id), UNNEST(sequence(1, 3)) b(p)",
                "DELETE FROM source WHERE id < 3");
        Map<Path, HashCode> before = contents(folder("source"));
        cloneSource();

        run("DELETE FROM t WHERE id = 3 AND p < 3");
        assertThat(liveFiles(folder("t"))).extracting(add -> add.at("/deletionVector/storageType").asText() + add.at("/deletionVector/cardinality")).containsExactlyInAnyOrder("u3", "u3", "p2");
        run("ALTER TABLE t EXECUTE optimize WHERE p = 1", "DELETE FROM t WHERE p > 1");

        assertThat(liveFiles(folder("t"))).hasSize(1);
        assertThat(rows("TABLE t")).containsExactlyInAnyOrder(row(4L, 1L), row(5L, 1L));
        assertThat(contents(folder("source"))).isEqualTo(before);
    }

    @Test
    void testRemoveKeepsAnUnusualSpelling()
            throws IOException
    {
        run("CREATE TABLE source AS SELECT id FROM UNNEST(sequence(1, 3)) u(id)", "CREATE TABLE t (id bigint) WITH (deletion_vectors_enabled = true)");
        ObjectNode add = (ObjectNode) getOnlyElement(actions("source", "add"));
        String withoutScheme = folder("source") + "/./" + add.get("path").asText().replace("-", "%2d");
        commit("t", "{\"add\":%s}".formatted(add.put("path", withoutScheme)));

        run("DELETE FROM t WHERE id = 1", "ALTER TABLE t EXECUTE optimize");

        assertThat(actions("t", "remove")).extracting(remove -> remove.get("path").asText()).containsExactly(withoutScheme, withoutScheme);
        assertThat(column("TABLE t")).containsExactlyInAnyOrder(2L, 3L);
    }

    private void cloneSource()
    {
        run("CALL system.shallow_clone('%s.source', '%s.t')".formatted(schema, schema));
    }
}
