package io.deltaclone.testing;

import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

public final class Footers
{
    private Footers() {}

    /**
     * The same Parquet file, with a changed footer.
     */
    public static byte[] restate(byte[] bytes, Consumer<FileMetaData> change)
            throws IOException
    {
        int lengthAt = bytes.length - 8;
        int start = lengthAt - ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN).getInt(lengthAt);
        FileMetaData footer = Util.readFileMetaData(new ByteArrayInputStream(bytes, start, lengthAt - start));
        change.accept(footer);

        ByteArrayOutputStream file = new ByteArrayOutputStream();
        file.write(bytes, 0, start);
        Util.writeFileMetaData(footer, file);
        file.write(ByteBuffer.allocate(4).order(LITTLE_ENDIAN).putInt(file.size() - start).array());
        file.write(bytes, lengthAt + 4, 4);
        return file.toByteArray();
    }
}
