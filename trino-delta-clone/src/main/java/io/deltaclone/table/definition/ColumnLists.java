package io.deltaclone.table.definition;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static java.util.stream.Collectors.joining;

/**
 * The syntax of {@code delta.dataSkippingStatsColumns}: paths of logical names, with backticks where needed.
 */
public final class ColumnLists
{
    // A name, bare or in backticks, and the separator after it
    private static final Pattern NAME = Pattern.compile("\\G\\s*(?:`((?:[^`]|``)*+)`|([^.,`\\s]+))\\s*([.,]|$)");

    private ColumnLists() {}

    /**
     * The lists can be changed.
     */
    public static List<List<String>> parse(String text)
    {
        List<List<String>> columns = new ArrayList<>();
        List<String> column = new ArrayList<>();
        Matcher name = NAME.matcher(text);
        while (name.find()) {
            column.add(name.group(1) == null ? name.group(2) : name.group(1).replace("``", "`"));
            if (!name.group(3).equals(".")) {
                columns.add(column);
                column = new ArrayList<>();
            }
        }
        return columns;
    }

    public static String format(List<List<String>> columns)
    {
        return columns.stream().map(column -> column.stream().map(ColumnLists::quote).collect(joining("."))).collect(joining(","));
    }

    private static String quote(String name)
    {
        return name.matches("[A-Za-z_]\\w*") ? name : "`" + name.replace("`", "``") + "`";
    }
}
