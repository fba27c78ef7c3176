package io.deltaclone.scan.skipping;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.airlift.slice.Slice;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.value.StatValues;
import io.deltaclone.table.value.WriterFaults;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What one file's statistics say about some columns, as native values. The bounds are as written: see {@link Bounds}.
 */
public final class FileStatistics
{
    private static final long UNKNOWN = -1;

    private final @Nullable Object[] minimums;
    private final @Nullable Object[] maximums;
    private final long[] nulls;
    private long rows = UNKNOWN;

    private FileStatistics(int columns)
    {
        minimums = new Object[columns];
        maximums = new Object[columns];
        nulls = new long[columns];
        Arrays.fill(nulls, UNKNOWN);
    }

    /**
     * Deleted rows included.
     */
    public OptionalLong rows()
    {
        return rows < 0 ? OptionalLong.empty() : OptionalLong.of(rows);
    }

    public @Nullable Object minimum(int column)
    {
        return minimums[column];
    }

    public @Nullable Object maximum(int column)
    {
        return maximums[column];
    }

    /**
     * May count deleted rows.
     */
    public OptionalLong nulls(int column)
    {
        return nulls[column] < 0 ? OptionalLong.empty() : OptionalLong.of(nulls[column]);
    }

    public boolean hasOnlyNulls(int column)
    {
        return rows >= 0 && nulls[column] == rows;
    }

    /**
     * Picks the given columns out of statistics JSON, and passes over the rest. Thread-safe.
     */
    public static final class Parser
    {
        private static final JsonFactory JSON = new JsonFactory();

        private final Node root = new Node();
        private final int columnCount;

        public Parser(List<Column> columns, TableDefinition table)
        {
            columnCount = columns.size();
            for (int index = 0; index < columnCount; index++) {
                Node node = root;
                for (DeltaField field : columns.get(index).path()) {
                    node = node.children.computeIfAbsent(field.physicalName(table.mapping()), _ -> new Node());
                }
                node.column = index;
                node.miscounted = WriterFaults.mayMiscountNulls(table.schema(), columns.get(index).field().physicalName(table.mapping()));
                node.boundType = hasUsableBounds(columns.get(index).leaf()) ? columns.get(index).leaf().type() : null;
            }
        }

        // Trino compares strings by their bytes, which a collation's bounds need not follow
        private static boolean hasUsableBounds(DeltaField field)
        {
            return switch (field.type()) {
                case Primitive primitive -> primitive != Primitive.BINARY && primitive != Primitive.VARIANT && primitive != Primitive.VOID && !field.metadata().containsKey(DeltaField.COLLATIONS);
                case Decimal _ -> true;
                default -> false;
            };
        }

        public FileStatistics parse(Optional<Slice> stats)
        {
            FileStatistics result = new FileStatistics(columnCount);
            if (stats.isEmpty()) {
                return result;
            }
            try (JsonParser json = JSON.createParser(stats.get().byteArray(), stats.get().byteArrayOffset(), stats.get().length())) {
                json.nextToken();
                for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                    json.nextToken();
                    switch (name) {
                        case "numRecords" -> result.rows = count(json);
                        case "minValues" -> visit(json, root, node -> result.minimums[node.column] = bound(json, node));
                        case "maxValues" -> visit(json, root, node -> result.maximums[node.column] = bound(json, node));
                        case "nullCount" -> visit(json, root, node -> result.nulls[node.column] = node.miscounted ? UNKNOWN : count(json));
                        default -> {}
                    }
                    json.skipChildren();
                }
                return result;
            }
            catch (IOException _) {
                // Statistics are optional, so unreadable ones count as absent
                return new FileStatistics(columnCount);
            }
        }

        private static void visit(JsonParser json, Node node, ValueReader reader)
                throws IOException
        {
            if (json.currentToken() == JsonToken.START_OBJECT) {
                for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                    json.nextToken();
                    Node child = node.children.get(name);
                    if (child != null) {
                        visit(json, child, reader);
                    }
                    json.skipChildren();
                }
            }
            else if (node.column >= 0 && json.currentToken() != JsonToken.START_ARRAY && json.currentToken() != JsonToken.VALUE_NULL) {
                reader.read(node);
            }
        }

        private static long count(JsonParser json)
                throws IOException
        {
            return json.currentToken() == JsonToken.VALUE_NUMBER_INT ? json.getLongValue() : UNKNOWN;
        }

        private static @Nullable Object bound(JsonParser json, Node node)
                throws IOException
        {
            Object value = node.boundType == null ? null : StatValues.read(json, node.boundType);
            boolean notANumber = (value instanceof Double number && number.isNaN())
                    || (node.boundType == Primitive.FLOAT && value instanceof Long bits && Float.isNaN(Float.intBitsToFloat(bits.intValue())));
            return notANumber ? null : value;
        }
    }

    private static final class Node
    {
        private final Map<String, Node> children = new HashMap<>();
        private int column = -1;
        private boolean miscounted;
        private @Nullable DeltaType boundType;
    }

    private interface ValueReader
    {
        void read(Node node)
                throws IOException;
    }
}
