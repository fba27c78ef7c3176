package io.deltaclone.write.expression;

import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.write.expression.Tokens.Kind;
import io.deltaclone.write.expression.Tokens.Token;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.Iterables.getOnlyElement;
import static java.util.Locale.ENGLISH;

/**
 * Turns Spark SQL text into a term over the channels of a table's pages. Each method reads one level of precedence, the loosest first.
 */
final class Parser
{
    private static final int MAX_DEPTH = 64;
    private static final Set<String> CALLS_WITHOUT_PARENTHESES = Set.of("current_date", "current_timestamp", "current_user", "session_user", "user");

    private final Tokens tokens;
    private final DeltaStruct schema;
    private final Operators operators;
    private final Conditions conditions;
    private int depth;

    Parser(String sql, DeltaStruct schema, Operators operators)
    {
        this.tokens = new Tokens(sql);
        this.schema = schema;
        this.operators = operators;
        this.conditions = operators.conditions();
    }

    Term parse()
    {
        Term term = expression();
        tokens.expect(Kind.END);
        return term;
    }

    private Term expression()
    {
        List<Term> terms = separated("or", this::conjunction);
        return terms.size() == 1 ? terms.getFirst() : conditions.any(terms);
    }

    private Term conjunction()
    {
        List<Term> terms = separated("and", this::negation);
        return terms.size() == 1 ? terms.getFirst() : conditions.all(terms);
    }

    private Term negation()
    {
        return tokens.acceptAny("not", "!").isPresent() ? conditions.not(nested(this::negation)) : predicate();
    }

    private Term predicate()
    {
        Term value = comparison();
        if (tokens.accept("is")) {
            return tokens.accept("not") ? conditions.not(isTest(value)) : isTest(value);
        }
        if (tokens.accept("not")) {
            return conditions.not(infixTest(value).orElseThrow(() -> Tokens.unexpected(tokens.peek())));
        }
        return infixTest(value).orElse(value);
    }

    private Term isTest(Term value)
    {
        if (tokens.accept("distinct", "from")) {
            return conditions.not(conditions.compare("<=>", value, comparison()));
        }
        String word = tokens.acceptAny("null", "unknown", "true", "false").orElseThrow(() -> Tokens.unexpected(tokens.peek()));
        if (word.equals("true") || word.equals("false")) {
            return conditions.compare("<=>", value, Term.literal(Primitive.BOOLEAN, word.equals("true")));
        }
        return Conditions.isNull(value);
    }

    private Optional<Term> infixTest(Term value)
    {
        return tokens.acceptAny("between", "in", "like", "ilike", "rlike", "regexp").map(word -> switch (word) {
            case "between" -> {
                Term low = comparison();
                tokens.expect("and");
                yield conditions.all(List.of(conditions.compare(">=", value, low), conditions.compare("<=", value, comparison())));
            }
            case "in" -> {
                tokens.expect("(");
                yield conditions.in(value, arguments());
            }
            case "like", "ilike" -> {
                Term pattern = comparison();
                String escape = tokens.accept("escape") ? tokens.expect(Kind.STRING) : "\\";
                checkArgument(escape.length() == 1, "the escape '%s' is not one character", escape);
                yield conditions.like(value, pattern, escape.charAt(0), word.equals("ilike"));
            }
            default -> conditions.regexLike(value, comparison());
        });
    }

    private Term comparison()
    {
        return chain(this::sum, (operator, terms) -> conditions.compare(operator, terms.getFirst(), terms.getLast()), "=", "==", "<=>", "<>", "!=", "<", "<=", ">", ">=");
    }

    private Term sum()
    {
        return chain(this::product, (operator, terms) -> operator.equals("||") ? operators.call("concat", terms) : calculate(operator, terms), "+", "-", "||");
    }

    private Term product()
    {
        return chain(this::signed, this::calculate, "*", "/", "%", "div");
    }

    private Term calculate(String operator, List<Term> terms)
    {
        return operators.arithmetic().apply(operator, terms.getFirst(), terms.getLast());
    }

    private Term signed()
    {
        if (tokens.accept("-")) {
            return tokens.peek().kind() == Kind.NUMBER ? suffixes(Literals.number("-" + tokens.next().text())) : operators.arithmetic().negate(nested(this::signed));
        }
        return tokens.accept("+") ? nested(this::signed) : suffixes(nested(this::primary));
    }

    private Term suffixes(Term base)
    {
        Term term = base;
        while (true) {
            if (tokens.accept(".")) {
                term = field(term, tokens.next().text());
            }
            else if (tokens.accept("[")) {
                term = CollectionFunctions.subscript(operators, term, nested(this::expression));
                tokens.expect("]");
            }
            else if (tokens.accept("::")) {
                term = operators.casts().cast(term, Literals.type(tokens));
            }
            else {
                return term;
            }
        }
    }

    private Term primary()
    {
        if (tokens.accept("(")) {
            Term term = expression();
            tokens.expect(")");
            return term;
        }
        Token token = tokens.next();
        return switch (token.kind()) {
            case NUMBER -> Literals.number(token.text());
            case STRING -> {
                StringBuilder text = new StringBuilder(token.text());
                while (tokens.peek().kind() == Kind.STRING) {
                    text.append(tokens.next().text());
                }
                yield Term.literal(Primitive.STRING, text.toString());
            }
            case QUOTED_NAME -> column(token.text());
            case WORD -> word(token.text());
            case SYMBOL, END -> throw Tokens.unexpected(token);
        };
    }

    private Term word(String text)
    {
        String word = text.toLowerCase(ENGLISH);
        if (word.equals("null")) {
            return Term.literal(Primitive.VOID, null);
        }
        if (word.equals("true") || word.equals("false")) {
            return Term.literal(Primitive.BOOLEAN, word.equals("true"));
        }
        if (word.equals("case")) {
            return caseExpression();
        }
        if (tokens.accept("(")) {
            return call(word);
        }
        boolean isColumn = schema.field(text).isPresent();
        if (word.equals("interval") && !isColumn) {
            return Literals.interval(tokens);
        }
        if (tokens.peek().kind() == Kind.STRING) {
            return Literals.typed(word, tokens.next().text(), operators.environment().zone());
        }
        return !isColumn && CALLS_WITHOUT_PARENTHESES.contains(word) ? operators.call(word, List.of()) : column(text);
    }

    private Term call(String name)
    {
        if (name.equals("cast") || name.equals("try_cast")) {
            Term value = expression();
            tokens.expect("as");
            DeltaType type = Literals.type(tokens);
            tokens.expect(")");
            return name.equals("cast") ? operators.casts().cast(value, type) : operators.casts().tryCast(value, type);
        }
        if (name.equals("extract")) {
            Term part = Term.literal(Primitive.STRING, tokens.expect(Kind.WORD));
            tokens.expect("from");
            return operators.call("date_part", List.of(part, getOnlyElement(arguments())));
        }
        if (name.equals("substring") || name.equals("substr")) {
            return operators.call(name, arguments("from", "for"));
        }
        return operators.call(name, tokens.accept(")") ? List.of() : arguments());
    }

    /**
     * Reads up to and past the closing parenthesis.
     *
     * @param keywords may stand in for commas
     */
    private List<Term> arguments(String... keywords)
    {
        List<Term> terms = new ArrayList<>();
        do {
            terms.add(nested(this::expression));
        }
        while (tokens.accept(",") || tokens.acceptAny(keywords).isPresent());
        tokens.expect(")");
        return terms;
    }

    private Term caseExpression()
    {
        Optional<Term> subject = Optional.empty();
        if (!tokens.accept("when")) {
            subject = Optional.of(expression());
            tokens.expect("when");
        }
        List<Term> tests = new ArrayList<>();
        List<Term> results = new ArrayList<>();
        do {
            Term test = expression();
            tests.add(subject.map(value -> conditions.compare("=", value, test)).orElse(test));
            tokens.expect("then");
            results.add(expression());
        }
        while (tokens.accept("when"));
        results.add(tokens.accept("else") ? expression() : Term.literal(Primitive.VOID, null));
        tokens.expect("end");
        return conditions.choose(tests, results);
    }

    private Term column(String name)
    {
        int channel = indexOf(schema, name);
        DeltaType type = schema.fields().get(channel).type();
        BlockValues.Reader reader = BlockValues.reader(type);
        return new Term(type, (page, position) -> reader.read(page.getBlock(channel), position));
    }

    private static Term field(Term base, String name)
    {
        if (!(base.type() instanceof DeltaStruct struct)) {
            throw new UntranslatableException("it takes the field %s of the type %s".formatted(name, TypeRules.name(base.type())));
        }
        int index = indexOf(struct, name);
        return base.map(struct.fields().get(index).type(), value -> ((List<?>) value).get(index));
    }

    private static int indexOf(DeltaStruct struct, String name)
    {
        DeltaField field = struct.field(name).orElseThrow(() -> new UntranslatableException("there is no column or field named " + name));
        if (field.metadata().containsKey(DeltaField.COLLATIONS)) {
            throw new UntranslatableException("%s has a collation".formatted(name));
        }
        return struct.fields().indexOf(field);
    }

    private List<Term> separated(String separator, Supplier<Term> operand)
    {
        List<Term> terms = new ArrayList<>();
        do {
            terms.add(operand.get());
        }
        while (tokens.accept(separator));
        return terms;
    }

    private Term chain(Supplier<Term> operand, BiFunction<String, List<Term>, Term> combine, String... symbols)
    {
        Term term = operand.get();
        for (Optional<String> symbol = tokens.acceptAny(symbols); symbol.isPresent(); symbol = tokens.acceptAny(symbols)) {
            term = combine.apply(symbol.get(), List.of(term, operand.get()));
        }
        return term;
    }

    private Term nested(Supplier<Term> part)
    {
        if (++depth > MAX_DEPTH) {
            throw new UntranslatableException("it is nested too deeply");
        }
        Term term = part.get();
        depth--;
        return term;
    }
}
