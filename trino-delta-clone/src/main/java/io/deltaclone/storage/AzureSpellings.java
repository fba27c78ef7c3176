package io.deltaclone.storage;

import java.net.URL;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static java.util.Locale.ENGLISH;
import static java.util.regex.Pattern.CASE_INSENSITIVE;
import static java.util.regex.Pattern.DOTALL;

/**
 * Azure serves each file at two hosts, {@code dfs} and {@code blob}, and each host has a scheme of Hadoop's and a plain URL.
 * <p>
 * A URL is read as the {@code abfss} path, which engines can open. A {@code wasb} path stays a path of its own, because the registry's keys
 * and the names of copies are hashes of it. It counts as a link to the {@code abfs} path; see {@link Storage#resolveLinks}.
 */
final class AzureSpellings
{
    private static final Pattern URL = Pattern.compile(
            "https?://([a-z0-9-]+)\\.(?:blob|dfs)\\.([\\w.-]+)(?::443|:80)?/([a-z0-9-]+)(/.*)?",
            CASE_INSENSITIVE | DOTALL);
    private static final Pattern AUTHORITY = Pattern.compile("([^.]+)\\.(?:blob|dfs)\\.(.+)");

    private AzureSpellings() {}

    static Optional<String> ofUrl(String url)
    {
        return Optional.of(URL.matcher(url)).filter(Matcher::matches).map(parts -> parts.replaceFirst("abfss://$3@$1.dfs.$2$4"));
    }

    /**
     * The authority of the same container at the given host, in lower case: other engines reach a host in any.
     */
    static String at(String host, String authority)
    {
        Matcher parts = AUTHORITY.matcher(authority.toLowerCase(ENGLISH));
        return parts.matches() ? parts.group(1) + "." + host + "." + parts.group(2) : authority;
    }
}
