package io.deltaclone;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.procedure.Procedure;
import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

final class TestArchitecture
{
    private static final List<String> LAYERS_FROM_TOP = List.of(
            "io.deltaclone",
            "io.deltaclone.trino..",
            "io.deltaclone.operation..",
            "io.deltaclone.job..",
            "io.deltaclone.protect..",
            "io.deltaclone.write..",
            "io.deltaclone.scan..",
            "io.deltaclone.catalog..",
            "io.deltaclone.format..",
            "io.deltaclone.table..",
            "io.deltaclone.kernel..",
            "io.deltaclone.storage..",
            "io.deltaclone.error..");

    private static final JavaClasses MAIN = new ClassFileImporter()
            .withImportOption(location -> !location.matches(Pattern.compile(".*/(test-classes/.*|testing/.*|interop/.*|Test[^/]*)")))
            .importPackages("io.deltaclone");

    @Test
    void testEveryClassIsInALayer()
    {
        classes().should().resideInAnyPackage(LAYERS_FROM_TOP.toArray(String[]::new)).check(MAIN);
    }

    @Test
    void testImportsPointDown()
    {
        for (int layer = 1; layer < LAYERS_FROM_TOP.size(); layer++) {
            noClasses().that().resideInAPackage(LAYERS_FROM_TOP.get(layer))
                    .should().dependOnClassesThat().resideInAnyPackage(LAYERS_FROM_TOP.subList(0, layer).toArray(String[]::new))
                    .check(MAIN);
        }
    }

    @Test
    void testNoCycleAtAnyDepth()
    {
        MAIN.stream().map(JavaClass::getPackageName).flatMap(TestArchitecture::withParents).distinct().forEach(parent ->
                slices().assignedFrom(new Children(parent)).should().beFreeOfCycles().check(MAIN));
    }

    @Test
    void testNoPackageIsABag()
    {
        assertThat(MAIN.stream().filter(JavaClass::isTopLevelClass).collect(groupingBy(JavaClass::getPackageName, counting())))
                .allSatisfy((name, files) -> assertThat(files).as(name).isLessThanOrEqualTo(25));
    }

    // The tables of a Hive metastore are a source too, and are read from their entries there.
    @Test
    void testOnlyTheCatalogKnowsTheMetastore()
    {
        noClasses().that().resideOutsideOfPackages("io.deltaclone.catalog..", "io.deltaclone.operation.source.parquet")
                .should().dependOnClassesThat().resideInAnyPackage("io.trino.metastore..")
                .check(MAIN);
    }

    @Test
    void testOnlyTheTrinoPackageServesTheEngine()
    {
        noClasses().that().resideOutsideOfPackages("io.deltaclone", "io.deltaclone.trino..")
                .should().dependOnClassesThat().belongToAnyOf(Connector.class, ConnectorMetadata.class, Procedure.class, SystemTable.class)
                .check(MAIN);
    }

    @Test
    void testKernelStaysInOnePackage()
    {
        noClasses().that().resideOutsideOfPackage("io.deltaclone.kernel..")
                .should().dependOnClassesThat().resideInAPackage("io.delta.kernel..")
                .check(MAIN);
    }

    @Test
    void testNoHadoop()
    {
        noClasses().should().dependOnClassesThat().resideInAPackage("org.apache.hadoop..").check(MAIN);
    }

    private static Stream<String> withParents(String name)
    {
        return Stream.iterate(name, parent -> parent.startsWith("io.deltaclone"), parent -> parent.substring(0, parent.lastIndexOf('.')));
    }

    /**
     * A package's own classes are one slice, and each package in it is another, with all that lies below.
     */
    private record Children(String parent)
            implements SliceAssignment
    {
        @Override
        public SliceIdentifier getIdentifierOf(JavaClass type)
        {
            String name = type.getPackageName() + ".";
            return name.startsWith(parent + ".")
                    ? SliceIdentifier.of(parent + "." + name.substring(parent.length() + 1).replaceFirst("\\..*", ""))
                    : SliceIdentifier.ignore();
        }

        @Override
        public String getDescription()
        {
            return "the packages in " + parent;
        }
    }
}
