package io.deltaclone.interop;

import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.deltaclone.interop.FaultyProxy.Request;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.UUID.randomUUID;

/**
 * Cuts the listings of S3, Glue and DynamoDB into pages of two entries after an empty one. Each service may end a page early, and only
 * the lack of a token says that nothing follows.
 */
final class SmallPages
{
    private static final JsonMapper JSON = new JsonMapper();
    private static final Pattern TOKEN = Pattern.compile("small-page-[0-9a-f-]{36}");
    private static final Pattern S3_ENTRY = Pattern.compile("<Contents>.*?</Contents>");
    private static final Map<String, String> JSON_LISTS =
            Map.of("GetTables", "TableList", "GetDatabases", "DatabaseList", "Query", "Items");

    private final Map<String, String> later = new ConcurrentHashMap<>();

    interface Server
    {
        byte[] reply()
                throws IOException;
    }

    static boolean isForLaterPage(Request request)
    {
        return TOKEN.matcher(request.target() + request.json()).find();
    }

    byte[] answer(Request request, Server server)
            throws IOException
    {
        Matcher token = TOKEN.matcher(request.target() + request.json());
        if (token.find()) {
            return FaultyProxy.reply(200, later.get(token.group()));
        }
        byte[] reply = server.reply();
        String[] whole = new String(reply, ISO_8859_1).split("\r\n\r\n", 2);
        String list = JSON_LISTS.get(request.header("x-amz-target").replaceFirst(".*\\.", ""));
        if (!whole[0].startsWith("HTTP/1.1 200") || (list == null && !request.target().contains("list-type=2"))) {
            return reply;
        }
        return FaultyProxy.reply(200, list == null ? cutXml(whole[1]) : cutJson((ObjectNode) JSON.readTree(whole[1]), list));
    }

    private String cutXml(String listing)
    {
        String frame = S3_ENTRY.matcher(listing).replaceAll("");
        checkState(frame.contains("<IsTruncated>false</IsTruncated>"), "the listing has pages already");
        return cut(S3_ENTRY.matcher(listing).results().map(MatchResult::group).toList(), (entries, next) -> frame.replace(
                "<IsTruncated>false</IsTruncated>",
                "<IsTruncated>%s</IsTruncated>".formatted(next.isPresent())
                        + next.map("<NextContinuationToken>%s</NextContinuationToken>"::formatted).orElse("")
                        + String.join("", entries)));
    }

    private String cutJson(ObjectNode listing, String list)
    {
        return cut(ImmutableList.copyOf(listing.get(list)), (entries, next) -> {
            ObjectNode page = listing.deepCopy();
            page.putArray(list).addAll(entries);
            if (next.isPresent() && list.equals("Items")) {
                page.putObject("LastEvaluatedKey").putObject("fileName").put("S", next.get());
            }
            else {
                next.ifPresent(token -> page.put("NextToken", token));
            }
            return page.toString();
        });
    }

    /**
     * @param page makes one from its entries and the token of the next
     * @return the first
     */
    private <T> String cut(List<T> entries, BiFunction<List<T>, Optional<String>, String> page)
    {
        Optional<String> next = Optional.empty();
        for (List<T> part : Lists.partition(entries, 2).reversed()) {
            String token = "small-page-" + randomUUID();
            later.put(token, page.apply(part, next));
            next = Optional.of(token);
        }
        return page.apply(List.of(), next);
    }
}
