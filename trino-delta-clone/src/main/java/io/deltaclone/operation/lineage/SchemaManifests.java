package io.deltaclone.operation.lineage;

import com.google.common.collect.ImmutableSortedMap;
import io.airlift.json.JsonCodec;
import io.deltaclone.error.Failures;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TableFolders;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static com.google.common.base.Preconditions.checkArgument;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_SCHEMA_MANIFEST;
import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

/**
 * The file in a replica's folder that says what only its metastore would know: the names of its tables, and its views.
 */
public record SchemaManifests(ConnectorSession session, CloneCatalog catalog, StoragePath folder)
{
    // Other engines pass over a name with an underscore
    private static final String FILE_NAME = "_delta_clone_schema.json";
    private static final int FORMAT_VERSION = 1;
    private static final int MAX_BYTES = 32 << 20;
    private static final JsonCodec<Manifest> JSON = JsonCodec.jsonCodec(Manifest.class);

    /**
     * @param tables by name, each one's folder below this one
     */
    public record Manifest(
            int formatVersion,
            String catalog,
            String schema,
            Map<String, String> tables,
            Map<String, ConnectorViewDefinition> views)
    {
        public Manifest
        {
            requireNonNull(catalog, "catalog is missing");
            requireNonNull(schema, "schema is missing");
            checkArgument(!schema.isEmpty() && !tables.containsKey("") && !views.containsKey(""), "a name is empty");
            tables = ImmutableSortedMap.copyOf(tables);
            views = ImmutableSortedMap.copyOf(views);
        }
    }

    /**
     * Records the schema as it is now. Of its views it takes only those whose text the caller has had from the source.
     *
     * @param copiedViews those that the caller's statement has copied, or found to be up to date
     */
    public void update(String schema, Set<String> copiedViews)
    {
        Map<String, String> tables = new HashMap<>();
        Map<String, ConnectorViewDefinition> views = new HashMap<>();
        Optional<byte[]> stored = readBytes();
        Map<String, ConnectorViewDefinition> recorded = stored.flatMap(SchemaManifests::tryParse).map(Manifest::views).orElse(Map.of());
        for (SchemaTableName name : catalog.tables().listRelations(session, schema).keySet()) {
            String text = name.getTableName();
            Optional<ConnectorViewDefinition> view = catalog.views().findView(session, name);
            view.flatMap(_ -> copiedViews.contains(text) ? view : Optional.ofNullable(recorded.get(text)))
                    .ifPresent(found -> views.put(text, found));
            if (view.isEmpty()) {
                catalog.tables().folderOf(session, name).flatMap(folder::relativize).ifPresent(path -> tables.put(text, path));
            }
        }
        byte[] json = JSON.toJson(new Manifest(FORMAT_VERSION, catalog.name(), schema, tables, views)).getBytes(UTF_8);
        if (stored.filter(bytes -> Arrays.equals(bytes, json)).isPresent()) {
            return;
        }
        try (StagedFile staged = catalog.storage(session).stage(file(), newSimpleAggregatedMemoryContext())) {
            staged.output().write(json);
            staged.publish();
        }
        catch (IOException e) {
            throw Failures.ofStorage("write", file(), e);
        }
    }

    public Optional<Manifest> read()
    {
        return readBytes().map(bytes -> tryParse(bytes).orElseThrow(() -> new TrinoException(DELTA_CLONE_BAD_SCHEMA_MANIFEST,
                ("%s is damaged, or comes from a newer release. Move it out of the folder: the tables can be registered without it, "
                        + "though the views can't").formatted(file()))));
    }

    /**
     * Leaves the file of another schema, and one that names external tables which have outlived their schema.
     */
    public void delete(String schema)
    {
        Storage storage = catalog.storage(session);
        boolean isUnused = readBytes().flatMap(SchemaManifests::tryParse)
                .filter(manifest -> manifest.schema().equals(schema))
                .filter(manifest -> manifest.tables().values().stream()
                        .noneMatch(path -> TableFolders.isTable(storage, folder.child(path))))
                .isPresent();
        try {
            storage.delete(isUnused ? List.of(file()) : List.of());
        }
        catch (IOException e) {
            throw Failures.ofStorage("delete", file(), e);
        }
    }

    private static Optional<Manifest> tryParse(byte[] bytes)
    {
        try {
            return Optional.ofNullable(JSON.fromJson(bytes)).filter(manifest -> manifest.formatVersion() == FORMAT_VERSION);
        }
        catch (IllegalArgumentException _) {
            return Optional.empty();
        }
    }

    private Optional<byte[]> readBytes()
    {
        Storage storage = catalog.storage(session);
        storage.checkAllowed(folder);
        try (InputStream input = storage.inputFile(file()).newStream()) {
            return Optional.of(input.readNBytes(MAX_BYTES));
        }
        catch (FileNotFoundException _) {
            return Optional.empty();
        }
        catch (IOException e) {
            throw Failures.ofStorage("read", file(), e);
        }
    }

    private StoragePath file()
    {
        return folder.child(FILE_NAME);
    }
}
