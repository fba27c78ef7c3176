package io.deltaclone.interop;

import io.deltaclone.interop.UnityProxy.Reply;
import io.deltaclone.interop.UnityProxy.Request;
import io.deltaclone.testing.Lake;
import io.trino.Session;
import io.trino.spi.ErrorCodeSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.TestInstance;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.deltaclone.storage.TestingStorage.with;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

/**
 * Statements in one schema of a catalog on Unity Catalog.
 */
@TestInstance(PER_CLASS)
abstract class UnityTest
{
    static final String API = "/api/2.1/unity-catalog/";

    Lake lake = Lake.shared();
    Session session;
    String schema;
    // Set by startBehindProxy
    UnityProxy proxy;
    Map<String, String> properties;
    String catalog;

    /**
     * Adds a catalog whose requests reach the shared server through the proxy.
     */
    void startBehindProxy(Map<String, String> base, Map<String, String> own)
    {
        proxy = new UnityProxy(UnityCatalog.shared().uri());
        properties = with(with(base, own), Map.of("hive.metastore.unity.uri", proxy.uri() + "/"));
        catalog = addCatalog(properties);
    }

    @AfterEach
    void mendProxy()
    {
        if (proxy != null) {
            proxy.passAll();
        }
    }

    String addCatalog(Map<String, String> properties)
    {
        String name = "unity_" + randomNameSuffix();
        lake.addCatalog(name, properties);
        return name;
    }

    void use(String catalog, String schemaName)
    {
        schema = schemaName;
        session = Session.builder(lake.runner().getDefaultSession()).setCatalog(catalog).setSchema(schema).build();
    }

    /**
     * In each statement, a lone {@code S} stands for the schema.
     */
    void run(String... statements)
    {
        for (String sql : statements) {
            lake.execute(session, inSchema(sql));
        }
    }

    List<Object> column(String sql)
    {
        return lake.rows(session, inSchema(sql)).stream().map(List::getFirst).toList();
    }

    List<Object> status(String clone)
    {
        return column("SELECT status FROM system.clones WHERE schema_name = '%s' AND table_name = '%s'".formatted(schema, clone));
    }

    void assertFails(String sql, ErrorCodeSupplier code, String... messageParts)
    {
        assertTrinoExceptionThrownBy(() -> run(sql)).hasErrorCode(code).hasMessageContainingAll(messageParts);
    }

    /**
     * A request that another client makes.
     */
    static String send(UnityCatalog server, Optional<String> token, String method, String target, String json)
    {
        Reply reply = new Request(server.uri(), method, target, json.replace('\'', '"'), token.map("Bearer "::concat)).send();
        assertThat(reply.status()).as(reply.body()).isBetween(200, 204);
        return reply.body();
    }

    private String inSchema(String sql)
    {
        return sql.replaceAll("\\bS(?=[._'])", schema);
    }
}
