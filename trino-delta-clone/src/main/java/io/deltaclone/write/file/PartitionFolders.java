package io.deltaclone.write.file;

import com.google.common.base.CharMatcher;
import com.google.common.base.Utf8;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.ColumnMapping;
import org.jspecify.annotations.Nullable;

import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

/**
 * Picks the folder for a data file. Readers take partition values from the log, so its name is only a courtesy to people and tools.
 */
final class PartitionFolders
{
    private static final String NULL_VALUE = "__HIVE_DEFAULT_PARTITION__";
    private static final CharMatcher ESCAPED = CharMatcher.inRange('\0', '\037').or(CharMatcher.anyOf("\"#%'*/:=?\\\177{[]^"));
    // A disk takes names of 255 bytes, and an object store keys of 1024
    private static final int MAX_NAME_BYTES = 255;
    private static final int MAX_FOLDER_BYTES = 512;

    private PartitionFolders() {}

    /**
     * Relative, not encoded, and ending with a slash unless it is empty.
     */
    static String folder(TableDefinition table, Map<String, @Nullable String> partitionValues)
    {
        if (Boolean.parseBoolean(table.metadata().configuration().get("delta.randomizeFilePrefixes")) || (table.mapping() != ColumnMapping.NONE && !partitionValues.isEmpty())) {
            return randomFolder();
        }
        List<String> names = table.partitionFields().stream()
                .map(field -> escape(field.name()) + "=" + escape(requireNonNullElse(partitionValues.get(field.name()), NULL_VALUE)))
                .toList();
        String folder = names.stream().map(name -> name + "/").collect(joining());
        boolean fits = Utf8.encodedLength(folder) <= MAX_FOLDER_BYTES && names.stream().allMatch(name -> Utf8.encodedLength(name) <= MAX_NAME_BYTES);
        return fits ? folder : randomFolder();
    }

    private static String randomFolder()
    {
        return HexFormat.of().toHexDigits((byte) ThreadLocalRandom.current().nextInt()) + "/";
    }

    private static String escape(String text)
    {
        StringBuilder escaped = new StringBuilder();
        text.chars().forEach(character -> escaped.append(ESCAPED.matches((char) character) ? "%%%02X".formatted(character) : Character.toString(character)));
        return escaped.toString();
    }
}
