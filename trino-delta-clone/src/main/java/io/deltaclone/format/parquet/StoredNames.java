package io.deltaclone.format.parquet;

import io.trino.parquet.ParquetCorruptionException;
import io.trino.parquet.ParquetDataSourceId;
import io.trino.parquet.metadata.ParquetMetadata;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Undoes the lower case into which Trino's reader puts every name in a file. The keys of a shredded variant
 * may differ in case alone, so they pass through the reader in hexadecimal.
 */
final class StoredNames
{
    static final String TYPED_VALUE = "typed_value";

    private static final String MARK = "\0";

    private StoredNames() {}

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

    static MessageType schemaAsWritten(ParquetMetadata metadata)
    {
        Iterator<SchemaElement> elements = metadata.getParquetMetadata().getSchema().iterator();
        return new MessageType(elements.next().getName(), restoreFields(metadata.getFileMetaData().getSchema(), elements));
    }

    private static List<Type> restoreFields(GroupType group, Iterator<SchemaElement> elements)
    {
        List<Type> fields = new ArrayList<>();
        for (Type field : group.getFields()) {
            String name = restore(elements.next().getName());
            Type restored = field.isPrimitive()
                    ? Types.primitive(field.asPrimitiveType().getPrimitiveTypeName(), field.getRepetition()).length(field.asPrimitiveType().getTypeLength()).as(field.getLogicalTypeAnnotation()).named(name)
                    : Types.buildGroup(field.getRepetition()).as(field.getLogicalTypeAnnotation()).addFields(restoreFields(field.asGroupType(), elements).toArray(Type[]::new)).named(name);
            fields.add(field.getId() == null ? restored : restored.withId(field.getId().intValue()));
        }
        return fields;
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
