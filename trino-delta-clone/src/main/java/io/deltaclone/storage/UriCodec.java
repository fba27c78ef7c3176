package io.deltaclone.storage;

import com.google.common.escape.Escaper;
import com.google.common.net.PercentEscaper;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.HexFormat;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Percent-encoding of the paths in a log. A plus is a plus, unlike in a URL's query.
 */
public final class UriCodec
{
    private static final Escaper ESCAPER = new PercentEscaper("/-_.~!$&'()*+,;=@", false);

    private static final boolean[] NEVER_ESCAPED = new boolean[256];

    static {
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/-_.=".chars().forEach(plain -> NEVER_ESCAPED[plain] = true);
    }

    private UriCodec() {}

    /**
     * A colon is encoded too: in the first segment of a relative path it would end a scheme.
     */
    public static String encode(String path)
    {
        return ESCAPER.escape(path);
    }

    /**
     * Spark compares an absolute path's text with Hadoop's spelling of it, which is the JDK's: colons and letters beyond ASCII stay as they are.
     */
    static String encodeAbsolute(String path)
    {
        if (isPlain(path)) {
            return path;
        }
        try {
            return new URI(null, null, path, null).getRawPath();
        }
        catch (URISyntaxException _) {
            return encode(path);
        }
    }

    // Without a branch, since this sees every path of a clone. What Latin-1 lacks becomes a question mark.
    private static boolean isPlain(String path)
    {
        boolean plain = true;
        for (byte next : path.getBytes(ISO_8859_1)) {
            plain &= NEVER_ESCAPED[next & 0xFF];
        }
        return plain;
    }

    /**
     * A percent sign that starts no escape stays as it is, since some writers forget to encode.
     */
    public static String decode(String uri)
    {
        if (uri.indexOf('%') < 0) {
            return uri;
        }
        byte[] bytes = uri.getBytes(UTF_8);
        int length = 0;
        int position = 0;
        while (position < bytes.length) {
            if (bytes[position] == '%' && position + 2 < bytes.length && HexFormat.isHexDigit(bytes[position + 1]) && HexFormat.isHexDigit(bytes[position + 2])) {
                bytes[length++] = (byte) (HexFormat.fromHexDigit(bytes[position + 1]) * 16 + HexFormat.fromHexDigit(bytes[position + 2]));
                position += 3;
            }
            else {
                bytes[length++] = bytes[position++];
            }
        }
        return new String(bytes, 0, length, UTF_8);
    }
}
