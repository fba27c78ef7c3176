package io.deltaclone.storage;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.trino.spi.TrinoException;
import org.jspecify.annotations.Nullable;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_LOCATION;
import static java.util.Locale.ENGLISH;
import static java.util.stream.Collectors.joining;

/**
 * An absolute file or folder, decoded, without a trailing slash. Two spellings of one place are equal:
 * {@code s3a://b/x} and {@code s3://b/x}; {@code /x}, {@code file:/x} and {@code file:///x}.
 * The scheme is still printed as it was given, because other engines pick their file system by it.
 */
public final class StoragePath
{
    private static final CharMatcher SCHEME_START = CharMatcher.inRange('a', 'z').or(CharMatcher.inRange('A', 'Z')).precomputed();
    private static final CharMatcher SCHEME_PART = SCHEME_START.or(CharMatcher.inRange('0', '9')).or(CharMatcher.anyOf("+.-")).precomputed();
    private static final Map<String, String> SCHEME_ALIASES = Map.of("s3a", "s3", "s3n", "s3", "abfss", "abfs", "wasbs", "wasb");

    private final String scheme;
    private final String authority;
    // Empty for the root, otherwise starts with a slash.
    private final String path;

    private StoragePath(String scheme, String authority, String path)
    {
        this.scheme = scheme;
        this.authority = authority;
        this.path = path;
    }

    /**
     * Parses a location as people and metastores write it: nothing in it is percent-decoded.
     * Text from either goes through {@link Storage#locate}, which also checks it.
     */
    @JsonCreator
    public static StoragePath parse(String text)
    {
        if (text.startsWith("/")) {
            return new StoragePath("file", "", normalize(text));
        }
        int colon = schemeLength(text);
        if (colon < 0) {
            throw new TrinoException(DELTA_CLONE_INVALID_LOCATION, "'%s' is not an absolute location. Write one like 's3://bucket/folder' or 'file:///data/folder'".formatted(text));
        }
        String scheme = text.substring(0, colon).toLowerCase(ENGLISH);
        Optional<String> onAzure = scheme.startsWith("http") ? AzureSpellings.ofUrl(text) : Optional.empty();
        if (onAzure.isPresent()) {
            return parse(onAzure.get());
        }
        int authorityStart = text.startsWith("//", colon + 1) ? colon + 3 : colon + 1;
        int slash = text.indexOf('/', authorityStart);
        int pathStart = slash < 0 ? text.length() : slash;
        String authority = text.substring(authorityStart, pathStart);
        if (scheme.equals("file") && authority.equals("localhost")) {
            authority = "";
        }
        if (scheme.equals("file") && !authority.isEmpty()) {
            throw new TrinoException(DELTA_CLONE_INVALID_LOCATION, "Location '%s' names the host '%s'. Write a local folder with three slashes, like 'file:///data/folder'".formatted(text, authority));
        }
        return new StoragePath(scheme, authority, normalize(text.substring(pathStart)));
    }

    /**
     * For a location that is only being noted. If it is not valid, whoever opens its table gets the error.
     */
    public static Optional<StoragePath> tryParse(String text)
    {
        try {
            return Optional.of(parse(text));
        }
        catch (TrinoException _) {
            return Optional.empty();
        }
    }

    /**
     * Whether a path from a log stands alone, and is not relative to its table.
     */
    public static boolean isAbsoluteUri(String uri)
    {
        return uri.startsWith("/") || schemeLength(uri) >= 0;
    }

    // Negative unless the text starts with a scheme, a colon and a slash. A pattern would do, but this runs for every file of a table.
    private static int schemeLength(String text)
    {
        for (int position = 0; position < text.length(); position++) {
            char next = text.charAt(position);
            if (position > 0 && text.startsWith(":/", position)) {
                return position;
            }
            if (!(position == 0 ? SCHEME_START : SCHEME_PART).matches(next)) {
                break;
            }
        }
        return -1;
    }

    /**
     * Resolves a percent-encoded path from the log of the table in this folder.
     * An absolute path without a scheme lies on the table's own store.
     */
    public StoragePath resolveUri(String uri)
    {
        String decoded = UriCodec.decode(uri);
        if (uri.startsWith("/")) {
            return new StoragePath(scheme, authority, normalize(decoded));
        }
        return isAbsoluteUri(uri) ? parse(decoded) : child(decoded);
    }

    /**
     * @param relative one or more segments, not encoded
     */
    public StoragePath child(String relative)
    {
        return new StoragePath(scheme, authority, normalize(path + "/" + relative));
    }

    public StoragePath parent()
    {
        return new StoragePath(scheme, authority, path.substring(0, Math.max(0, path.lastIndexOf('/'))));
    }

    public String name()
    {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /**
     * Whether {@code other} is this folder or lies below it, compared by segment.
     */
    public boolean contains(StoragePath other)
    {
        return isOnSameStore(other)
                && other.path.startsWith(path)
                && (other.path.length() == path.length() || other.path.charAt(path.length()) == '/');
    }

    /**
     * The segments that lead from this folder down to {@code other}, not encoded; empty unless it lies strictly below.
     */
    public Optional<String> relativize(StoragePath other)
    {
        if (!contains(other) || other.path.length() == path.length()) {
            return Optional.empty();
        }
        return Optional.of(other.path.substring(path.length() + 1));
    }

    private boolean isOnSameStore(StoragePath other)
    {
        return (scheme.equals(other.scheme) || canonicalScheme().equals(other.canonicalScheme())) && authority.equals(other.authority);
    }

    public boolean isLocal()
    {
        return scheme.equals("file");
    }

    /**
     * The {@code abfs} and the {@code wasb} path of a place on Azure, in that order; anywhere else just this path.
     */
    public List<StoragePath> spellings()
    {
        if (!canonicalScheme().equals("abfs") && !canonicalScheme().equals("wasb")) {
            return List.of(this);
        }
        return List.of(
                new StoragePath("abfss", AzureSpellings.at("dfs", authority), path),
                new StoragePath("wasbs", AzureSpellings.at("blob", authority), path));
    }

    public String scheme()
    {
        return scheme;
    }

    public String canonicalScheme()
    {
        return SCHEME_ALIASES.getOrDefault(scheme, scheme);
    }

    public String authority()
    {
        return authority;
    }

    /**
     * Empty for a store's root, otherwise starting with a slash.
     */
    public String path()
    {
        return path;
    }

    /**
     * The one spelling that all equal paths share.
     */
    public String canonical()
    {
        return canonicalScheme() + "://" + authority + path;
    }

    /**
     * Percent-encoded, as a log holds it.
     */
    public String toUri()
    {
        return scheme + (authority.isEmpty() ? ":" : "://" + authority) + UriCodec.encodeAbsolute(path);
    }

    @JsonValue
    @Override
    public String toString()
    {
        return scheme + "://" + authority + (path.isEmpty() ? "/" : path);
    }

    @Override
    public boolean equals(@Nullable Object other)
    {
        return other instanceof StoragePath that && path.equals(that.path) && isOnSameStore(that);
    }

    @Override
    public int hashCode()
    {
        return 31 * path.hashCode() + authority.hashCode();
    }

    // Folds '.', '..' and doubled slashes as Hadoop's Path does, so that a path means here what it means to Spark.
    private static String normalize(String path)
    {
        if (isNormal(path)) {
            return path;
        }
        Deque<String> segments = new ArrayDeque<>();
        for (String segment : Splitter.on('/').omitEmptyStrings().split(path)) {
            if (segment.equals("..")) {
                segments.pollLast();
            }
            else if (!segment.equals(".")) {
                segments.addLast(segment);
            }
        }
        return segments.stream().map(segment -> "/" + segment).collect(joining());
    }

    private static boolean isNormal(String path)
    {
        for (int slash = path.indexOf('/'); slash >= 0; slash = path.indexOf('/', slash + 1)) {
            if (slash + 1 == path.length() || path.charAt(slash + 1) == '/' || path.charAt(slash + 1) == '.') {
                return false;
            }
        }
        return true;
    }
}
