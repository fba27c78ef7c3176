package io.deltaclone.trino.ddl;

import com.fasterxml.jackson.databind.json.JsonMapper;

/**
 * A commit's operation parameters are strings; Spark writes lists and maps into them as JSON.
 */
final class OperationParameters
{
    private static final JsonMapper MAPPER = new JsonMapper();

    private OperationParameters() {}

    static String json(Object value)
    {
        return MAPPER.valueToTree(value).toString();
    }
}
