package io.deltaclone.model;

import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.testing.Folders;
import io.trino.testing.MaterializedRow;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Between other steps, takes a file from a table and has it put back. That changes nothing that the model knows, and draws no random
 * number, so a seed's history stays as it is.
 */
record RepairSteps(Family family, Consumer<String> statements)
{
    private static final int INTERVAL = 8;

    Optional<Case> playSometimes(int step)
    {
        List<ModelTable> tables = family.tables().stream().filter(ModelTable::isDelta).toList();
        if (step % INTERVAL != 0 || tables.isEmpty()) {
            return Optional.empty();
        }
        try {
            return play(tables.get(step / INTERVAL % tables.size()), tables);
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Optional<Case> play(ModelTable table, List<ModelTable> all)
            throws IOException
    {
        Optional<Path> own = execute("SELECT DISTINCT \"$path\" FROM %s ORDER BY 1".formatted(table)).stream()
                .map(row -> Path.of(StoragePath.parse((String) row.getFirst()).path()))
                .filter(file -> file.startsWith(table.folder()) && !Files.isSymbolicLink(file))
                .findFirst();
        if (own.isEmpty()) {
            return Optional.empty();
        }
        Path file = own.get();
        byte[] bytes = Files.readAllBytes(file);
        boolean hasTwin = hasTwin(file, all.stream().filter(table::isRelativeOf).toList());
        statements.accept("-- delete " + file);
        Files.delete(file);

        List<List<Object>> faults = execute("SELECT path, problem, repairable FROM TABLE(%s.system.verify('%s'))"
                .formatted(table.name.catalog(), table.name));
        // A dropped table, a former relative or one in Iceberg may have it too
        boolean repairable = hasTwin || faults.stream().anyMatch(fault -> fault.contains(true));
        assertThat(faults).containsExactly(List.of("file://" + file, "missing", repairable));
        if (!repairable) {
            Files.write(file, bytes);
            return Optional.empty();
        }
        execute("ALTER TABLE %s EXECUTE repair".formatted(table));
        assertThat(file).hasBinaryContent(bytes);
        return Optional.of(Case.REPAIR_FROM_RELATIVE);
    }

    // Two tables may each have written the same bytes. Only of a copy and its original, or of two copies, is one made from the other.
    private static boolean hasTwin(Path file, List<ModelTable> tables)
            throws IOException
    {
        for (ModelTable table : tables) {
            for (Path other : Folders.dataFiles(table.folder())) {
                if (!other.equals(file) && !Files.isSymbolicLink(other) && (isCopyOf(file, other) || isCopyOf(other, file))) {
                    return true;
                }
            }
        }
        return false;
    }

    private static boolean isCopyOf(Path copy, Path original)
            throws IOException
    {
        return copy.endsWith(CopyNames.copy(StoragePath.parse(original.toString()), Files.size(original), Optional.empty()));
    }

    private List<List<Object>> execute(String sql)
    {
        statements.accept(sql);
        return family.catalogs.execute(sql).getMaterializedRows().stream().map(MaterializedRow::getFields).toList();
    }
}
