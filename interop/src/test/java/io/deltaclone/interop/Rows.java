package io.deltaclone.interop;

import io.trino.spi.variant.Variant;
import io.trino.testing.MaterializedResult;
import io.trino.testing.MaterializedRow;
import io.trino.testing.QueryRunner;
import io.trino.util.variant.VariantUtil;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/**
 * One form for the rows of every engine, so that they can be compared with equals.
 * Integers are Long, floats Double, zoned timestamps Instant, binaries {@link Binary}, variants JSON text, and arrays and structs List.
 */
public final class Rows
{
    public record Binary(String hex) {}

    private Rows() {}

    public static List<Object> row(Object... values)
    {
        return normalizeAll(Arrays.asList(values));
    }

    public static List<List<Object>> of(MaterializedResult result)
    {
        return result.getMaterializedRows().stream()
                .map(row -> normalizeAll(row.getFields()))
                .toList();
    }

    public static List<List<Object>> of(QueryRunner trino, String sql)
    {
        return of(trino.execute(sql));
    }

    /**
     * Reads and closes the result. Dates, times and nested values keep their JDBC types.
     */
    public static List<List<Object>> of(ResultSet result)
            throws SQLException
    {
        try (result) {
            List<List<Object>> rows = new ArrayList<>();
            while (result.next()) {
                Object[] values = new Object[result.getMetaData().getColumnCount()];
                for (int column = 0; column < values.length; column++) {
                    values[column] = result.getObject(column + 1);
                }
                rows.add(row(values));
            }
            return rows;
        }
    }

    private static List<Object> normalizeAll(List<?> values)
    {
        return values.stream().map(Rows::normalize).toList();
    }

    private static Object normalize(Object value)
    {
        return switch (value) {
            case null -> null;
            case Byte _, Short _, Integer _ -> ((Number) value).longValue();
            case Float number -> number.doubleValue();
            case byte[] bytes -> new Binary(HexFormat.of().formatHex(bytes));
            case ZonedDateTime time -> time.toInstant();
            case Variant variant -> VariantUtil.asJson(variant).toStringUtf8();
            case MaterializedRow struct -> normalizeAll(struct.getFields());
            case List<?> list -> normalizeAll(list);
            case Map<?, ?> map -> {
                Map<Object, Object> entries = new HashMap<>();
                map.forEach((key, item) -> entries.put(normalize(key), normalize(item)));
                yield entries;
            }
            default -> value;
        };
    }
}
