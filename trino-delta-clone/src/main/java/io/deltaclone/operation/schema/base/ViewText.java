package io.deltaclone.operation.schema.base;

import io.deltaclone.protect.entry.Keys;
import io.deltaclone.table.TableName;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Locale.ENGLISH;
import static java.util.stream.Collectors.joining;

/**
 * What a view's text says, apart from how it is spelled, and the marks that we put before it. Trino drops comments from a view's text,
 * so a mark is gone once a user has redefined the view.
 */
public final class ViewText
{
    private static final String COPY_MARK = "-- copied by clone_schema ";
    private static final String PUBLISH_MARK = "-- published by publish_schema ";
    private static final String IDENTIFIER = "(?:[\\p{L}_][\\p{L}\\p{N}_]*+|\"(?:[^\"]++|\"\")*+\")";
    private static final Pattern ONE_IDENTIFIER = Pattern.compile(IDENTIFIER);
    private static final Pattern TOKEN = Pattern.compile(
            "'[^']*+'|--[^\\n]*+|/\\*.*?\\*/|\\d\\w*+|(?<name>" + IDENTIFIER + "(?:\\s*+\\.\\s*+" + IDENTIFIER + ")*+)",
            Pattern.DOTALL);

    private ViewText() {}

    /**
     * Without its mark.
     */
    public static String sql(ConnectorViewDefinition view)
    {
        String text = view.getOriginalSql();
        return text.startsWith(COPY_MARK) || text.startsWith(PUBLISH_MARK) ? text.substring(text.indexOf('\n') + 1) : text;
    }

    public static boolean isCopy(ConnectorViewDefinition view)
    {
        return view.getOriginalSql().startsWith(COPY_MARK);
    }

    public static boolean isCopyBy(ConnectorViewDefinition view, String user)
    {
        return view.getOriginalSql().startsWith(COPY_MARK + Keys.of(user) + "\n");
    }

    public static ConnectorViewDefinition asCopy(ConnectorViewDefinition view, String user)
    {
        return marked(view, COPY_MARK + Keys.of(user), user);
    }

    /**
     * @param schemaId that of the cloned schema
     */
    public static ConnectorViewDefinition asPublished(ConnectorViewDefinition view, String catalog, String schemaId, String user)
    {
        return marked(view, publishMark(view, catalog, schemaId), user);
    }

    /**
     * Whether the view is still as that cloned schema has published it.
     */
    static boolean isPublishedBy(ConnectorViewDefinition view, String catalog, String schemaId)
    {
        return view.getOriginalSql().startsWith(publishMark(view, catalog, schemaId) + "\n");
    }

    private static String publishMark(ConnectorViewDefinition view, String catalog, String schemaId)
    {
        return PUBLISH_MARK + schemaId + " " + digest(view, catalog);
    }

    private static ConnectorViewDefinition marked(ConnectorViewDefinition view, String mark, String owner)
    {
        return new ConnectorViewDefinition(
                mark + "\n" + sql(view),
                view.getCatalog(),
                view.getSchema(),
                view.getColumns(),
                view.getComment(),
                Optional.of(owner).filter(_ -> !view.isRunAsInvoker()),
                view.isRunAsInvoker(),
                view.getPath());
    }

    /**
     * The same for views that differ only in their marks, their owners, and the spelling of qualified names.
     *
     * @param catalog the one that holds the view
     */
    public static String digest(ConnectorViewDefinition view, String catalog)
    {
        boolean implied = view.getCatalog().equals(Optional.of(catalog));
        String sql = replaceNames(sql(view), written -> {
            List<String> parts = written.stream().map(ViewText::unquote).toList();
            int skipped = implied && parts.size() >= 3 && parts.getFirst().equals(catalog) ? 1 : 0;
            return parts.size() == 1 ? written.getFirst() : parts.stream().skip(skipped).map(TableName::quote).collect(joining("."));
        });
        List<?> columns = view.getColumns().stream().map(column -> List.of(column.getName(), column.getType(), column.getComment()))
                .toList();
        List<?> traits = List.of(view.getCatalog(), view.getSchema(), columns, view.getComment(), view.isRunAsInvoker(), view.getPath());
        return Keys.of(sql, traits.toString());
    }

    /**
     * Differs for any two texts.
     */
    public static String identity(ConnectorViewDefinition view)
    {
        return Keys.of(view.getOriginalSql(), digest(view, ""));
    }

    /**
     * What it may name in this catalog by schema and table. Some of these are columns.
     */
    public static Set<SchemaTableName> qualifiedNames(ConnectorViewDefinition view, String catalog)
    {
        return dottedNames(view)
                .map(parts -> parts.size() > 2 && parts.getFirst().equals(catalog) ? parts.subList(1, parts.size()) : parts)
                .filter(parts -> parts.size() == 2)
                .map(parts -> new SchemaTableName(parts.getFirst(), parts.getLast()))
                .collect(toImmutableSet());
    }

    public static boolean hasBareName(ConnectorViewDefinition view, String name)
    {
        return dottedNames(view).anyMatch(List.of(name)::equals);
    }

    private static Stream<List<String>> dottedNames(ConnectorViewDefinition view)
    {
        return TOKEN.matcher(sql(view)).results()
                .flatMap(token -> Stream.ofNullable(token.group("name")))
                .map(dotted -> parts(dotted).stream().map(ViewText::unquote).toList());
    }

    /**
     * Strings and comments stay as they are.
     *
     * @param replacement gets the parts of a name as they are written
     */
    static String replaceNames(String sql, Function<List<String>, String> replacement)
    {
        return TOKEN.matcher(sql).replaceAll(token ->
                Matcher.quoteReplacement(token.group("name") == null ? token.group() : replacement.apply(parts(token.group()))));
    }

    private static List<String> parts(String dottedName)
    {
        return ONE_IDENTIFIER.matcher(dottedName).results().map(MatchResult::group).toList();
    }

    static String unquote(String identifier)
    {
        return (identifier.startsWith("\"") ? identifier.substring(1, identifier.length() - 1).replace("\"\"", "\"") : identifier)
                .toLowerCase(ENGLISH);
    }
}
