package io.deltaclone.table.file;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Names for copies and links that follow from the origin alone. A copy of a copy keeps its name, so any two tables can
 * tell that they hold the same file without an index.
 */
public final class CopyNames
{
    /**
     * The first 32 bits of the UUID in the name of each file that a job fills with rows itself.
     */
    public static final long JOB_MARK = 0xC10E_D10BL;

    private static final Pattern DATA_FILE = Pattern.compile("(clone|link)-([0-9a-f]{32})\\.parquet");
    // Other engines' VACUUM spares names with a leading underscore
    private static final Pattern CHECKSUM_FILE = Pattern.compile("_(clone-[0-9a-f]{32}\\.parquet)\\.crc32c");
    private static final Pattern VECTOR_FILE = Pattern.compile("deletion_vector_([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\\.bin");
    private static final Pattern EXTENSION = Pattern.compile("\\.(parquet|orc|avro|puffin)$");
    // Writers name their vector files by random UUIDs, which have version 4; version 8 is for custom ones
    private static final int COPY_UUID_VERSION = 8;

    private CopyNames() {}

    /**
     * The same for a data file and all its copies and links.
     */
    public static String origin(StoragePath dataFile, AddFile add)
    {
        return origin(dataFile, add.size(), FileStamp.of(add));
    }

    private static String origin(StoragePath dataFile, long size, Optional<FileStamp> stamp)
    {
        Matcher name = DATA_FILE.matcher(dataFile.name());
        return name.matches() ? name.group(2) : digest(dataFile.canonical() + "\0" + size + stamp.map(known -> "\0" + known.modificationTime()).orElse("")).toString().substring(0, 32);
    }

    /**
     * Also the name of a hard link, which is as independent as a copy.
     */
    public static String copy(StoragePath dataFile, AddFile add)
    {
        return copy(dataFile, add.size(), FileStamp.of(add));
    }

    public static String copy(StoragePath dataFile, long size, Optional<FileStamp> stamp)
    {
        return name("clone", origin(dataFile, size, stamp));
    }

    /**
     * The name of a file that has another's rows in other types or under other names. It is an origin of its own.
     *
     * @param form all that decides its content, apart from the original
     */
    public static String rewritten(StoragePath dataFile, long size, Optional<FileStamp> stamp, String form)
    {
        return name("clone", digest(origin(dataFile, size, stamp) + "\0" + form).toString().substring(0, 32));
    }

    public static String symbolicLink(StoragePath dataFile, AddFile add)
    {
        return name("link", origin(dataFile, add));
    }

    /**
     * Every name under which another table may hold the file.
     */
    public static List<String> copyAndLink(StoragePath dataFile, long size, Optional<FileStamp> stamp)
    {
        String origin = origin(dataFile, size, stamp);
        return List.of(name("clone", origin), name("link", origin));
    }

    public static boolean isSymbolicLink(StoragePath dataFile)
    {
        return dataFile.isLocal() && dataFile.path().contains("/link-") && dataFile.name().startsWith("link-") && DATA_FILE.matcher(dataFile.name()).matches();
    }

    /**
     * Where the checksum of a data file's copy is recorded; empty for any other file.
     */
    static Optional<StoragePath> checksumFile(StoragePath copy)
    {
        return Optional.of("_" + copy.name() + ".crc32c").filter(CHECKSUM_FILE.asMatchPredicate()).map(copy.parent()::child);
    }

    /**
     * For a checksum's file its copy, with which it stays or goes; otherwise the file itself.
     */
    public static StoragePath subjectOf(StoragePath file)
    {
        Matcher name = CHECKSUM_FILE.matcher(file.name());
        return name.matches() ? file.parent().child(name.group(1)) : file;
    }

    /**
     * Whether the file is a copy or a link made by a clone, or a copy's checksum.
     */
    public static boolean isCopy(StoragePath file)
    {
        return DATA_FILE.matcher(subjectOf(file).name()).matches()
                || vectorId(file).filter(id -> id.version() == COPY_UUID_VERSION).isPresent();
    }

    /**
     * Whether a job has made the file, so that it may be about to commit it.
     */
    public static boolean isMadeByJob(StoragePath file)
    {
        return isCopy(file) || file.name().contains(Long.toHexString(JOB_MARK) + "-");
    }

    /**
     * The id of a vector file's copies.
     */
    public static UUID vectorCopy(StoragePath vectorFile)
    {
        return vectorId(vectorFile).filter(id -> id.version() == COPY_UUID_VERSION).orElseGet(() -> vectorMadeFrom(vectorFile.canonical()));
    }

    /**
     * The id of a vector file whose content follows from this text.
     */
    public static UUID vectorMadeFrom(String origin)
    {
        ByteBuffer bits = ByteBuffer.wrap(digest(origin).asBytes());
        return new UUID((bits.getLong() & ~0xF000L) | ((long) COPY_UUID_VERSION << 12), (bits.getLong() >>> 2) | Long.MIN_VALUE);
    }

    /**
     * The name of a copy in an Iceberg clone, which keeps the file's extension.
     */
    public static String copyOfImmutable(StoragePath file)
    {
        Matcher extension = EXTENSION.matcher(file.name());
        return "clone-" + origin(file, 0, Optional.empty()) + (extension.find() ? extension.group() : "");
    }

    /**
     * The id in a vector file's name, if it has the protocol's form.
     */
    public static Optional<UUID> vectorId(StoragePath vectorFile)
    {
        return Optional.of(VECTOR_FILE.matcher(vectorFile.name())).filter(Matcher::matches).map(name -> UUID.fromString(name.group(1)));
    }

    private static String name(String kind, String origin)
    {
        return kind + "-" + origin + ".parquet";
    }

    private static HashCode digest(String text)
    {
        return Hashing.sha256().hashString(text, UTF_8);
    }
}
