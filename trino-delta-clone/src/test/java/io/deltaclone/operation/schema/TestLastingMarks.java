package io.deltaclone.operation.schema;

import com.fasterxml.jackson.databind.node.ObjectNode;
import org.junit.jupiter.api.Test;

import java.io.IOException;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_MARKED;
import static org.assertj.core.api.Assertions.assertThat;

final class TestLastingMarks
        extends EnvironmentTest
{
    @Test
    void aMarkOutlivesRebuildsAndIsInherited()
            throws IOException
    {
        create("t", 1, 2);
        run("CALL system.deep_clone('%s.t', 'marked')".formatted(schema));
        ObjectNode metadata = (ObjectNode) actions("marked", "metaData").getLast();
        metadata.withObjectProperty("configuration")
                .put("clone.mark.filtered", "[%s]".formatted(actions("t", "metaData").getLast().get("id")));
        commit("marked", "{\"metaData\":" + metadata + "}");

        run("CREATE OR REPLACE TABLE marked AS " + select(3), cloneSchema());
        assertThat(value("SELECT value FROM %s.\"marked$properties\" WHERE key = 'clone.formatVersion'".formatted(dev))).isEqualTo("3");
        assertFails(replace(schema + ".marked", "t"), DELTA_CLONE_MARKED, "filtered");
        assertFails(replace(dev + ".marked", "t"), DELTA_CLONE_MARKED, "filtered");
        rebuild("marked", select(4));
        assertFails(replace(dev + ".marked", "t"), DELTA_CLONE_MARKED, "filtered");
        assertThat(ids("t")).containsExactly(1, 2);

        // The mark guards its ancestors, and not the marked table
        run(replace(dev + ".marked", "marked"));
        assertThat(ids("marked")).containsExactly(4);
    }

    private String replace(String source, String target)
    {
        return "CALL system.deep_clone(source => '%s', target => '%s.%s', mode => 'replace')".formatted(source, schema, target);
    }
}
