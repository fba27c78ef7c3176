package io.deltaclone.testing;

import io.trino.Session;
import io.trino.metadata.Metadata;
import io.trino.metadata.QualifiedObjectName;
import io.trino.metadata.QualifiedTablePrefix;
import io.trino.testing.QueryRunner;

import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;

import static io.trino.testing.TransactionBuilder.transaction;

/**
 * Reads a schema's views, and its Delta tables' column {@code id}, without running a query.
 */
public record SchemaReader(Lake lake, String catalog)
{
    /**
     * @param view a view's text on one line, without comments and quotes
     * @param ids a table's, in order
     */
    public record Held(Optional<String> view, List<Integer> ids)
    {
        @Override
        public String toString()
        {
            return view.orElseGet(ids::toString);
        }
    }

    /**
     * Empty if there is no such schema.
     */
    public SortedMap<String, Held> read(String schema)
    {
        SortedMap<String, Held> contents = new TreeMap<>();
        ask(schema, (metadata, query) -> metadata.listTables(query, new QualifiedTablePrefix(catalog, schema))).stream()
                .map(QualifiedObjectName::objectName)
                .forEach(name -> contents.put(name, read(schema, name)));
        return contents;
    }

    public Optional<String> viewText(String schema, String name)
    {
        return ask(schema, (metadata, query) -> metadata.getView(query, new QualifiedObjectName(catalog, schema, name)))
                .map(view -> view.getOriginalSql().replaceAll("--.*|\"", "").replaceAll("\\s+", " ").strip());
    }

    private Held read(String schema, String name)
    {
        Optional<String> view = viewText(schema, name);
        if (view.isPresent()) {
            return new Held(view, List.of());
        }
        return new Held(view, new TableScanner(lake.runner(), session(schema)).scanColumns(name, column -> column.getName().equals("id"))
                .orElseThrow(() -> new AssertionError("%s.%s is listed, but not found".formatted(schema, name)))
                .getOnlyColumn().map(Integer.class::cast).sorted().toList());
    }

    private <T> T ask(String schema, BiFunction<Metadata, Session, T> question)
    {
        QueryRunner trino = lake.runner();
        Metadata metadata = trino.getPlannerContext().getMetadata();
        return transaction(trino.getTransactionManager(), metadata, trino.getAccessControl()).readOnly()
                .execute(session(schema), query -> {
                    return question.apply(metadata, query);
                });
    }

    private Session session(String schema)
    {
        return Session.builder(lake.runner().getDefaultSession()).setCatalog(catalog).setSchema(schema).build();
    }
}
