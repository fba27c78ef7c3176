package io.deltaclone.write.statistics;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.primitives.Ints;
import io.deltaclone.format.parquet.ParquetFooter;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableFeature;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.value.StatValues;
import io.trino.spi.Page;
import io.trino.spi.block.Block;

import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Gathers the statistics of one data file from the pages that go into it.
 */
public final class StatisticsCollector
{
    private static final JsonFactory JSON = new JsonFactory();
    private static final String STRING_PREFIX_LENGTH = "delta.dataSkippingStringPrefixLength";
    private static final int DEFAULT_STRING_PREFIX_LENGTH = 32;
    private static final long UNKNOWN = -1;

    private final TableDefinition table;
    private final List<StatisticsColumn> columns;
    private final List<BoundsCollector> bounds;
    private final long[] nulls;
    private long rows;

    public StatisticsCollector(TableDefinition table, List<StatisticsColumn> columns)
    {
        int prefixLength = Optional.ofNullable(table.metadata().configuration().get(STRING_PREFIX_LENGTH))
                .map(text -> Ints.tryParse(text.strip()))
                .filter(length -> length > 0)
                .orElse(DEFAULT_STRING_PREFIX_LENGTH);
        this.table = table;
        this.columns = columns;
        this.bounds = columns.stream().map(column -> new BoundsCollector(column.type(), prefixLength)).toList();
        this.nulls = new long[columns.size()];
    }

    public void add(Page page)
    {
        rows += page.getPositionCount();
        for (int index = 0; index < columns.size(); index++) {
            Block values = columns.get(index).values(page);
            bounds.get(index).add(values);
            if (values.mayHaveNull()) {
                nulls[index] += IntStream.range(0, values.getPositionCount()).filter(values::isNull).count();
            }
        }
    }

    /**
     * For a file that another engine has written, in place of its pages.
     */
    void add(ParquetFooter footer)
    {
        rows = footer.rowCount();
        for (int index = 0; index < columns.size(); index++) {
            footer.bounds(columns.get(index).path()).forEach(bounds.get(index)::include);
            nulls[index] = footer.nullCount(columns.get(index).path()).orElse(UNKNOWN);
        }
    }

    public long rows()
    {
        return rows;
    }

    public String toJson()
    {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = JSON.createGenerator(text)) {
            json.writeStartObject();
            json.writeNumberField("numRecords", rows);
            writeSection(json, "minValues", index -> bounds.get(index).lower(), StatisticsColumn::type);
            writeSection(json, "maxValues", index -> bounds.get(index).upper(), StatisticsColumn::type);
            writeSection(json, "nullCount", index -> nulls[index] == UNKNOWN ? Optional.empty() : Optional.of(nulls[index]), _ -> Primitive.LONG);
            if (table.supports(TableFeature.DELETION_VECTORS)) {
                json.writeBooleanField("tightBounds", true);
            }
            json.writeEndObject();
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    // The columns are in schema order, so the fields of one struct follow each other.
    private void writeSection(JsonGenerator json, String name, IntFunction<Optional<Object>> values, Function<StatisticsColumn, DeltaType> types)
            throws IOException
    {
        json.writeObjectFieldStart(name);
        List<DeltaField> openStructs = new ArrayList<>();
        for (int index = 0; index < columns.size(); index++) {
            Optional<Object> value = values.apply(index);
            if (value.isPresent()) {
                List<DeltaField> path = columns.get(index).path();
                moveInto(json, openStructs, path.subList(0, path.size() - 1));
                json.writeFieldName(path.getLast().physicalName(table.mapping()));
                StatValues.write(json, types.apply(columns.get(index)), value.get());
            }
        }
        moveInto(json, openStructs, List.of());
        json.writeEndObject();
    }

    private void moveInto(JsonGenerator json, List<DeltaField> openStructs, List<DeltaField> structs)
            throws IOException
    {
        while (openStructs.size() > structs.size() || !openStructs.equals(structs.subList(0, openStructs.size()))) {
            json.writeEndObject();
            openStructs.removeLast();
        }
        for (DeltaField struct : structs.subList(openStructs.size(), structs.size())) {
            json.writeObjectFieldStart(struct.physicalName(table.mapping()));
            openStructs.add(struct);
        }
    }
}
