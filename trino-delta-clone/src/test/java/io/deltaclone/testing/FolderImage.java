package io.deltaclone.testing;

import com.google.common.collect.Sets;
import com.google.common.collect.Streams;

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
import java.util.stream.Stream;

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
    // Binary files that never come out the same twice
    private static final Pattern FULL_OF_IDS = Pattern.compile(".*\\.(checkpoint.*|avro|stats)|\\.delta-clone-staged-.*");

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

    public Set<Path> folders()
    {
        return folders;
    }

    /**
     * What has changed since an earlier image, without the ids, sizes and times that differ between two runs of a statement.
     */
    public List<String> outlineSince(FolderImage earlier)
    {
        Stream<String> gone = Sets.difference(earlier.files(), files()).stream().map(file -> "gone " + file);
        Stream<String> written = files.entrySet().stream()
                .filter(file -> !file.getValue().equals(earlier.files.get(file.getKey())))
                .map(file -> name(file.getKey(), earlier) + outline(file.getKey(), file.getValue()));
        Stream<String> madeOrRemoved = Sets.symmetricDifference(folders, earlier.folders).stream().map(folder -> name(folder, earlier));
        return Streams.concat(gone, written, madeOrRemoved).sorted().toList();
    }

    // Only the parts that are new can differ between runs
    private String name(Path path, FolderImage earlier)
    {
        Path known = path;
        while (!earlier.files.containsKey(known) && !earlier.folders.contains(known)) {
            known = known.getParent();
        }
        return root.relativize(known) + "/" + steady(known.relativize(path).toString());
    }

    private static String outline(Path file, Content content)
    {
        String name = file.getFileName().toString();
        if (!(content instanceof Bytes(ByteBuffer bytes, _)) || FULL_OF_IDS.matcher(name).matches()) {
            return "";
        }
        return name.endsWith(".parquet") || name.endsWith(".bin") ? " " + bytes.hashCode() : steady(new String(bytes.array(), UTF_8));
    }

    private static String steady(String text)
    {
        return VARYING.matcher(text.replace("1970-", "lapsed").replace("0".repeat(18), "v")).replaceAll("#");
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
