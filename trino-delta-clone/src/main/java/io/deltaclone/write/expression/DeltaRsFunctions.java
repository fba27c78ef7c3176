package io.deltaclone.write.expression;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableList;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.write.expression.term.Term;

import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static com.google.common.base.Preconditions.checkArgument;
import static io.airlift.slice.Slices.wrappedBuffer;
import static io.deltaclone.table.schema.DeltaType.Primitive.BINARY;
import static io.deltaclone.table.schema.DeltaType.Primitive.BOOLEAN;
import static io.deltaclone.table.schema.DeltaType.Primitive.DOUBLE;
import static io.deltaclone.table.schema.DeltaType.Primitive.LONG;
import static io.deltaclone.table.schema.DeltaType.Primitive.STRING;
import static io.deltaclone.table.schema.DeltaType.Primitive.TIMESTAMP_NTZ;
import static java.lang.Math.toIntExact;

/**
 * The functions of delta-rs's SQL, which is DataFusion's.
 */
final class DeltaRsFunctions
{
    private static final Set<String> AS_IN_SPARK = Set.of(
            """
            abs array_contains cardinality char_length character_length coalesce concat_ws contains current_date current_timestamp \
            date_trunc exp greatest ifnull instr least length lower lpad ltrim make_date md5 now nullif nvl nvl2 octet_length \
            pow power replace reverse round rpad rtrim signum split_part sqrt to_date to_timestamp trim upper""".split(" "));
    private static final Map<String, String> SPARK_NAMES = Map.of(
            "array_has", "array_contains",
            "array_length", "array_size",
            "ends_with", "endswith",
            "from_unixtime", "timestamp_seconds",
            "make_array", "array",
            "starts_with", "startswith",
            "strpos", "instr");
    private static final Pattern TIME_FORMAT_PART = Pattern.compile("%.?|[^%]+");
    private static final Map<String, String> TIME_FIELDS = Map.of(
            "%Y", "uuuu", "%y", "uu", "%m", "MM", "%d", "dd", "%j", "DDD", "%H", "HH", "%M", "mm", "%S", "ss", "%F", "uuuu-MM-dd");

    private DeltaRsFunctions() {}

    static boolean isAsInSpark(String name)
    {
        return AS_IN_SPARK.contains(name);
    }

    /**
     * For the functions that Spark lacks, or has with another meaning.
     */
    static Term resolve(Call call)
    {
        Operators operators = call.operators();
        return switch (call.name()) {
            case "arrow_cast" -> operators.casts().cast(call.exactly(2).getFirst(), ArrowTypes.parse(call.literal(1, String.class)));
            case "get_field" -> {
                Term value = call.atLeast(2).getFirst();
                for (Term key : call.arguments().subList(1, call.arguments().size())) {
                    value = subscript(operators, value, key);
                }
                yield value;
            }
            case "array_element" -> subscript(operators, call.exactly(2).getFirst(), call.arguments().getLast());
            case "decode" -> {
                checkArgument(call.literal(1, String.class).equals("hex"), "decode is supported only for 'hex'");
                yield call.strict(BINARY, List.of(STRING, STRING), values -> wrappedBuffer(HexFormat.of().parseHex(values.text(0))));
            }
            case "concat" -> operators.call(
                    "concat_ws",
                    ImmutableList.<Term>builder().add(Term.literal(STRING, "")).addAll(call.atLeast(1)).build());
            case "btrim" -> call.withDefault(1, STRING, " ")
                    .strict(STRING, List.of(STRING, STRING), values -> CharMatcher.anyOf(values.text(1)).trimFrom(values.text(0)));
            case "substr", "substring" -> call.withDefault(2, LONG, (long) Integer.MAX_VALUE)
                    .strict(STRING, List.of(STRING, LONG, LONG), values -> substring(values.text(0), values.integer(1), values.integer(2)));
            case "left", "right" -> call.strict(
                    STRING,
                    List.of(STRING, LONG),
                    values -> end(values.text(0), values.integer(1), call.name().equals("left")));
            case "regexp_like" -> matches(call);
            case "regexp_replace" -> replace(call.withDefault(3, STRING, ""));
            case "ceil" -> toWhole(call, Math::ceil);
            case "floor" -> toWhole(call, Math::floor);
            case "ln" -> MathFunctions.onDouble(call, StrictMath::log);
            case "log", "log10" -> MathFunctions.onDouble(call, StrictMath::log10);
            case "isnan" -> call.strict(BOOLEAN, List.of(DOUBLE), values -> Double.isNaN(values.real(0)));
            case "date_part", "datepart" -> {
                Term part = operators.call("date_part", call.arguments());
                // Its week starts with day 0
                yield call.literal(0, String.class).equalsIgnoreCase("dow") ? part.map(part.type(), day -> (Long) day - 1) : part;
            }
            case "to_char", "date_format" -> {
                DateTimeFormatter format = timeFormat(call.literal(1, String.class));
                yield call.strict(STRING, List.of(TIMESTAMP_NTZ, STRING), values -> format.format(values.dateTime(0)));
            }
            default -> {
                checkArgument(SPARK_NAMES.containsKey(call.name()), "the function %s is not supported", call.name());
                yield operators.call(SPARK_NAMES.get(call.name()), call.arguments());
            }
        };
    }

    /**
     * Elements count from one, or backwards from minus one, and one that is not there is null.
     */
    private static Term subscript(Operators operators, Term collection, Term key)
    {
        if (!(collection.type() instanceof ArrayOf array)) {
            return CollectionFunctions.subscript(operators, collection, key);
        }
        checkArgument(!key.literalValue().equals(Optional.of(0L)), "no array has an element 0");
        return new Call("[]", List.of(collection, key), operators).strict(array.element(), List.of(array, LONG), values -> {
            List<?> elements = (List<?>) values.get(0);
            long index = values.integer(1) < 0 ? elements.size() + values.integer(1) : values.integer(1) - 1;
            return index >= 0 && index < elements.size() ? elements.get(toIntExact(index)) : null;
        });
    }

    private static Term matches(Call call)
    {
        Call withFlags = call.withDefault(2, STRING, "");
        Function<String, Pattern> patterns = RustPatterns.withFlags(withFlags.literal(2, String.class));
        return withFlags.strict(BOOLEAN, List.of(STRING, STRING, STRING), values ->
                patterns.apply(values.text(1)).matcher(values.text(0)).find());
    }

    private static Term replace(Call call)
    {
        String flags = call.literal(3, String.class);
        Function<String, Pattern> patterns = RustPatterns.withFlags(flags.replace("g", ""));
        return call.strict(STRING, List.of(STRING, STRING, STRING, STRING), values -> {
            Matcher matcher = patterns.apply(values.text(1)).matcher(values.text(0));
            String replacement = RustPatterns.replacement(values.text(2));
            return flags.contains("g") ? matcher.replaceAll(replacement) : matcher.replaceFirst(replacement);
        });
    }

    private static Term toWhole(Call call, DoubleUnaryOperator function)
    {
        return call.only().type() instanceof Decimal
                ? call.operators().call(call.name(), call.arguments())
                : MathFunctions.onDouble(call, function);
    }

    // A position before the first character uses up some of the count.
    private static String substring(String text, long position, long count)
    {
        checkArgument(count >= 0, "a substring can't have a negative length");
        return StringFunctions.substring(text, Math.max(1, position), count + Math.min(0, position - 1));
    }

    // A negative count is the number of characters to leave out.
    private static String end(String text, long count, boolean left)
    {
        int length = text.codePointCount(0, text.length());
        int kept = Math.clamp(count < 0 ? length + count : count, 0, length);
        return StringFunctions.substring(text, left ? 1 : length - kept + 1, kept);
    }

    private static DateTimeFormatter timeFormat(String format)
    {
        checkArgument(format.contains("%"), "the date format '%s' has no field", format);
        DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder();
        TIME_FORMAT_PART.matcher(format).results().map(MatchResult::group).forEach(part -> {
            checkArgument(TIME_FIELDS.containsKey(part) || !part.startsWith("%"), "the date format '%s' is not supported", format);
            Optional.ofNullable(TIME_FIELDS.get(part)).ifPresentOrElse(builder::appendPattern, () -> builder.appendLiteral(part));
        });
        return builder.toFormatter(Locale.US);
    }
}
