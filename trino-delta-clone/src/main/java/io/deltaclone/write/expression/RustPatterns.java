package io.deltaclone.write.expression;

import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static com.google.common.base.Preconditions.checkArgument;

/**
 * The regular expressions of delta-rs, in Java's terms.
 */
final class RustPatterns
{
    private static final Pattern PART = Pattern.compile("\\[:(?<posix>[a-z]+):]|\\\\.|\\[\\^?]?|.", Pattern.DOTALL);
    private static final Pattern REPLACEMENT_PART = Pattern.compile("(?:\\\\|\\$\\{?)(\\d+)}?|\\\\");

    private RustPatterns() {}

    static Function<String, Pattern> withFlags(String flags)
    {
        checkArgument(flags.isEmpty() || flags.equals("i"), "the flags '%s' of a regular expression are not supported", flags);
        int options = Pattern.UNICODE_CHARACTER_CLASS | Pattern.UNIX_LINES | (flags.isEmpty() ? 0 : Pattern.CASE_INSENSITIVE);
        return Conditions.cached(pattern -> Pattern.compile(translate(pattern), options));
    }

    /**
     * A group is {@code \1} or {@code ${1}}, and any other backslash is itself.
     */
    static String replacement(String text)
    {
        return REPLACEMENT_PART.matcher(text)
                .replaceAll(part -> Matcher.quoteReplacement(part.group(1) == null ? "\\\\" : "$" + part.group(1)));
    }

    private static String translate(String pattern)
    {
        StringBuilder java = new StringBuilder();
        int openClasses = 0;
        for (Matcher part = PART.matcher(pattern); part.find(); ) {
            String text = part.group();
            if (part.group("posix") != null) {
                text = "[\\p{ASCII}&&\\p{%s}]".formatted(part.group("posix"));
            }
            else if (text.startsWith("[")) {
                openClasses++;
            }
            else if (text.equals("]") && openClasses > 0) {
                openClasses--;
            }
            else if (text.equals("$") && openClasses == 0 && !pattern.contains("(?m")) {
                // Java's would also match before a last line break
                text = "\\z";
            }
            java.append(text);
        }
        return java.toString();
    }
}
