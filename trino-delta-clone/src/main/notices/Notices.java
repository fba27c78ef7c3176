import org.w3c.dom.Element;
import org.w3c.dom.Node;
import org.xml.sax.SAXException;

import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.util.stream.Collectors.joining;

/**
 * Adds LICENSE, NOTICE and the libraries' licences to the plugin's zip. It reads only the jars and POMs that Maven has downloaded already,
 * and fails the build if it has no licence text for a library.
 * <p>
 * Maven runs it in the module's folder, with the zip, the local repository and the plugin's class path as arguments.
 */
public final class Notices
{
    private static final Path OWN_LICENSE = Path.of("../LICENSE");
    private static final Path TEXTS = Path.of("src/main/notices/texts");
    private static final Pattern LEGAL_FILE = Pattern.compile(
            "(?i)(?!.*\\.(class|java|proto)$)(.*/)?[^/]*(licen[cs]e|notice|copying|copyright)[^/]*|META-INF/licen[cs]es?/.*[^/]");
    // For each standard text, the names that POMs give its licence
    private static final Map<String, String> NAMES = Map.of(
            "Apache-2.0", "(The )?Apache( Software)?( License)?,?( Version)?([ -]2(\\.0)?)?",
            "BSD-2-Clause", "(The )?BSD[ -]2-Clause( License)?",
            "BSD-3-Clause", "BSD-3-Clause|BSD New license|Go License|Eclipse Distribution License - v 1\\.0",
            "EPL-2.0", "EPL[ -]2\\.0|Eclipse Public License, Version 2\\.0",
            "MIT", "(The )?MIT( License)?( \\(MIT\\))?",
            "MIT-0", "MIT-0");
    private static final String HEAD =
            """
            trino-delta-clone is licensed under the Apache License 2.0, which is in the file LICENSE.

            This distribution includes the libraries below, each unmodified and under its own licence. Their copyright belongs to their
            authors. The folder licenses has the licences' standard texts, and the licence and notice files that each library's jar holds.
            Each library's source code is available from its project.
            """;

    private final Path repository;
    private final Path folder;
    private final Map<Path, Element> poms = new HashMap<>();

    private Notices(Path repository, Path folder)
    {
        this.repository = repository;
        this.folder = folder;
    }

    public static void main(String[] arguments)
            throws IOException
    {
        Path repository = Path.of(arguments[1]);
        List<Path> classPath = Stream.of(arguments[2].split(File.pathSeparator)).map(Path::of)
                .filter(jar -> jar.startsWith(repository))
                .toList();
        try (FileSystem zip = FileSystems.newFileSystem(Path.of(arguments[0]))) {
            new Notices(repository, list(zip.getPath("/")).getFirst()).write(classPath);
        }
    }

    private void write(List<Path> classPath)
            throws IOException
    {
        StringBuilder notice = new StringBuilder(HEAD);
        for (Path file : list(folder)) {
            String name = file.getFileName().toString();
            if (name.endsWith(".jar") && !name.startsWith("trino-delta-clone-")) {
                notice.append(describe(name, find(name, classPath)));
            }
        }
        Files.writeString(folder.resolve("NOTICE"), notice);
        Files.copy(OWN_LICENSE, folder.resolve("LICENSE"), REPLACE_EXISTING);
    }

    /**
     * @param name the jar's group, an underscore and its file name. In a long one the group is left out, or dots stand for a part of it
     */
    private Path find(String name, List<Path> classPath)
            throws IOException
    {
        Pattern pattern = Pattern.compile("(.*_)?" + Stream.of(name.split("\\.{3,}")).map(Pattern::quote).collect(joining(".*")));
        List<Path> found = classPath.stream().filter(jar -> pattern.matcher(wholeName(jar)).matches()).toList();
        if (found.isEmpty()) {
            // The zip can hold a jar that the tests' dependencies keep off the class path
            try (Stream<Path> files = Files.walk(repository.resolve(name.split("_")[0].replace('.', '/')), 3)) {
                found = files.filter(file -> Files.isRegularFile(file) && wholeName(file).equals(name)).toList();
            }
        }
        if (found.size() != 1) {
            throw failure(name, "must be one file of the local repository, but is " + found);
        }
        return found.getFirst();
    }

    private String describe(String name, Path jar)
            throws IOException
    {
        Path version = jar.getParent();
        Path pom = version.resolve("%s-%s.pom".formatted(version.getParent().getFileName(), version.getFileName()));
        List<String> licences = inherited(pom, "licenses", "license", "name");
        List<String> texts = copyLegalFiles(jar, "licenses/" + name.replaceFirst("\\.jar$", "/"));
        for (String licence : licences) {
            for (Map.Entry<String, String> known : NAMES.entrySet()) {
                if (licence.matches("(?i)" + known.getValue())) {
                    texts.add(copyStandardText(known.getKey()));
                }
            }
        }
        if (licences.isEmpty() || (texts.stream().allMatch(text -> text.contains("/NOTICE")) && !licences.contains("Public Domain"))) {
            throw failure(name, "has the licences %s, and no text for any. Add one to %s and to NAMES".formatted(licences, TEXTS));
        }
        List<String> organization = inherited(pom, "organization", "name");
        return "\n" + name + "\n"
                + line("Licence", licences)
                + line("Authors", organization.isEmpty() ? inherited(pom, "developers", "developer", "name") : organization)
                + line("Project", inherited(pom, "url"))
                + line("Source", inherited(pom, "scm", "url"))
                + line("Texts", texts.stream().sorted().toList());
    }

    private List<String> copyLegalFiles(Path jar, String target)
            throws IOException
    {
        List<String> copies = new ArrayList<>();
        try (ZipFile library = new ZipFile(jar.toFile())) {
            for (ZipEntry entry : library.stream().filter(entry -> LEGAL_FILE.matcher(entry.getName()).matches()).toList()) {
                copies.add(target + entry.getName().replaceFirst("^META-INF/", "").replace('/', '_'));
                add(copies.getLast(), library.getInputStream(entry).readAllBytes());
            }
        }
        return copies;
    }

    private String copyStandardText(String licence)
            throws IOException
    {
        String copy = "licenses/" + licence + ".txt";
        if (!Files.exists(folder.resolve(copy))) {
            add(copy, Files.readAllBytes(licence.equals("Apache-2.0") ? OWN_LICENSE : TEXTS.resolve(licence + ".txt")));
        }
        return copy;
    }

    private void add(String name, byte[] content)
            throws IOException
    {
        Files.createDirectories(folder.resolve(name).getParent());
        Files.write(folder.resolve(name), content);
    }

    /**
     * The values at this path in the POM, or else in its nearest parent that has any.
     */
    private List<String> inherited(Path pom, String... path)
    {
        Element project = poms.computeIfAbsent(pom, Notices::parse);
        List<String> values = values(project, path).stream().filter(value -> !value.isEmpty() && !value.contains("${")).toList();
        if (!values.isEmpty() || values(project, "parent").isEmpty()) {
            return values;
        }
        String group = values(project, "parent", "groupId").getFirst();
        String artifact = values(project, "parent", "artifactId").getFirst();
        String version = values(project, "parent", "version").getFirst();
        return inherited(repository.resolve(group.replace('.', '/'), artifact, version, artifact + "-" + version + ".pom"), path);
    }

    private static List<String> values(Element project, String... path)
    {
        Stream<Node> nodes = Stream.of(project);
        for (String name : path) {
            nodes = nodes.flatMap(node -> Stream.iterate(node.getFirstChild(), child -> child != null, Node::getNextSibling))
                    .filter(child -> child.getNodeName().equals(name));
        }
        return nodes.map(node -> node.getTextContent().strip().replaceAll("\\s+", " ")).toList();
    }

    private static Element parse(Path pom)
    {
        try {
            return DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(pom.toFile()).getDocumentElement();
        }
        catch (IOException | ParserConfigurationException | SAXException e) {
            throw new IllegalStateException("Cannot read " + pom, e);
        }
    }

    private String wholeName(Path jar)
    {
        Path group = repository.relativize(jar.getParent().getParent().getParent());
        return group.toString().replace(File.separatorChar, '.') + "_" + jar.getFileName();
    }

    private static String line(String label, List<String> values)
    {
        return values.isEmpty() ? "" : "    %s: %s\n".formatted(label, String.join("; ", values));
    }

    private static List<Path> list(Path folder)
            throws IOException
    {
        try (Stream<Path> files = Files.list(folder)) {
            return files.sorted().toList();
        }
    }

    private static IllegalStateException failure(String library, String problem)
    {
        return new IllegalStateException("The library %s %s".formatted(library, problem));
    }
}
