package io.deltaclone.operation.clone;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Nothing can hold back a Hive table's files.
 */
final class TestHiveSourceEvents
        extends ParquetSourceTest
{
    @BeforeEach
    void cloneAHiveTable()
    {
        hive("CREATE TABLE src WITH (partitioned_by = ARRAY['p']) AS SELECT 1 id, 'a' p");
        run(shallow("src", "thin"), deep("src", "fat"), shallow("src", "detached"), "ALTER TABLE detached EXECUTE detach");
    }

    @Test
    void anAppendBreaksNoClone()
    {
        hive("INSERT INTO src VALUES (2, 'a'), (3, 'b')");

        assertThat(ids("thin")).containsExactly(1);
        assertThat(cloneState("thin", "status")).isEqualTo("unprotected");
    }

    @ParameterizedTest
    @ValueSource(strings = {"DELETE FROM src WHERE p = 'a'", "ALTER TABLE src RENAME TO moved", "DROP TABLE src"})
    void whatTakesFilesBreaksShallowClonesAlone(String statement)
    {
        hive(statement);

        assertThat(cloneState("thin", "status")).isEqualTo("broken");
        assertThat(List.of(ids("fat"), ids("detached"))).containsOnly(row(1));
    }
}
