package io.deltaclone.format.delta.checkpoint;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.airlift.slice.Slice;
import io.deltaclone.format.delta.json.ActionParser;
import io.deltaclone.format.parquet.plain.ColumnEncoder;
import io.deltaclone.format.parquet.plain.EncodedPage;
import io.deltaclone.format.parquet.plain.PageCompressor;
import io.deltaclone.format.parquet.plain.PlainFile;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Primitive;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

import static io.airlift.slice.Slices.utf8Slice;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Our own handling of JSON statistics, against Jackson's.
 */
final class TestStatsText
{
    private static final int ROWS = 2000;
    private static final DeltaStruct BOUNDS = DeltaStruct.of(
            DeltaField.of("id", Primitive.LONG),
            DeltaField.of("na\"me ü", Primitive.STRING),
            DeltaField.of("day", Primitive.DATE),
            DeltaField.of("ratio", Primitive.DOUBLE),
            DeltaField.of("inner", DeltaStruct.of(DeltaField.of("small", Primitive.INTEGER), DeltaField.of("flag", Primitive.BOOLEAN))));
    private static final DeltaStruct STATS = DeltaStruct.of(DeltaField.of("numRecords", Primitive.LONG), DeltaField.of("minValues", BOUNDS), DeltaField.of("maxValues", BOUNDS));
    private static final List<String> SCALARS = List.of(
            "0",
            "-7",
            "123456789012345678",
            "9223372036854775807",
            "-9223372036854775808",
            "99999999999999999999",
            "1.5",
            "-2E3",
            "true",
            "false",
            "null",
            "\"\"",
            "\"12\"",
            "\"2026-01-31\"",
            "\"NaN\"",
            "\"n\"",
            "\"a\\\"},\\\\\"",
            "\"tab\\t\\u00e9 😀\"",
            "[1,{\"id\":\"]\"},[]]",
            "{}");

    private final Random random = new Random(483);

    @Test
    void parsesAsJacksonDoes()
            throws IOException
    {
        JsonColumn reference = new JsonColumn(STATS);
        PlainFile file = new PlainFile(OutputStream.nullOutputStream(), DeltaStruct.of(DeltaField.of("stats", STATS)), ROWS);
        ColumnEncoder expected = file.newEncoder().field(0);
        ColumnEncoder actual = file.newEncoder().field(0);
        StatsColumn column = new StatsColumn(STATS, actual);
        for (int row = 0; row < ROWS; row++) {
            JsonNode stats = randomValue(STATS);
            String whole = switch (row % 3) {
                case 0 -> stats.toString();
                case 1 -> stats.toPrettyString();
                default -> ActionParser.JSON.writer().with(JsonWriteFeature.ESCAPE_NON_ASCII).writeValueAsString(stats);
            };
            boolean cut = row % 10 == 0;
            String text = cut ? whole.substring(0, random.nextInt(whole.length())) : whole;
            column.add(inTheMiddle(text));
            expected.add(cut ? null : reference.parse(utf8Slice(whole)));
            assertThat(pagesOf(actual)).as(text).isEqualTo(pagesOf(expected));
        }
    }

    private static List<Slice> pagesOf(ColumnEncoder encoder)
            throws IOException
    {
        List<EncodedPage> pages = new ArrayList<>();
        encoder.finish(new PageCompressor(), pages);
        return pages.stream().map(EncodedPage::bytes).toList();
    }

    private JsonNode randomValue(DeltaType type)
            throws IOException
    {
        if (!(type instanceof DeltaStruct struct) || random.nextInt(10) == 0) {
            return ActionParser.JSON.readTree(SCALARS.get(random.nextInt(SCALARS.size())));
        }
        List<DeltaField> fields = new ArrayList<>(struct.fields());
        if (random.nextBoolean()) {
            fields.add(DeltaField.of("unknown", BOUNDS));
            Collections.shuffle(fields, random);
            fields.removeLast();
        }
        ObjectNode object = ActionParser.JSON.createObjectNode();
        for (DeltaField field : fields) {
            object.set(field.name(), randomValue(field.name().equals("unknown") && random.nextBoolean() ? Primitive.LONG : field.type()));
        }
        return object;
    }

    // Statistics are views into a page, with their neighbours on both sides.
    private static Slice inTheMiddle(String text)
    {
        return utf8Slice("\"}" + text + "1\"}}}").slice(2, text.getBytes(UTF_8).length);
    }
}
