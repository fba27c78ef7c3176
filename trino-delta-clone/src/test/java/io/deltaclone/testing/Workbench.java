package io.deltaclone.testing;

import io.trino.Session;
import io.trino.spi.TrinoException;
import io.trino.spi.security.Identity;
import io.trino.testing.MaterializedResult;
import io.trino.testing.MaterializedRow;
import io.trino.testing.QueryFailedException;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

import static com.google.common.io.MoreFiles.deleteRecursively;
import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;
import static io.trino.spi.StandardErrorCode.UNSUPPORTED_TABLE_TYPE;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

/**
 * A lake of its own for tests that run thousands of tiny trials, each from a saved state of its whole folder.
 * In statements, {@code LOCATION} stands for one folder outside the schemas'.
 */
public final class Workbench
        implements AutoCloseable
{
    /**
     * A step of a setup that no statement can take: it deletes the folder at {@code LOCATION}.
     */
    public static final String LOSE_EXTERNAL_FOLDER = "lose the external folder";

    /**
     * Another: it takes the versions before 2, which must have a checkpoint, out of the log of {@code src}.
     */
    public static final String EXPIRE_OLD_LOG = "expire the old log";

    /**
     * Another, followed by a table's name: it {@linkplain Damage#blemish blemishes} the file from which the table has its id 1.
     */
    public static final String BLEMISH = "blemish a file of ";

    /**
     * @param files the values of the column {@code id} in each data file
     */
    public record Table(Path folder, boolean iceberg, SortedMap<Path, List<Integer>> files)
    {
        public List<Integer> ids()
        {
            return files.values().stream().flatMap(List::stream).sorted().toList();
        }

        public boolean borrows()
        {
            return files.keySet().stream().anyMatch(file -> !file.startsWith(folder));
        }
    }

    private static final String USER = "user";

    private final Lake lake;
    private final StorageSpy spy;
    private final Map<List<String>, FolderImage> setups = new HashMap<>();

    private Workbench(Lake lake, StorageSpy spy)
    {
        this.lake = lake;
        this.spy = spy;
    }

    public static Workbench start(Map<String, String> catalogProperties)
    {
        StorageSpy spy = new StorageSpy();
        Lake lake = Lake.builder()
                .module(spy)
                .serverProperty("otel.tracing.sampling-ratio", "0")
                .catalogProperty("delta.vacuum.min-retention", "0s")
                .catalogProperty("delta.clone.administrators", USER)
                .catalog(Lake.CATALOG, catalogProperties)
                .build();
        lake.inIceberg(lake.runner().getDefaultSession());
        Workbench bench = new Workbench(lake, spy);
        bench.setups.put(List.of(), bench.image());
        return bench;
    }

    public Lake lake()
    {
        return lake;
    }

    public StorageSpy spy()
    {
        return spy;
    }

    /**
     * Puts the lake into the state that these statements make of an empty one. Each beginning of a list is run only once.
     */
    public FolderImage setUp(List<String> statements)
    {
        if (setups.containsKey(statements)) {
            restore(setups.get(statements));
        }
        else {
            setUp(statements.subList(0, statements.size() - 1));
            take(statements.getLast());
            setups.put(List.copyOf(statements), image());
        }
        return setups.get(statements);
    }

    private void take(String step)
    {
        if (step.startsWith(BLEMISH)) {
            read(step.substring(BLEMISH.length())).orElseThrow().files().forEach((file, ids) -> {
                if (ids.contains(1)) {
                    Damage.blemish(file);
                }
            });
            return;
        }
        try {
            switch (step) {
                case LOSE_EXTERNAL_FOLDER -> deleteRecursively(externalFolder(), ALLOW_INSECURE);
                case EXPIRE_OLD_LOG -> Folders.expireLogBefore(read("src").orElseThrow().folder(), 2);
                default -> run(step);
            }
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public FolderImage image()
    {
        try {
            return new FolderImage(lake.folder());
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void restore(FolderImage image)
    {
        try {
            image.restore();
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public MaterializedResult run(String statement)
    {
        return run("", statement);
    }

    /**
     * @param label marks the statement's calls for the spy. All statements have one user, who may take over their own earlier tries
     */
    public MaterializedResult run(String label, String statement)
    {
        return client(label).execute(located(statement));
    }

    /**
     * @return the query's id
     */
    public String runForId(String statement)
    {
        return client("").executeForId(located(statement)).toString();
    }

    /**
     * Fills in {@code PLAN_ID}, that of publishing the schema {@code other} with {@code prune}, and {@code QUERY_ID}, that of the last
     * query which has committed to {@code src}.
     */
    public String withIds(String statement)
    {
        String plan = "SELECT DISTINCT plan_id FROM TABLE(system.diff_schema(clone => 'other', prune => true))";
        String query = "SELECT max_by(operation_parameters['queryId'], version) FROM \"src$history\"";
        return Pattern.compile("PLAN_ID|QUERY_ID").matcher(statement)
                .replaceAll(found -> (String) run(found.group().equals("PLAN_ID") ? plan : query).getOnlyValue());
    }

    private String located(String statement)
    {
        return statement.replace("LOCATION", "file://" + externalFolder());
    }

    private FrugalClient client(String label)
    {
        Identity identity = Identity.forUser(USER).withExtraCredentials(Map.of(StorageSpy.LABEL, label)).build();
        Session session = Session.builder(lake.runner().getDefaultSession()).setIdentity(identity).setOriginalIdentity(identity).build();
        return new FrugalClient(lake, session);
    }

    public Path externalFolder()
    {
        return lake.folder().resolve("external");
    }

    public List<List<Object>> rows(String query)
    {
        return run(query).getMaterializedRows().stream().map(MaterializedRow::getFields).toList();
    }

    /**
     * Some columns of a table in the catalog's schema {@code system}, in the table's order of columns.
     */
    public List<List<Object>> systemRows(String table, String... columns)
    {
        Session session = Session.builder(lake.runner().getDefaultSession()).setSchema("system").build();
        return new TableScanner(lake.runner(), session)
                .scanColumns(table, column -> List.of(columns).contains(column.getName())).orElseThrow()
                .getMaterializedRows().stream().map(MaterializedRow::getFields).toList();
    }

    public String code(QueryFailedException failure)
    {
        return lake.errorCode(failure).getName();
    }

    /**
     * Reads a Delta table with this connector, and an Iceberg table with Trino's own.
     *
     * @param name a table of the schema {@code main}, or {@code schema.table}
     */
    public Optional<Table> read(String name)
    {
        try {
            return read(Lake.CATALOG, name);
        }
        catch (TrinoException e) {
            if (e.getErrorCode().equals(UNSUPPORTED_TABLE_TYPE.toErrorCode())) {
                return read("iceberg", name);
            }
            throw e;
        }
    }

    private Optional<Table> read(String catalog, String name)
    {
        int dot = name.indexOf('.');
        String schema = dot < 0 ? Lake.SCHEMA : name.substring(0, dot);
        String table = name.substring(dot + 1);
        Session session = Session.builder(lake.runner().getDefaultSession()).setCatalog(catalog).setSchema(schema).build();
        TableScanner scanner = new TableScanner(lake.runner(), session);
        return scanner.scanColumns(table, column -> column.getName().equals("id") || column.getName().equals("$path")).map(rows -> {
            Map<Path, List<Integer>> files = rows.getMaterializedRows().stream()
                    .collect(groupingBy(row -> localPath((String) row.getField(1)), mapping(row -> (Integer) row.getField(0), toList())));
            return new Table(localPath(scanner.location(table)), !catalog.equals(Lake.CATALOG), new TreeMap<>(files));
        });
    }

    public SchemaReader schemas()
    {
        return new SchemaReader(lake, Lake.CATALOG);
    }

    public static Path localPath(String location)
    {
        return Path.of(URI.create(location).getPath());
    }

    @Override
    public void close()
    {
        lake.close();
    }
}
