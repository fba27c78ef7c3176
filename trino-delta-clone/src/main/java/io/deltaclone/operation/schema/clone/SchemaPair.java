package io.deltaclone.operation.schema.clone;

import com.google.common.base.Splitter;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.operation.call.Call;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.UriCodec;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.util.List;
import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_FOUND;

/**
 * One source schema and its target.
 *
 * @param location the target's
 */
record SchemaPair(CloneCatalog from, String source, CloneCatalog to, String target, Optional<StoragePath> location)
{
    /**
     * Those that a request names, by their sources' names.
     */
    static List<SchemaPair> of(Call call, CloneCatalog from, SchemaCloneRequest request)
    {
        ConnectorSession session = call.session();
        CloneCatalog to = request.targetCatalog();
        if (!request.source().contains("%") || from.tables().schemaExists(session, request.source())) {
            from.checkSchemaExists(session, request.source());
            return checkApart(List.of(new SchemaPair(from, request.source(), to, request.target(), request.location())));
        }
        List<String> source = Splitter.on('%').splitToList(request.source());
        List<String> target = Splitter.on('%').splitToList(request.target());
        if (source.size() != 2 || target.size() != 2) {
            throw new TrinoException(
                    DELTA_CLONE_INVALID_ARGUMENT,
                    "For several schemas, arguments source and target need one % each. Write them like 'prod%' and 'dev%'");
        }
        // Under 'prod%' and 'prod_dev%', the first run's targets must not become the second run's sources
        boolean targetsMatch = from.name().equals(to.name()) && request.target().length() > request.source().length();
        List<SchemaPair> pairs = call.rights().visibleSchemas(from.tables().listSchemas(session)).stream().sorted()
                .filter(schema -> !targetsMatch || wildcard(target, schema).isEmpty())
                .flatMap(schema -> wildcard(source, schema).map(middle -> String.join(middle, target)).stream()
                        .map(name -> new SchemaPair(from, schema, to, name, request.location()
                                .map(folder -> folder.child(folderName(name))))))
                .toList();
        if (pairs.isEmpty()) {
            throw new TrinoException(SCHEMA_NOT_FOUND, "No schema in catalog %s matches '%s'. Check the pattern with SHOW SCHEMAS"
                    .formatted(from.name(), request.source()));
        }
        return checkApart(pairs);
    }

    private static Optional<String> wildcard(List<String> ends, String schema)
    {
        int end = schema.length() - ends.getLast().length();
        return schema.startsWith(ends.getFirst()) && schema.endsWith(ends.getLast()) && end >= ends.getFirst().length()
                ? Optional.of(schema.substring(ends.getFirst().length(), end))
                : Optional.empty();
    }

    private static List<SchemaPair> checkApart(List<SchemaPair> pairs)
    {
        for (SchemaPair pair : pairs) {
            if (pair.target().isEmpty()) {
                throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, "Argument target gives schema %s no name. Write it like 'dev%%'"
                        .formatted(pair.source()));
            }
            if (!pair.crossesCatalogs() && pairs.stream().map(SchemaPair::source).anyMatch(pair.target()::equals)) {
                throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT,
                        "Arguments source and target both name schema %s. Give target another, like 'dev'"
                                .formatted(pair.target()));
            }
        }
        return pairs;
    }

    static String folderName(String name)
    {
        return UriCodec.encode(name).replace("/", "%2F").replace(".", "%2E");
    }

    boolean crossesCatalogs()
    {
        return !from.name().equals(to.name());
    }

    SchemaTableName inSource(String name)
    {
        return new SchemaTableName(source, name);
    }

    SchemaTableName inTarget(String name)
    {
        return new SchemaTableName(target, name);
    }

    /**
     * Empty unless the table is a clone of the source's table of this name.
     */
    Optional<Lineage> lineageOf(OpenTable table, String name)
    {
        return table.lineage().filter(lineage -> lineage.qualifiedSource(to.name()).equals(Optional.of(from.qualify(inSource(name)))));
    }
}
