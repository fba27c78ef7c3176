package io.deltaclone.testing;

import com.google.common.collect.Sets;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

/**
 * What a small folder holds, so that many cases can start from one fixture. It follows no link.
 */
public final class FolderImage
{
    private sealed interface Content {}

    private record Bytes(ByteBuffer bytes, FileTime modified)
            implements Content {}

    private record Link(Path target)
            implements Content {}

    private static final Pattern VARYING = Pattern.compile("-\\d\\d-\\d\\dT[\\d:.]+Z|\\p{XDigit}{3,}");

    private final Path root;
    private final Map<Path, Content> files = new TreeMap<>();
    private final NavigableSet<Path> folders = new TreeSet<>();

    public FolderImage(Path root)
            throws IOException
    {
        this.root = root;
        Files.walkFileTree(root, new SimpleFileVisitor<>()
        {
            @Override
            public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes)
            {
                folders.add(folder);
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes)
                    throws IOException
            {
                try {
                    files.put(file, attributes.isSymbolicLink() ? new Link(Files.readSymbolicLink(file)) : new Bytes(ByteBuffer.wrap(Files.readAllBytes(file)), attributes.lastModifiedTime()));
                    return FileVisitResult.CONTINUE;
                }
                catch (IOException e) {
                    return visitFileFailed(file, e);
                }
            }

            // The tasks of a failed query may still be deleting their files
            @Override
            public FileVisitResult visitFileFailed(Path file, IOException failure)
                    throws IOException
            {
                return failure instanceof NoSuchFileException ? FileVisitResult.CONTINUE : super.visitFileFailed(file, failure);
            }
        });
    }

    public Set<Path> files()
    {
        return files.keySet();
    }

    /**
     * The files' names and text without the ids, sizes and times in them, which differ between two runs of a statement.
     */
    public List<String> outline()
    {
        return files.entrySet().stream()
                .map(file -> root.relativize(file.getKey()) + (file.getValue() instanceof Bytes(ByteBuffer bytes, _) && !file.getKey().toString().matches(".*\\.(parquet|bin)") ? new String(bytes.array(), UTF_8) : ""))
                .map(text -> VARYING.matcher(text.replace("1970-", "lapsed").replace("0".repeat(18), "v")).replaceAll("#"))
                .sorted()
                .toList();
    }

    public void restore()
            throws IOException
    {
        FolderImage now = new FolderImage(root);
        for (Path file : now.files()) {
            if (!now.files.get(file).equals(files.get(file))) {
                Files.deleteIfExists(file);
            }
        }
        for (Path folder : Sets.difference(now.folders.descendingSet(), folders)) {
            try {
                Files.deleteIfExists(folder);
            }
            catch (DirectoryNotEmptyException _) {
                // A late task has written there; the next restore takes it
            }
        }
        for (Path folder : Sets.difference(folders, now.folders)) {
            Files.createDirectories(folder);
        }
        for (Path file : files()) {
            if (Files.notExists(file, NOFOLLOW_LINKS)) {
                switch (files.get(file)) {
                    case Bytes(ByteBuffer bytes, FileTime modified) -> Files.setLastModifiedTime(Files.write(file, bytes.array()), modified);
                    case Link(Path target) -> Files.createSymbolicLink(file, target);
                }
            }
        }
    }
}
