package io.deltaclone.write.expression.term;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A cursor over the words, literals and symbols of SQL text.
 */
public final class Tokens
{
    public enum Kind
    {
        WORD,
        QUOTED_NAME,
        STRING,
        NUMBER,
        SYMBOL,
        END,
    }

    public record Token(Kind kind, String text, boolean doubleQuoted)
    {
        public Token(Kind kind, String text)
        {
            this(kind, text, false);
        }
    }

    private static final Token END = new Token(Kind.END, "");
    private static final String TOKEN =
            """
            \\G(?:(?<skip>\\s++|--[^\\n]*+|/\\*.*?\\*/)
            |%s
            |(?<name>`(?:[^`]++|``)*+`)
            |(?<number>(?i:(?:\\d++\\.?\\d*+|\\.\\d++)(?:e[+-]?\\d++)?(?:bd|[ylsfd])?)(?![\\p{L}\\d_]))
            |(?<word>[\\p{L}\\d_]++)
            |<=>|<>|[<>=!]=|\\|\\||::|!?~\\*?|.)
            """;
    private static final Pattern SPARK_TOKEN = pattern(
            """
            [rR](?<raw>'[^']*+'|"[^"]*+")|(?<string>'(?:[^'\\\\]++|\\\\.|'')*+'|"(?:[^"\\\\]++|\\\\.|"")*+")""");
    private static final Pattern DELTA_RS_TOKEN = pattern("(?<string>'(?:[^']++|'')*+'|\"(?:[^\"]++|\"\")*+\")");
    private static final Pattern ESCAPE = Pattern.compile("\\\\(?:u(\\p{XDigit}{4})|U(00(?:0\\p{XDigit}|10)\\p{XDigit}{4})|([01][0-7]{2})|(.))|''|\"\"", Pattern.DOTALL);

    private final List<Token> tokens = new ArrayList<>();
    private int position;

    public Tokens(String sql, Dialect dialect)
    {
        Matcher matcher = (dialect == Dialect.DELTA_RS ? DELTA_RS_TOKEN : SPARK_TOKEN).matcher(sql);
        while (matcher.find()) {
            if (matcher.group("skip") == null) {
                tokens.add(toToken(matcher, dialect));
            }
        }
    }

    /**
     * Every word and quoted name, whether it names a column or not.
     */
    public Stream<String> names()
    {
        return tokens.stream().filter(token -> token.kind() == Kind.WORD || token.kind() == Kind.QUOTED_NAME).map(Token::text);
    }

    public Token peek()
    {
        return position < tokens.size() ? tokens.get(position) : END;
    }

    public Token next()
    {
        Token token = peek();
        position++;
        return token;
    }

    /**
     * Moves past the given keywords or symbols if they all come next.
     */
    public boolean accept(String... texts)
    {
        int start = position;
        for (String text : texts) {
            Token token = next();
            if ((token.kind() != Kind.WORD && token.kind() != Kind.SYMBOL) || !token.text().equalsIgnoreCase(text)) {
                position = start;
                return false;
            }
        }
        return true;
    }

    public Optional<String> acceptAny(String... choices)
    {
        for (String choice : choices) {
            if (accept(choice)) {
                return Optional.of(choice);
            }
        }
        return Optional.empty();
    }

    public void expect(String text)
    {
        if (!accept(text)) {
            throw unexpected(peek());
        }
    }

    public String expect(Kind kind)
    {
        if (peek().kind() != kind) {
            throw unexpected(peek());
        }
        return next().text();
    }

    public static UntranslatableException unexpected(Token token)
    {
        return new UntranslatableException(token.kind() == Kind.END ? "it ends too early" : "the syntax at '%s' is not supported".formatted(token.text()));
    }

    private static Pattern pattern(String strings)
    {
        return Pattern.compile(TOKEN.formatted(strings), Pattern.COMMENTS | Pattern.DOTALL);
    }

    private static Token toToken(Matcher matcher, Dialect dialect)
    {
        String text = matcher.group();
        if (dialect != Dialect.DELTA_RS && matcher.group("raw") != null) {
            return new Token(Kind.STRING, text.substring(2, text.length() - 1));
        }
        if (matcher.group("string") != null) {
            String quote = text.substring(0, 1);
            String body = text.substring(1, text.length() - 1);
            boolean doubleQuoted = quote.equals("\"");
            return dialect == Dialect.DELTA_RS
                    ? new Token(doubleQuoted ? Kind.QUOTED_NAME : Kind.STRING, body.replace(quote + quote, quote), doubleQuoted)
                    : new Token(Kind.STRING, unescape(body, quote), doubleQuoted);
        }
        if (matcher.group("name") != null) {
            return new Token(Kind.QUOTED_NAME, text.substring(1, text.length() - 1).replace("``", "`"));
        }
        if (matcher.group("number") != null) {
            return new Token(Kind.NUMBER, text);
        }
        return new Token(matcher.group("word") != null ? Kind.WORD : Kind.SYMBOL, text);
    }

    private static String unescape(String body, String quote)
    {
        return ESCAPE.matcher(body).replaceAll(escape -> Matcher.quoteReplacement(meaning(escape, quote)));
    }

    private static String meaning(MatchResult escape, String quote)
    {
        if (escape.group(1) != null || escape.group(2) != null) {
            return Character.toString(Integer.parseInt(escape.group().substring(2), 16));
        }
        if (escape.group(3) != null) {
            return Character.toString(Integer.parseInt(escape.group(3), 8));
        }
        if (escape.group(4) == null) {
            return escape.group().startsWith(quote) ? quote : escape.group();
        }
        return switch (escape.group(4)) {
            case "0" -> "\0";
            case "b" -> "\b";
            case "n" -> "\n";
            case "r" -> "\r";
            case "t" -> "\t";
            case "Z" -> "\032";
            // These keep their backslash, for LIKE
            case "%", "_" -> escape.group();
            default -> escape.group(4);
        };
    }
}
