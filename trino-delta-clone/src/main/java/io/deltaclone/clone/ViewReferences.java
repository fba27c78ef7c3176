package io.deltaclone.clone;

import io.trino.spi.connector.CatalogSchemaName;
import io.trino.spi.connector.ConnectorViewDefinition;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static java.util.Locale.ENGLISH;
import static java.util.stream.Collectors.joining;

/**
 * Points a view's references to one schema's tables and views at another schema. Strings and comments stay as they are.
 */
record ViewReferences(CatalogSchemaName source, CatalogSchemaName target, Set<String> relations)
{
    private static final String IDENTIFIER = "(?:[\\p{L}_][\\p{L}\\p{N}_]*+|\"(?:[^\"]++|\"\")*+\")";
    private static final Pattern ONE_IDENTIFIER = Pattern.compile(IDENTIFIER);
    private static final Pattern TOKEN = Pattern.compile(
            "'[^']*+'|--[^\\n]*+|/\\*.*?\\*/|\\d\\w*+|(?<name>" + IDENTIFIER + "(?:\\s*+\\.\\s*+" + IDENTIFIER + ")*+)",
            Pattern.DOTALL);

    ConnectorViewDefinition redirect(ConnectorViewDefinition view, String owner)
    {
        boolean inSourceCatalog = view.getCatalog().equals(Optional.of(source.getCatalogName()));
        boolean inSourceSchema = inSourceCatalog && view.getSchema().equals(Optional.of(source.getSchemaName()));
        String sql = TOKEN.matcher(view.getOriginalSql())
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
        if (table < 0 || !relations.contains(unquote(written.get(table)).replaceFirst("\\$.*", ""))) {
            return dottedName;
        }
        return Stream.concat(Stream.of(quote(target.getCatalogName()), quote(target.getSchemaName())), written.stream().skip(table)).collect(joining("."));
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
