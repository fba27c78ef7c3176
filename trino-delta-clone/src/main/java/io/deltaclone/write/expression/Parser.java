package io.deltaclone.write.expression;

import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.write.expression.term.BlockValues;
import io.deltaclone.write.expression.term.Dialect;
import io.deltaclone.write.expression.term.Term;
import io.deltaclone.write.expression.term.Tokens;
import io.deltaclone.write.expression.term.Tokens.Kind;
import io.deltaclone.write.expression.term.Tokens.Token;
import io.deltaclone.write.expression.term.TypeRules;
import io.deltaclone.write.expression.term.UntranslatableException;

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
 * Turns SQL text into a term over the channels of a table's pages. Each method reads one level of precedence, the loosest first.
 */
final class Parser
{
    private static final int MAX_DEPTH = 64;
    private static final Set<String> CALLS_WITHOUT_PARENTHESES = Set.of("current_date", "current_timestamp", "current_user", "session_user", "user");

    private final Tokens tokens;
    private final boolean deltaRs;
    private final DeltaStruct schema;
    private final Operators operators;
    private final Conditions conditions;
    private int depth;
    private int columnsRead;
    private int columnNamesAsText;
    private boolean tookColumnForText;
    private boolean departsFromSpark;

    Parser(String sql, Dialect dialect, DeltaStruct schema, Operators operators)
    {
        this.tokens = new Tokens(sql, dialect);
        this.deltaRs = dialect == Dialect.DELTA_RS;
        this.departsFromSpark = deltaRs && (sql.contains("\"") || sql.contains("\\"));
        this.schema = schema;
        this.operators = operators;
        this.conditions = operators.conditions();
    }

    Term parse()
    {
        Term term = expression();
        tokens.expect(Kind.END);
        tookColumnForText |= columnNamesAsText > 0 && columnsRead == 0;
        return term;
    }

    /**
     * Whether a test, or the whole expression, is a constant only because a column's name in double quotes was taken for a string.
     */
    boolean tookColumnForText()
    {
        return tookColumnForText;
    }

    boolean departsFromSpark()
    {
        return departsFromSpark;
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
        int columnsBefore = columnsRead;
        int namesBefore = columnNamesAsText;
        Term term = test();
        tookColumnForText |= term.type() == Primitive.BOOLEAN && columnNamesAsText > namesBefore && columnsRead == columnsBefore;
        return term;
    }

    private Term test()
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
        Optional<String> operator = tokens.acceptAny("between", "in", "like", "ilike")
                .or(() -> deltaRs ? tokens.acceptAny("~", "~*", "!~", "!~*") : tokens.acceptAny("rlike", "regexp"));
        return operator.map(word -> switch (word) {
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
            case "rlike", "regexp" -> conditions.regexLike(value, comparison());
            default -> {
                Term flags = Term.literal(Primitive.STRING, word.endsWith("*") ? "i" : "");
                Term matches = function("regexp_like", List.of(value, comparison(), flags));
                yield word.startsWith("!") ? conditions.not(matches) : matches;
            }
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
        if (deltaRs && operator.equals("/") && terms.stream().map(Term::type).allMatch(TypeRules::isInteger)) {
            departsFromSpark = true;
            return calculate("div", terms);
        }
        return operators.arithmetic().apply(operator, terms.getFirst(), terms.getLast());
    }

    private Term function(String name, List<Term> arguments)
    {
        if (!deltaRs || DeltaRsFunctions.isAsInSpark(name)) {
            return operators.call(name, arguments);
        }
        departsFromSpark = true;
        return DeltaRsFunctions.resolve(new Call(name, arguments, operators));
    }

    private Term number(String text)
    {
        // delta-rs prints a large double with all its digits
        return deltaRs && text.length() > TypeRules.MAX_PRECISION ? Literals.number(text + "d") : Literals.number(text);
    }

    private Term signed()
    {
        if (tokens.accept("-")) {
            return tokens.peek().kind() == Kind.NUMBER
                    ? suffixes(number("-" + tokens.next().text()))
                    : operators.arithmetic().negate(nested(this::signed));
        }
        return tokens.accept("+") ? nested(this::signed) : suffixes(nested(this::primary));
    }

    private Term suffixes(Term base)
    {
        Term term = base;
        while (true) {
            if (tokens.accept(".")) {
                term = CollectionFunctions.field(term, tokens.next().text());
            }
            else if (tokens.accept("[")) {
                Term key = nested(this::expression);
                term = deltaRs ? function("array_element", List.of(term, key)) : CollectionFunctions.subscript(operators, term, key);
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
            case NUMBER -> number(token.text());
            case STRING -> {
                columnNamesAsText += token.doubleQuoted() && isExactName(token.text()) ? 1 : 0;
                StringBuilder text = new StringBuilder(token.text());
                while (tokens.peek().kind() == Kind.STRING) {
                    text.append(tokens.next().text());
                }
                yield Term.literal(Primitive.STRING, text.toString());
            }
            case QUOTED_NAME -> {
                checkArgument(!token.doubleQuoted() || isExactName(token.text()), "there is no column or field named %s", token.text());
                yield column(token.text());
            }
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
            return function("date_part", List.of(part, getOnlyElement(arguments())));
        }
        if (name.equals("substring") || name.equals("substr")) {
            return function(name, arguments("from", "for"));
        }
        return function(name, tokens.accept(")") ? List.of() : arguments());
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

    private boolean isExactName(String name)
    {
        return schema.field(name).filter(column -> column.name().equals(name)).isPresent();
    }

    private Term column(String name)
    {
        columnsRead++;
        int channel = CollectionFunctions.indexOf(schema, name);
        DeltaType type = schema.fields().get(channel).type();
        BlockValues.Reader reader = BlockValues.reader(type);
        return new Term(type, (page, position) -> reader.read(page.getBlock(channel), position));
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
