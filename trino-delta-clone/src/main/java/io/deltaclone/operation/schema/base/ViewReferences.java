package io.deltaclone.operation.schema.base;

import io.deltaclone.table.TableName;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

/**
 * Points a view's references to some schemas' tables and views at other schemas.
 *
 * @param schemas for each schema in {@code from}, the one in {@code to} that takes its place
 * @param exists tells a table in {@code from} from a column of something that is called like a schema
 */
public record ViewReferences(String from, String to, Map<String, String> schemas, Predicate<SchemaTableName> exists)
{
    public ConnectorViewDefinition redirect(ConnectorViewDefinition view)
    {
        boolean inCatalog = view.getCatalog().equals(Optional.of(from));
        Optional<String> defaultSchema = view.getSchema().filter(_ -> inCatalog).map(schemas::get);
        return new ConnectorViewDefinition(
                ViewText.replaceNames(ViewText.sql(view), name -> redirect(name, inCatalog)),
                defaultSchema.map(_ -> to).or(view::getCatalog),
                defaultSchema.or(view::getSchema),
                view.getColumns(),
                view.getComment(),
                view.getOwner(),
                view.isRunAsInvoker(),
                view.getPath());
    }

    private String redirect(List<String> written, boolean inCatalog)
    {
        List<String> parts = written.stream().map(ViewText::unquote).toList();
        String unchanged = String.join(".", written);
        int schema = -1;
        if (parts.size() >= 3 && parts.get(0).equals(from) && schemas.containsKey(parts.get(1))) {
            schema = 1;
        }
        else if (parts.size() >= 2 && inCatalog && schemas.containsKey(parts.getFirst())) {
            schema = 0;
        }
        else if (parts.size() >= 2 && inCatalog && !from.equals(to) && exists(parts.get(0), parts.get(1))) {
            // Another schema's table stays the same table, although the view's default catalog changes
            return TableName.quote(from) + "." + unchanged;
        }
        if (schema < 0 || !exists(parts.get(schema), parts.get(schema + 1))) {
            return unchanged;
        }
        Stream<String> qualifier = Stream.of(to, requireNonNull(schemas.get(parts.get(schema)))).map(TableName::quote);
        return Stream.concat(qualifier, written.stream().skip(schema + 1L)).collect(joining("."));
    }

    private boolean exists(String schema, String table)
    {
        return exists.test(new SchemaTableName(schema, table.replaceFirst("(?<=.)\\$.*", "")));
    }
}
