package io.deltaclone.benchmark;

import com.fasterxml.jackson.databind.json.JsonMapper;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

import static io.deltaclone.interop.Rows.row;
import static java.util.Locale.ROOT;

/**
 * A table that large_table.py has written, and what that says of it.
 */
record LargeTable(Path folder, Facts facts)
{
    record Facts(long files, long rows, long bytes, String day, long dayRows, long dayAmount, long id, long idAmount) {}

    static LargeTable read(Path folder)
            throws IOException
    {
        return new LargeTable(folder, new JsonMapper().readValue(folder.resolve("_facts.json").toFile(), Facts.class));
    }

    String size()
    {
        return String.format(ROOT, "%,d files", facts.files());
    }

    String dayQuery(String table)
    {
        return "SELECT count(*), sum(amount) FROM %s WHERE day = DATE '%s'".formatted(table, facts.day());
    }

    List<List<Object>> dayAnswer()
    {
        return List.of(row(facts.dayRows(), facts.dayAmount()));
    }

    String idQuery(String table)
    {
        return "SELECT count(*), sum(amount) FROM %s WHERE id = %s".formatted(table, facts.id());
    }

    List<List<Object>> idAnswer()
    {
        return List.of(row(1, facts.idAmount()));
    }
}
