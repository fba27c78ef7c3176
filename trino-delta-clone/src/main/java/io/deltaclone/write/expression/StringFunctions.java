package io.deltaclone.write.expression;

import com.google.common.base.CharMatcher;
import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import io.airlift.slice.Slice;
import io.deltaclone.write.expression.term.Arguments;
import io.deltaclone.write.expression.term.BlockValues;
import io.deltaclone.write.expression.term.Term;
import org.jspecify.annotations.Nullable;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static com.google.common.base.Preconditions.checkArgument;
import static io.deltaclone.table.schema.DeltaType.Primitive.BINARY;
import static io.deltaclone.table.schema.DeltaType.Primitive.BOOLEAN;
import static io.deltaclone.table.schema.DeltaType.Primitive.INTEGER;
import static io.deltaclone.table.schema.DeltaType.Primitive.STRING;
import static java.lang.Math.toIntExact;
import static java.util.UUID.randomUUID;

/**
 * Positions and lengths count code points, from one.
 */
final class StringFunctions
{
    private static final CharMatcher SPACE = CharMatcher.is(' ');
    private static final int MAX_PADDED_LENGTH = 1 << 20;

    private StringFunctions() {}

    static Optional<Term> resolve(Call call)
    {
        return Optional.ofNullable(switch (call.name()) {
            case "length", "len", "char_length", "character_length" -> call.only().type() == BINARY
                    ? octetLength(call)
                    : call.strict(INTEGER, List.of(STRING), values -> length(values.text(0)));
            case "octet_length" -> octetLength(call);
            case "upper", "ucase" -> transform(call, text -> text.toUpperCase(Locale.ROOT));
            case "lower", "lcase" -> transform(call, text -> text.toLowerCase(Locale.ROOT));
            case "trim", "btrim" -> transform(call, SPACE::trimFrom);
            case "ltrim" -> transform(call, SPACE::trimLeadingFrom);
            case "rtrim" -> transform(call, SPACE::trimTrailingFrom);
            case "reverse" -> transform(call, text -> new StringBuilder(text).reverse().toString());
            case "substring", "substr" -> onText(call.withDefault(2, INTEGER, (long) Integer.MAX_VALUE))
                    .strict(STRING, List.of(STRING, INTEGER, INTEGER), values -> substring(values.text(0), values.integer(1), values.integer(2)));
            case "left" -> onText(call).strict(STRING, List.of(STRING, INTEGER), values -> substring(values.text(0), 1, values.integer(1)));
            case "right" -> onText(call).strict(STRING, List.of(STRING, INTEGER), values -> substring(values.text(0), -values.integer(1), values.integer(1)));
            case "lpad", "rpad" -> onText(call.withDefault(2, STRING, " "))
                    .strict(STRING, List.of(STRING, INTEGER, STRING), values -> pad(values.text(0), values.integer(1), values.text(2), call.name().equals("lpad")));
            case "concat" -> onText(call)
                    .strict(STRING, Collections.nCopies(call.arguments().size(), STRING), values -> Joiner.on("").join(values.values()));
            case "concat_ws" -> joinPresent(call);
            case "replace" -> call.withDefault(2, STRING, "")
                    .strict(STRING, List.of(STRING, STRING, STRING), values -> values.text(1).isEmpty() ? values.text(0) : values.text(0).replace(values.text(1), values.text(2)));
            case "contains" -> test(call, String::contains);
            case "startswith" -> test(call, String::startsWith);
            case "endswith" -> test(call, String::endsWith);
            case "instr" -> call.strict(INTEGER, List.of(STRING, STRING), values -> position(values.text(0), values.text(1)));
            case "locate" -> call.strict(INTEGER, List.of(STRING, STRING), values -> position(values.text(1), values.text(0)));
            case "split_part" -> call.strict(STRING, List.of(STRING, STRING, INTEGER), values -> part(values.text(0), values.text(1), values.integer(2)));
            case "regexp_like", "rlike", "regexp" -> call.operators().conditions().regexLike(call.exactly(2).getFirst(), call.arguments().getLast());
            case "regexp_replace" -> {
                Function<String, Pattern> patterns = Conditions.cached(Pattern::compile);
                yield call.strict(STRING, List.of(STRING, STRING, STRING), values -> patterns.apply(values.text(1)).matcher(values.text(0)).replaceAll(values.text(2)));
            }
            case "regexp_extract" -> {
                Function<String, Pattern> patterns = Conditions.cached(Pattern::compile);
                yield call.withDefault(2, INTEGER, 1L).strict(STRING, List.of(STRING, STRING, INTEGER), values -> {
                    Matcher matcher = patterns.apply(values.text(1)).matcher(values.text(0));
                    return matcher.find() ? Strings.nullToEmpty(matcher.group(toIntExact(values.integer(2)))) : "";
                });
            }
            case "md5" -> call.strict(STRING, List.of(BINARY), values -> digest("MD5", values));
            case "sha", "sha1" -> call.strict(STRING, List.of(BINARY), values -> digest("SHA-1", values));
            case "sha2" -> call.strict(STRING, List.of(BINARY, INTEGER), values -> digest("SHA-" + (values.integer(1) == 0 ? 256 : values.integer(1)), values));
            case "uuid" -> call.strict(STRING, List.of(), _ -> randomUUID().toString());
            case "current_user", "session_user", "user" -> call.strict(STRING, List.of(), _ -> call.operators().environment().user());
            default -> null;
        });
    }

    // On a binary these functions count bytes and return a binary, which is not supported.
    private static Call onText(Call call)
    {
        if (call.atLeast(1).getFirst().type() == BINARY) {
            throw call.unsupportedArguments();
        }
        return call;
    }

    private static Term octetLength(Call call)
    {
        return call.strict(INTEGER, List.of(BINARY), values -> (long) ((Slice) values.get(0)).length());
    }

    private static Term transform(Call call, UnaryOperator<String> function)
    {
        return call.strict(STRING, List.of(STRING), values -> function.apply(values.text(0)));
    }

    private static Term test(Call call, BiPredicate<String, String> predicate)
    {
        return onText(call).strict(BOOLEAN, List.of(STRING, STRING), values -> predicate.test(values.text(0), values.text(1)));
    }

    private static Term joinPresent(Call call)
    {
        List<Term> texts = call.atLeast(1).stream().map(argument -> call.operators().casts().cast(argument, STRING)).toList();
        return new Term(STRING, (page, position) -> {
            Object separator = texts.getFirst().evaluate(page, position);
            return separator == null ? null : Joiner.on((String) separator).skipNulls().join(BlockValues.listOf(texts.size() - 1, index -> texts.get(index + 1).evaluate(page, position)));
        });
    }

    private static long length(String text)
    {
        return text.codePointCount(0, text.length());
    }

    private static long position(String text, String wanted)
    {
        int index = text.indexOf(wanted);
        return index < 0 ? 0 : text.codePointCount(0, index) + 1;
    }

    static String substring(String text, long position, long count)
    {
        long length = length(text);
        long start = position < 0 ? length + position : Math.max(0, position - 1);
        int from = Math.clamp(start, 0, toIntExact(length));
        int to = Math.clamp(start + count, from, toIntExact(length));
        return text.substring(text.offsetByCodePoints(0, from), text.offsetByCodePoints(0, to));
    }

    private static String pad(String text, long length, String padding, boolean before)
    {
        checkArgument(length <= MAX_PADDED_LENGTH, "a text can be padded to at most %s characters", MAX_PADDED_LENGTH);
        long missing = length - length(text);
        if (missing <= 0 || padding.isEmpty()) {
            return substring(text, 1, length);
        }
        String filler = substring(padding.repeat(toIntExact(Math.ceilDiv(missing, length(padding)))), 1, missing);
        return before ? filler + text : text + filler;
    }

    private static String part(String text, String delimiter, long number)
    {
        checkArgument(number != 0, "parts are numbered from 1");
        List<String> parts = delimiter.isEmpty() ? List.of(text) : Splitter.on(delimiter).splitToList(text);
        return Math.abs(number) > parts.size() ? "" : parts.get(toIntExact(number > 0 ? number - 1 : parts.size() + number));
    }

    @Nullable
    private static String digest(String algorithm, Arguments values)
    {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance(algorithm).digest(((Slice) values.get(0)).getBytes()));
        }
        catch (NoSuchAlgorithmException _) {
            // What sha2 gives for a length that it lacks
            return null;
        }
    }
}
