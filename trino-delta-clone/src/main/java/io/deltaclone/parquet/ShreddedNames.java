package io.deltaclone.parquet;

import io.trino.parquet.ParquetCorruptionException;
import io.trino.parquet.ParquetDataSourceId;
import io.trino.parquet.metadata.ParquetMetadata;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;

import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Trino's reader puts every name in a file into lower case, but the keys of a shredded variant are data, and
 * may even differ in case alone. They pass through the reader in hexadecimal.
 */
final class ShreddedNames
{
    static final String TYPED_VALUE = "typed_value";

    private static final String MARK = "\0";

    private ShreddedNames() {}

    static ParquetMetadata protect(ParquetMetadata metadata, ParquetDataSourceId id)
            throws ParquetCorruptionException
    {
        FileMetaData footer = metadata.getParquetMetadata();
        if (footer.getSchema().stream().noneMatch(element -> element.getName().equals(TYPED_VALUE))) {
            return metadata;
        }
        protectNext(footer.getSchema().iterator(), "");
        List<ColumnChunk> chunks = footer.getRow_groups().stream().flatMap(rowGroup -> rowGroup.getColumns().stream()).toList();
        for (ColumnChunk chunk : chunks) {
            List<String> path = chunk.getMeta_data().getPath_in_schema();
            for (int index = 1; index < path.size(); index++) {
                path.set(index, protect(path.get(index), path.get(index - 1)));
            }
        }
        return new ParquetMetadata(footer, id, metadata.getDecryptionContext());
    }

    static String restore(String name)
    {
        return name.startsWith(MARK) ? new String(HexFormat.of().parseHex(name, MARK.length(), name.length()), UTF_8) : name;
    }

    private static void protectNext(Iterator<SchemaElement> elements, String parent)
    {
        SchemaElement element = elements.next();
        element.setName(protect(element.getName(), parent));
        for (int child = 0; child < element.getNum_children(); child++) {
            protectNext(elements, element.getName());
        }
    }

    private static String protect(String name, String parent)
    {
        return parent.equals(TYPED_VALUE) ? MARK + HexFormat.of().formatHex(name.getBytes(UTF_8)) : name;
    }
}
