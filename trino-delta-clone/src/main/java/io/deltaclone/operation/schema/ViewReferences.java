package io.deltaclone.operation.schema;

import io.deltaclone.protect.entry.Keys;
import io.trino.spi.connector.CatalogSchemaName;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static java.util.Locale.ENGLISH;
import static java.util.stream.Collectors.joining;

/**
 * Points a view's references to one schema's tables and views at another schema. Strings and comments stay as they are.
 */
record ViewReferences(CatalogSchemaName source, CatalogSchemaName target, Predicate<SchemaTableName> existsInSourceCatalog)
{
    // Trino drops comments from a view's text, so this one is gone once a user has redefined the copy
    private static final String COPY_MARK = "-- copied by clone_schema ";
    private static final String IDENTIFIER = "(?:[\\p{L}_][\\p{L}\\p{N}_]*+|\"(?:[^\"]++|\"\")*+\")";
    private static final Pattern ONE_IDENTIFIER = Pattern.compile(IDENTIFIER);
    private static final Pattern TOKEN = Pattern.compile(
            "'[^']*+'|--[^\\n]*+|/\\*.*?\\*/|\\d\\w*+|(?<name>" + IDENTIFIER + "(?:\\s*+\\.\\s*+" + IDENTIFIER + ")*+)",
            Pattern.DOTALL);

    static boolean isCopy(ConnectorViewDefinition view)
    {
        return view.getOriginalSql().startsWith(COPY_MARK);
    }

    static boolean isCopyBy(ConnectorViewDefinition view, String user)
    {
        return view.getOriginalSql().startsWith(mark(user));
    }

    static String sql(ConnectorViewDefinition view)
    {
        return view.getOriginalSql().substring(isCopy(view) ? view.getOriginalSql().indexOf('\n') + 1 : 0);
    }

    private static String mark(String user)
    {
        return COPY_MARK + Keys.of(user) + "\n";
    }

    ConnectorViewDefinition redirect(ConnectorViewDefinition view, String owner)
    {
        boolean inSourceCatalog = view.getCatalog().equals(Optional.of(source.getCatalogName()));
        boolean inSourceSchema = inSourceCatalog && view.getSchema().equals(Optional.of(source.getSchemaName()));
        String sql = mark(owner) + TOKEN.matcher(sql(view))
                .replaceAll(token -> Matcher.quoteReplacement(token.group("name") == null ? token.group() : redirect(token.group(), inSourceCatalog)));
        return new ConnectorViewDefinition(
                sql,
                inSourceSchema ? Optional.of(target.getCatalogName()) : view.getCatalog(),
                inSourceSchema ? Optional.of(target.getSchemaName()) : view.getSchema(),
                view.getColumns(),
                view.getComment(),
                Optional.of(owner).filter(_ -> !view.isRunAsInvoker()),
                view.isRunAsInvoker(),
                view.getPath());
    }

    private String redirect(String dottedName, boolean inSourceCatalog)
    {
        List<String> written = ONE_IDENTIFIER.matcher(dottedName).results().map(MatchResult::group).toList();
        List<String> parts = written.stream().map(ViewReferences::unquote).toList();
        int table = -1;
        if (parts.size() >= 3 && parts.get(0).equals(source.getCatalogName()) && parts.get(1).equals(source.getSchemaName())) {
            table = 2;
        }
        else if (parts.size() >= 2 && inSourceCatalog && parts.getFirst().equals(source.getSchemaName())) {
            table = 1;
        }
        else if (parts.size() >= 2 && inSourceCatalog && !source.getCatalogName().equals(target.getCatalogName()) && exists(parts.get(0), parts.get(1))) {
            // Another schema's table stays the same table, although the view's default catalog changes
            return quote(source.getCatalogName()) + "." + dottedName;
        }
        if (table < 0 || !exists(source.getSchemaName(), parts.get(table))) {
            return dottedName;
        }
        return Stream.concat(Stream.of(quote(target.getCatalogName()), quote(target.getSchemaName())), written.stream().skip(table)).collect(joining("."));
    }

    private boolean exists(String schema, String table)
    {
        return existsInSourceCatalog.test(new SchemaTableName(schema, table.replaceFirst("(?<=.)\\$.*", "")));
    }

    private static String unquote(String identifier)
    {
        return (identifier.startsWith("\"") ? identifier.substring(1, identifier.length() - 1).replace("\"\"", "\"") : identifier).toLowerCase(ENGLISH);
    }

    private static String quote(String identifier)
    {
        return '"' + identifier.replace("\"", "\"\"") + '"';
    }
}
