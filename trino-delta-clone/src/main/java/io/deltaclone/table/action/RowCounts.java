package io.deltaclone.table.action;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.airlift.slice.Slice;

import java.io.IOException;
import java.util.OptionalLong;

final class RowCounts
{
    private static final JsonFactory JSON = new JsonFactory();

    private RowCounts() {}

    // Statistics are optional, so unreadable ones count as absent.
    static OptionalLong numRecords(Slice stats)
    {
        try (JsonParser parser = JSON.createParser(stats.byteArray(), stats.byteArrayOffset(), stats.length())) {
            parser.nextToken();
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                if (parser.nextToken() == JsonToken.VALUE_NUMBER_INT && name.equals("numRecords")) {
                    return parser.getLongValue() < 0 ? OptionalLong.empty() : OptionalLong.of(parser.getLongValue());
                }
                parser.skipChildren();
            }
            return OptionalLong.empty();
        }
        catch (IOException _) {
            return OptionalLong.empty();
        }
    }
}
