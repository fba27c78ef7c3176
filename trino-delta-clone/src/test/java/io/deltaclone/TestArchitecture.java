package io.deltaclone;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.regex.Pattern;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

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
}
