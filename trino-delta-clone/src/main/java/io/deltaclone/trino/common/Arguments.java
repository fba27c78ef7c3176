package io.deltaclone.trino.common;

import com.google.common.base.Strings;
import io.deltaclone.operation.clone.CloneMode;
import io.deltaclone.operation.clone.CloneOptions;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.storage.LinkKind;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;
import io.deltaclone.table.lineage.CloneKind;
import io.deltaclone.table.lineage.Follow;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.CatalogSchemaName;
import io.trino.spi.connector.ConnectorSession;
import org.jspecify.annotations.Nullable;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

/**
 * Reads procedure arguments as people type them. An error names the argument and shows a good value.
 */
public final class Arguments
{
    private static final Pattern NAME_PART = Pattern.compile("\\G\\s*(?:\"((?:[^\"]|\"\")++)\"|`((?:[^`]|``)++)`|([^\\s.\"`/:;]++))\\s*(\\.|\\z)");
    private static final Pattern LOCATION = Pattern.compile("(/|[A-Za-z][A-Za-z0-9+.-]*:/).*", Pattern.DOTALL);
    private static final Pattern DURATION = Pattern.compile("(?:interval\\s+)?(\\d{1,15}(?:\\.\\d{1,9})?)\\s*([a-z]+)");
    // As Trino casts an INTERVAL DAY TO SECOND to text
    private static final Pattern INTERVAL_LITERAL = Pattern.compile("(\\d{1,5}) (\\d\\d):(\\d\\d):(\\d\\d\\.\\d{3})");
    private static final Pattern LIKE_TOKEN = Pattern.compile("\\\\(.)|[%*]+|.", Pattern.DOTALL);
    private static final Duration LONGEST = Duration.ofDays(365_000);

    private Arguments() {}

    public static boolean isLocation(@Nullable String text)
    {
        return text != null && LOCATION.matcher(text.strip()).matches();
    }

    public static TableName table(String argument, @Nullable String text, String defaultCatalog)
    {
        List<String> parts = qualifiedName(argument, text, 2, defaultCatalog, "'sales.orders' or 'lake.sales.orders'");
        return new TableName(parts.get(0), parts.get(1), parts.get(2));
    }

    /**
     * As {@link #table}, but a bare name lies in the schema of another table.
     */
    public static TableName tableBeside(String argument, String text, TableName other)
    {
        if (isBare(text)) {
            return new TableName(other.catalog(), other.schema(), schema(argument, text, other.catalog()).getSchemaName());
        }
        return table(argument, text, other.catalog());
    }

    /**
     * Whether it is a name of one part.
     */
    public static boolean isBare(@Nullable String text)
    {
        Matcher first = NAME_PART.matcher(Strings.nullToEmpty(text));
        return first.find() && first.group(4).isEmpty();
    }

    /**
     * For a {@code target} that may be a table or a schema. Two parts are a catalog and a schema only if no table can be meant.
     */
    public static boolean namesSchema(ConnectorSession session, CloneCatalog catalog, @Nullable String target)
    {
        if (isBare(target)) {
            return true;
        }
        TableName table = table("target", target, "");
        return table.catalog().isEmpty() && table.schema().equals(catalog.name())
                && !catalog.tables().schemaExists(session, table.schema());
    }

    public static CatalogSchemaName schema(String argument, @Nullable String text, String defaultCatalog)
    {
        List<String> parts = qualifiedName(argument, text, 1, defaultCatalog, "'sales' or 'lake.sales'");
        return new CatalogSchemaName(parts.get(0), parts.get(1));
    }

    private static List<String> qualifiedName(String argument, @Nullable String text, int size, String defaultCatalog, String example)
    {
        List<String> parts = new ArrayList<>();
        Matcher part = NAME_PART.matcher(Strings.nullToEmpty(text));
        boolean complete = false;
        while (!complete && part.find()) {
            String name = part.group(3);
            if (name == null) {
                name = part.group(1) != null ? part.group(1).replace("\"\"", "\"") : part.group(2).replace("``", "`");
            }
            parts.add(name.toLowerCase(ENGLISH));
            complete = part.group(4).isEmpty();
        }
        if (parts.size() == size) {
            parts.addFirst(defaultCatalog);
        }
        if (!complete || parts.size() != size + 1) {
            throw invalid(argument, text, example);
        }
        return parts;
    }

    public static <E extends Enum<E>> E choice(String argument, @Nullable String text, E defaultValue)
    {
        if (text == null) {
            return defaultValue;
        }
        List<E> choices = List.of(defaultValue.getDeclaringClass().getEnumConstants());
        return choices.stream()
                .filter(choice -> choice.name().equalsIgnoreCase(text.strip().replaceAll("[\\s-]+", "_")))
                .findFirst()
                .orElseThrow(() -> invalid(argument, text, choices.stream().map(choice -> "'" + choice.name().toLowerCase(ENGLISH) + "'").collect(joining(" or "))));
    }

    public static Optional<Instant> timestamp(@Nullable String text, ConnectorSession session)
    {
        return Optional.ofNullable(text).map(_ -> TimeArguments.parse(requireNonNull(text), session.getTimeZoneKey().getZoneId())
                .orElseThrow(() -> invalid("timestamp", text, "'2026-12-01', '2026-12-01 08:00:00' or '2026-12-01T08:00:00Z'")));
    }

    public static Duration duration(String argument, @Nullable String text)
    {
        Matcher interval = INTERVAL_LITERAL.matcher(Strings.nullToEmpty(text).strip());
        if (interval.matches()) {
            return Duration.parse(interval.replaceFirst("P$1DT$2H$3M$4S"));
        }
        Matcher parts = DURATION.matcher(Strings.nullToEmpty(text).strip().toLowerCase(ENGLISH));
        if (parts.matches()) {
            long unitNanos = switch (parts.group(2)) {
                case "ns" -> 1;
                case "us" -> 1000;
                case "ms", "millisecond", "milliseconds" -> TimeUnit.MILLISECONDS.toNanos(1);
                case "s", "sec", "second", "seconds" -> TimeUnit.SECONDS.toNanos(1);
                case "m", "min", "minute", "minutes" -> TimeUnit.MINUTES.toNanos(1);
                case "h", "hour", "hours" -> TimeUnit.HOURS.toNanos(1);
                case "d", "day", "days" -> TimeUnit.DAYS.toNanos(1);
                case "w", "week", "weeks" -> TimeUnit.DAYS.toNanos(7);
                default -> 0;
            };
            double millis = Double.parseDouble(parts.group(1)) * unitNanos / TimeUnit.MILLISECONDS.toNanos(1);
            if (unitNanos > 0 && millis <= LONGEST.toMillis()) {
                return Duration.ofMillis(Math.round(millis));
            }
        }
        throw invalid(argument, text, "'30m', '12h' or '7d'");
    }

    public static Optional<StoragePath> location(@Nullable String text, Storage storage)
    {
        if (text != null && !isLocation(text)) {
            throw invalid("location", text, "'s3://bucket/folder' or 'file:///data/folder'");
        }
        return Optional.ofNullable(text).map(String::strip).map(storage::locate);
    }

    public static CloneOptions options(
            CloneKind kind,
            @Nullable String mode,
            @Nullable Map<String, @Nullable String> properties,
            @Nullable String expiresAfter,
            @Nullable Boolean readOnly)
    {
        Map<String, String> given = new HashMap<>();
        if (properties != null) {
            properties.forEach((key, value) -> {
                if (value == null) {
                    throw invalid("properties", key + " = NULL", "MAP(ARRAY['delta.appendOnly'], ARRAY['false'])");
                }
                given.put(key.strip(), value);
            });
        }
        return new CloneOptions(
                kind,
                choice("mode", mode, CloneMode.CREATE),
                given,
                Optional.ofNullable(expiresAfter).map(text -> duration("expires_after", text)),
                Boolean.TRUE.equals(readOnly),
                false);
    }

    /**
     * Accepts the names that match any of the LIKE patterns, in any letter case and with or without their schema and catalog. A star
     * is read as a percent sign, and a backslash escapes the next character.
     */
    public static Predicate<TableName> likeAny(String argument, List<@Nullable String> patterns)
    {
        List<Predicate<TableName>> tests = new ArrayList<>();
        for (String pattern : patterns) {
            if (pattern == null) {
                throw invalid(argument, null, "ARRAY['fact%', 'customers']");
            }
            String text = pattern.strip().toLowerCase(ENGLISH);
            Predicate<String> matches = like(text).or(like(text.replace("\"", "")));
            tests.add(name -> matches.test(name.table()) || (text.contains(".")
                    && (matches.test(name.schema() + "." + name.table())
                    || matches.test(name.catalog() + "." + name.schema() + "." + name.table()))));
        }
        return name -> tests.stream().anyMatch(test -> test.test(name));
    }

    private static Predicate<String> like(String pattern)
    {
        String regex = LIKE_TOKEN.matcher(pattern).replaceAll(token -> Matcher.quoteReplacement(switch (token.group().charAt(0)) {
            case '%', '*' -> ".*";
            case '_' -> ".";
            default -> Pattern.quote(requireNonNullElse(token.group(1), token.group()));
        }));
        return Pattern.compile(regex, Pattern.DOTALL).asMatchPredicate();
    }

    public static Optional<Follow> follow(@Nullable String text)
    {
        return Optional.ofNullable(text).map(_ -> choice("follow", text, Follow.TABLE));
    }

    public static CloneKind kind(boolean deep, @Nullable String link)
    {
        if (link == null) {
            return deep ? CloneKind.DEEP : CloneKind.SHALLOW;
        }
        if (deep) {
            throw new TrinoException(
                    DELTA_CLONE_INVALID_ARGUMENT,
                    "Argument link is for shallow_clone, and clone_schema without deep: a deep clone copies its files. Leave it out");
        }
        return choice("link", link, LinkKind.HARD) == LinkKind.HARD ? CloneKind.HARD_LINKS : CloneKind.SYMBOLIC_LINKS;
    }

    /**
     * A schema of the catalog that was called, the only one that can check the caller's rights.
     */
    public static String ownSchema(String argument, @Nullable String text, String catalog)
    {
        CatalogSchemaName name = schema(argument, text, catalog);
        if (!name.getCatalogName().equals(catalog)) {
            throw invalid(argument, text, "'sales', a schema of the catalog that you call");
        }
        return name.getSchemaName();
    }

    public static TrinoException invalid(String argument, @Nullable Object value, String example)
    {
        return new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, "Argument %s can't be %s. Write it like %s".formatted(argument, value == null ? "NULL" : "'" + value + "'", example));
    }
}
