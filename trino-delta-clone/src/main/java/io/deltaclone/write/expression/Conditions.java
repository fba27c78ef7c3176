package io.deltaclone.write.expression;

import com.google.common.collect.ImmutableList;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.write.expression.term.Term;
import io.deltaclone.write.expression.term.TypeRules;
import io.deltaclone.write.expression.term.UntranslatableException;
import org.jspecify.annotations.Nullable;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PrimitiveIterator;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;

import static com.google.common.base.Preconditions.checkArgument;
import static io.airlift.slice.Slices.utf8Slice;

/**
 * Comparisons, three-valued logic and pattern matching.
 */
final class Conditions
{
    private final Casts casts;

    Conditions(Casts casts)
    {
        this.casts = casts;
    }

    Term compare(String operator, Term left, Term right)
    {
        List<Term> operands = comparable(List.of(left, right));
        if (operator.equals("<=>")) {
            return new Term(Primitive.BOOLEAN, (page, position) -> same(operands.getFirst().evaluate(page, position), operands.getLast().evaluate(page, position)));
        }
        IntPredicate holds = switch (operator) {
            case "<" -> order -> order < 0;
            case "<=" -> order -> order <= 0;
            case ">" -> order -> order > 0;
            case ">=" -> order -> order >= 0;
            case "<>", "!=" -> order -> order != 0;
            default -> order -> order == 0;
        };
        return Term.strict(Primitive.BOOLEAN, operands, values -> holds.test(order(values.get(0), values.get(1))));
    }

    List<Term> comparable(List<Term> terms)
    {
        DeltaType type = TypeRules.common(terms);
        if (!(type instanceof Primitive || type instanceof Decimal) || type == Primitive.VARIANT) {
            throw new UntranslatableException("it compares values of the type " + TypeRules.name(type));
        }
        return casts.toCommonType(terms);
    }

    Term in(Term value, List<Term> choices)
    {
        List<Term> operands = comparable(ImmutableList.<Term>builder().add(value).addAll(choices).build());
        return any(operands.stream().skip(1).map(choice -> compare("=", operands.getFirst(), choice)).toList());
    }

    Term all(List<Term> terms)
    {
        return decidedBy(false, terms);
    }

    Term any(List<Term> terms)
    {
        return decidedBy(true, terms);
    }

    Term not(Term term)
    {
        return asBoolean(term).map(Primitive.BOOLEAN, value -> !(Boolean) value);
    }

    /**
     * The result of the first condition that is true; {@code results} ends with the one for when none is.
     */
    Term choose(List<Term> conditions, List<Term> results)
    {
        List<Term> tests = conditions.stream().map(this::asBoolean).toList();
        List<Term> values = casts.toCommonType(results);
        return new Term(values.getFirst().type(), (page, position) -> {
            int chosen = 0;
            while (chosen < tests.size() && !isTrue(tests.get(chosen).evaluate(page, position))) {
                chosen++;
            }
            return values.get(chosen).evaluate(page, position);
        });
    }

    Term like(Term value, Term pattern, char escape, boolean ignoreCase)
    {
        int flags = Pattern.DOTALL | (ignoreCase ? Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE : 0);
        Function<String, Pattern> patterns = cached(text -> Pattern.compile(likeToRegex(text, escape), flags));
        return Term.strict(Primitive.BOOLEAN, texts(value, pattern), values -> patterns.apply(values.text(1)).matcher(values.text(0)).matches());
    }

    Term regexLike(Term value, Term pattern)
    {
        Function<String, Pattern> patterns = cached(Pattern::compile);
        return Term.strict(Primitive.BOOLEAN, texts(value, pattern), values -> patterns.apply(values.text(1)).matcher(values.text(0)).find());
    }

    static Term isNull(Term term)
    {
        return new Term(Primitive.BOOLEAN, (page, position) -> term.evaluate(page, position) == null);
    }

    static boolean isTrue(@Nullable Object value)
    {
        return value instanceof Boolean flag && flag;
    }

    static boolean same(@Nullable Object left, @Nullable Object right)
    {
        if (left instanceof Comparable<?> && right != null) {
            return order(left, right) == 0;
        }
        return Objects.equals(left, right);
    }

    @SuppressWarnings("unchecked") // both values are of one type, and comparable() has checked which
    static int order(Object left, Object right)
    {
        return switch (left) {
            // Adding zero turns -0.0 into 0.0; NaN equals itself and is the greatest
            case Double _, Float _ -> Double.compare(((Number) left).doubleValue() + 0.0, ((Number) right).doubleValue() + 0.0);
            case String text -> utf8Slice(text).compareTo(utf8Slice((String) right));
            default -> ((Comparable<Object>) left).compareTo(right);
        };
    }

    /**
     * Remembers the last pattern, which is nearly always the only one.
     */
    static Function<String, Pattern> cached(Function<String, Pattern> compiler)
    {
        Map<String, Pattern> last = new HashMap<>();
        return text -> {
            if (!last.containsKey(text)) {
                last.clear();
            }
            return last.computeIfAbsent(text, compiler);
        };
    }

    private Term decidedBy(boolean decisive, List<Term> terms)
    {
        List<Term> operands = terms.stream().map(this::asBoolean).toList();
        return new Term(Primitive.BOOLEAN, (page, position) -> {
            boolean unknown = false;
            for (Term operand : operands) {
                Object value = operand.evaluate(page, position);
                if (value instanceof Boolean flag && flag == decisive) {
                    return decisive;
                }
                unknown |= value == null;
            }
            return unknown ? null : !decisive;
        });
    }

    private Term asBoolean(Term term)
    {
        return casts.cast(term, Primitive.BOOLEAN);
    }

    private List<Term> texts(Term value, Term pattern)
    {
        return List.of(casts.cast(value, Primitive.STRING), casts.cast(pattern, Primitive.STRING));
    }

    private static String likeToRegex(String pattern, char escape)
    {
        StringBuilder regex = new StringBuilder();
        PrimitiveIterator.OfInt characters = pattern.codePoints().iterator();
        while (characters.hasNext()) {
            int character = characters.nextInt();
            if (character == escape) {
                checkArgument(characters.hasNext(), "the pattern '%s' ends with its escape character", pattern);
                regex.append(Pattern.quote(Character.toString(characters.nextInt())));
            }
            else if (character == '%' || character == '_') {
                regex.append(character == '%' ? ".*" : ".");
            }
            else {
                regex.append(Pattern.quote(Character.toString(character)));
            }
        }
        return regex.toString();
    }
}
