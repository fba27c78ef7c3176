package io.deltaclone.interop;

import io.deltaclone.testing.Lake;
import io.trino.Session;
import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.Map;

import static io.deltaclone.interop.Rows.row;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Runs the statement that the package's macro renders. dbt itself takes no part.
 */
final class TestDbtPackage
{
    private static final String MACROS = Workspace.checkout().resolve("dbt/macros/clone.sql").toString();

    @Test
    void theRenderedStatementClonesAndReplaces()
    {
        try (PythonPeer jinja = new PythonPeer("dbt", List.of(), Map.of())) {
            assertThat(jinja.call(Map.of("file", MACROS, "macro", "trino__can_clone_table"))).containsExactly(row(true));

            Lake lake = Lake.shared();
            String catalog = "dbt_" + randomNameSuffix();
            lake.addCatalog(catalog, Map.of("delta.clone.accept-from", Lake.CATALOG));
            Session production = lake.newSchema();
            String table = "\"it's \"\"a\"\", b\"";
            lake.execute(production, "CREATE TABLE %s AS SELECT 1 id".formatted(table));

            for (Session development : List.of(lake.newSchema(), lake.newSchema(catalog))) {
                String statement = (String) jinja.call(Map.of(
                        "file", MACROS,
                        "macro", "trino__create_or_replace_clone",
                        "this.database", development.getCatalog().orElseThrow(),
                        "this.schema", development.getSchema().orElseThrow(),
                        "this.identifier", "it's \"a\", b",
                        "defer.database", Lake.CATALOG,
                        "defer.schema", production.getSchema().orElseThrow(),
                        "defer.identifier", "it's \"a\", b")).getFirst().getFirst();
                lake.execute(development, statement);
                lake.execute(development, "UPDATE %s SET id = 2".formatted(table));
                lake.execute(development, statement);
                assertThat(lake.value(development, "SELECT id FROM " + table)).isEqualTo(1);
            }
        }
    }
}
