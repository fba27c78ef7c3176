package io.deltaclone.format.delta.damage;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaclone.testing.Footers;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongConsumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

/**
 * The ways to damage a file.
 */
enum Mutation
{
    FLIP_A_BIT(".*"),
    TRUNCATE(".*"),
    DROP_A_LINE(".*\\.(json|txt)"),
    CUT_AFTER_A_LINE(".*\\.(json|txt)"),
    DOUBLE_A_LINE(".*\\.(json|txt)"),
    SWAP_TWO_LINES(".*\\.(json|txt)"),
    WRONG_TYPE(".*(\\.json|\\.crc|_last_checkpoint)"),
    HUGE_NUMBER(".*(\\.json|\\.crc|_last_checkpoint)"),
    HUGE_LENGTH(".*\\.bin"),
    HUGE_IN_FOOTER(".*\\.parquet"),
    FLIP_IN_FOOTER(".*\\.parquet"),
    DELETE_THE_FILE(".*");

    private static final JsonMapper JSON = JsonMapper.builder().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS).build();
    // Any number but a column's bounds and null count, of which no reader can know better
    private static final Pattern NUMBER = Pattern.compile("(?<!\\\\\"id\\\\)\" ?: ?(\\d+)");
    private static final List<Long> HUGE = List.of(Long.MAX_VALUE, Long.MAX_VALUE / 3, 1L << 40, (long) Integer.MAX_VALUE, Integer.MAX_VALUE - 100L);

    private final String fileNames;

    Mutation(String fileNames)
    {
        this.fileNames = fileNames;
    }

    boolean fits(Path file)
    {
        String name = file.getFileName().toString();
        // Nothing tells of a last commit or a registry entry that has gone
        if (this == DELETE_THE_FILE && name.endsWith(".json")) {
            return name.matches("\\d{20}\\.json") && Files.exists(file.resolveSibling("%020d.json".formatted(Long.parseLong(name.substring(0, 20)) + 1)));
        }
        // A reader checks no byte of a data file's pages. That is the work of verify
        return name.matches(fileNames) && !(this == FLIP_A_BIT && isDataFile(file));
    }

    static boolean isDataFile(Path file)
    {
        return file.toString().endsWith(".parquet") && !file.getParent().endsWith("_delta_log");
    }

    byte[] apply(byte[] original, Random random)
            throws IOException
    {
        byte[] bytes = original.clone();
        String text = new String(bytes, UTF_8);
        List<String> lines = new ArrayList<>(text.lines().toList());
        int line = random.nextInt(lines.size());
        switch (this) {
            case FLIP_A_BIT -> bytes[random.nextInt(bytes.length)] ^= (byte) (1 << random.nextInt(8));
            case TRUNCATE -> bytes = Arrays.copyOf(bytes, random.nextInt(bytes.length));
            case DROP_A_LINE -> lines.remove(line);
            case CUT_AFTER_A_LINE -> lines.subList(line, lines.size()).clear();
            case DOUBLE_A_LINE -> lines.add(random.nextInt(lines.size() + 1), lines.get(line));
            case SWAP_TWO_LINES -> Collections.swap(lines, line, random.nextInt(lines.size()));
            case WRONG_TYPE -> bytes = withWrongType(text, random).getBytes(UTF_8);
            case HUGE_NUMBER -> {
                MatchResult number = pick(NUMBER.matcher(text).results().toList(), random);
                bytes = (text.substring(0, number.start(1)) + pick(HUGE, random) + (random.nextInt(5) == 0 ? "0000" : "") + text.substring(number.end(1))).getBytes(UTF_8);
            }
            case HUGE_LENGTH -> ByteBuffer.wrap(bytes).putInt(random.nextInt(bytes.length - 3), pick(List.of(Integer.MAX_VALUE, Integer.reverseBytes(Integer.MAX_VALUE), -1), random));
            case HUGE_IN_FOOTER -> bytes = withHugeInFooter(bytes, random);
            case FLIP_IN_FOOTER -> {
                int footerAndTail = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN).getInt(bytes.length - 8) + 8;
                bytes[bytes.length - 1 - random.nextInt(footerAndTail)] ^= (byte) (1 << random.nextInt(8));
            }
            case DELETE_THE_FILE -> bytes = new byte[0];
        }
        return lines.equals(text.lines().toList()) ? bytes : lines.stream().map(kept -> kept + "\n").collect(joining()).getBytes(UTF_8);
    }

    /**
     * Log files and footers have no checksums of their bytes, so a flipped bit that leaves one well-formed may simply say something else.
     */
    boolean mustBeSeen(Path file, byte[] damaged)
    {
        if (this == FLIP_IN_FOOTER) {
            return false;
        }
        if (this != FLIP_A_BIT || !file.toString().matches(".*/_delta_log/\\d.*")) {
            return true;
        }
        return !file.toString().endsWith(".parquet") && !new String(damaged, UTF_8).lines().allMatch(Mutation::isJson);
    }

    private static boolean isJson(String line)
    {
        try {
            return JSON.readTree(line) != null;
        }
        catch (IOException _) {
            return false;
        }
    }

    private static String withWrongType(String text, Random random)
            throws IOException
    {
        List<JsonNode> documents = JSON.readerFor(JsonNode.class).without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS).<JsonNode>readValues(text).readAll();
        List<Map.Entry<ObjectNode, String>> fields = new ArrayList<>();
        documents.forEach(document -> collectFields(document, fields));
        Map.Entry<ObjectNode, String> field = pick(fields, random);
        JsonNode old = field.getKey().get(field.getValue());
        // Spark reads a number or a boolean as text where it expects text, so that is no damage
        List<JsonNode> others = JSON.readTree("[[], {}, [1], {\"x\": 1}, \"x\", 7, true]").valueStream()
                .filter(other -> other.getNodeType() != old.getNodeType() && (other.isContainerNode() || !old.isTextual()))
                .toList();
        field.getKey().set(field.getValue(), pick(others, random));
        return documents.stream().map(document -> document + "\n").collect(joining());
    }

    private static void collectFields(JsonNode node, List<Map.Entry<ObjectNode, String>> fields)
    {
        node.fieldNames().forEachRemaining(name -> fields.add(Map.entry((ObjectNode) node, name)));
        node.forEach(child -> collectFields(child, fields));
    }

    private static byte[] withHugeInFooter(byte[] bytes, Random random)
            throws IOException
    {
        long huge = pick(HUGE, random);
        byte[] changed = Footers.restate(bytes, footer -> setAnyNumber(footer, huge, random));
        // A file that has grown would be refused for its size alone, so the writer's name makes room
        int growth = changed.length - bytes.length;
        changed = Footers.restate(changed, footer -> footer.setCreated_by("x".repeat(Math.max(0, footer.getCreated_by().length() - growth))));
        if (random.nextInt(8) == 0) {
            ByteBuffer.wrap(changed).order(LITTLE_ENDIAN).putInt(changed.length - 8, (int) huge);
        }
        return changed;
    }

    private static void setAnyNumber(FileMetaData footer, long huge, Random random)
    {
        org.apache.parquet.format.RowGroup group = pick(footer.getRow_groups(), random);
        ColumnMetaData column = pick(group.getColumns(), random).getMeta_data();
        List<LongConsumer> numbers = List.of(
                footer::setNum_rows,
                group::setNum_rows,
                group::setTotal_byte_size,
                column::setNum_values,
                column::setTotal_compressed_size,
                column::setTotal_uncompressed_size,
                column::setData_page_offset,
                number -> pick(footer.getSchema(), random).setNum_children((int) number));
        pick(numbers, random).accept(huge);
    }

    static <T> T pick(List<T> choices, Random random)
    {
        return choices.get(random.nextInt(choices.size()));
    }
}
