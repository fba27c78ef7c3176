package io.deltaclone.operation.clone.faults;

import com.google.common.collect.Maps;
import io.deltaclone.testing.Damage;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Leases;
import io.deltaclone.testing.Workbench;
import io.trino.testing.QueryFailedException;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Describes a scenario's tables and files in terms that are the same for every run.
 */
record Observer(Workbench bench, Scenario scenario)
{
    /**
     * For each table its files, each as its folder and ids. None for a table that does not exist.
     */
    Map<String, Set<String>> tables()
    {
        return Maps.toMap(scenario.tables(), this::read);
    }

    private Set<String> read(String name)
    {
        if (name.endsWith(".ids")) {
            return readView(name);
        }
        Set<String> state = new TreeSet<>();
        viewText(name).ifPresent(state::add);
        if (!state.isEmpty()) {
            return state;
        }
        bench.read(name).ifPresent(table -> {
            table.files().forEach((file, ids) ->
                    state.add(folderOf(file) + new TreeSet<>(ids) + (Damage.isBlemished(file) ? " blemished" : "")));
            state.add(table.ids().size() + " rows");
        });
        return state;
    }

    Optional<String> viewText(String name)
    {
        int dot = name.indexOf('.');
        return bench.schemas().viewText(dot < 0 ? Lake.SCHEMA : name.substring(0, dot), name.substring(dot + 1));
    }

    private Set<String> readView(String name)
    {
        try {
            return Set.of(bench.rows("SELECT id FROM %s ORDER BY id".formatted(name)).toString());
        }
        catch (QueryFailedException e) {
            // A view may be there before its table
            assertThat(bench.code(e)).as(e.getMessage()).isIn("TABLE_NOT_FOUND", "SCHEMA_NOT_FOUND", "INVALID_VIEW");
            return Set.of();
        }
    }

    List<Path> dataFiles()
    {
        return bench.image().files().stream()
                .filter(file -> file.toString().matches(".*\\.(parquet|bin)"))
                .filter(file -> !file.toString().matches(".*/(_delta_log|_change_data)/.*"))
                .toList();
    }

    long claims()
    {
        Path folder = bench.lake().folder().resolve("registry/claims");
        return bench.image().files().stream().filter(file -> file.startsWith(folder)).count();
    }

    List<String> foldersOf(List<Path> files)
    {
        return files.stream().map(this::folderOf).sorted().toList();
    }

    private String folderOf(Path file)
    {
        return bench.lake().folder().relativize(file.getParent()).toString().replaceAll("-\\p{XDigit}{32}", "");
    }

    /**
     * Drops the lenders, and expects the other tables to stay as they are.
     */
    void checkProtected(Map<String, Set<String>> state)
    {
        List<String> others = scenario.tables().stream()
                .filter(table -> !scenario.lenders().contains(table) && !state.get(table).isEmpty())
                .toList();
        Leases.lapse(bench.lake());
        scenario.lenders().forEach(lender -> bench.run("DROP TABLE IF EXISTS " + lender));
        assertThat(Maps.toMap(others, this::read)).as("once the lenders are dropped").isEqualTo(Maps.filterKeys(state, others::contains));
    }
}
