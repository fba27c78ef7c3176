package io.deltaclone.write.rule;

import io.deltaclone.table.schema.DeltaField;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A type as Spark's user wrote it, like {@code struct<code:char(2),tags:array<varchar(9)>>}. The schema itself says only "string",
 * and Spark keeps the declaration on the top-level column alone.
 */
record DeclaredType(String text)
{
    private static final DeclaredType NONE = new DeclaredType("");
    private static final Pattern LIMITED_TEXT = Pattern.compile("(?:var)?char\\((\\d{1,9})\\)");

    static DeclaredType of(DeltaField column)
    {
        return column.text(DeltaField.DECLARED_TYPE).map(DeclaredType::new).orElse(NONE);
    }

    OptionalInt maxLength()
    {
        Matcher limit = LIMITED_TEXT.matcher(text);
        return limit.matches() ? OptionalInt.of(Integer.parseInt(limit.group(1))) : OptionalInt.empty();
    }

    DeclaredType element()
    {
        return argument("array", 0);
    }

    DeclaredType key()
    {
        return argument("map", 0);
    }

    DeclaredType value()
    {
        return argument("map", 1);
    }

    DeclaredType field(DeltaField field)
    {
        for (String argument : arguments("struct")) {
            for (String label : List.of(field.name() + ":", "`" + field.name().replace("`", "``") + "`:")) {
                if (argument.regionMatches(true, 0, label, 0, label.length())) {
                    return new DeclaredType(argument.substring(label.length()).strip());
                }
            }
        }
        return of(field);
    }

    private DeclaredType argument(String kind, int index)
    {
        return arguments(kind).stream().skip(index).findFirst().map(DeclaredType::new).orElse(NONE);
    }

    private List<String> arguments(String kind)
    {
        if (!text.startsWith(kind + "<")) {
            return List.of();
        }
        List<String> arguments = new ArrayList<>();
        int start = kind.length() + 1;
        int depth = 0;
        boolean quoted = false;
        for (int index = start; index < text.length(); index++) {
            char character = text.charAt(index);
            quoted ^= character == '`';
            if (quoted) {
                continue;
            }
            if (depth == 0 && (character == ',' || character == '>')) {
                arguments.add(text.substring(start, index).strip());
                start = index + 1;
            }
            else if (character == '<' || character == '(') {
                depth++;
            }
            else if (character == '>' || character == ')') {
                depth--;
            }
        }
        return arguments;
    }
}
