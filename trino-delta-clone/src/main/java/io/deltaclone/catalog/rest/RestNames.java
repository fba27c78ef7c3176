package io.deltaclone.catalog.rest;

import com.google.common.base.Splitter;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

import static io.trino.spi.StandardErrorCode.AMBIGUOUS_NAME;
import static java.util.Locale.ENGLISH;

/**
 * Trino's names for a REST catalog's namespaces and tables, which may be nested and have capitals.
 */
record RestNames(RestServer server, RestSettings settings)
{
    Namespace namespace(String schema)
    {
        Namespace namespace = Namespace.empty();
        for (String level : levelsOf(schema)) {
            String spelled = settings.ignoresCase() && (namespace.isEmpty() || server.namespace(namespace).isPresent())
                    ? spelling(level, server.namespacesIn(namespace), child -> child.level(child.length() - 1))
                    : level;
            namespace = Namespace.of(Stream.concat(Stream.of(namespace.levels()), Stream.of(spelled)).toArray(String[]::new));
        }
        return namespace;
    }

    private List<String> levelsOf(String schema)
    {
        return settings.nestsNamespaces() ? Splitter.on('.').splitToList(schema) : List.of(schema);
    }

    TableIdentifier table(SchemaTableName name)
    {
        Namespace namespace = namespace(name.getSchemaName());
        return TableIdentifier.of(namespace, settings.ignoresCase()
                ? spelling(name.getTableName(), server.tablesIn(namespace), TableIdentifier::name)
                : name.getTableName());
    }

    private <T> String spelling(String name, List<T> candidates, Function<T, String> nameOf)
    {
        List<String> matches = candidates.stream().map(nameOf).filter(spelled -> spelled.toLowerCase(ENGLISH).equals(name)).toList();
        if (matches.size() > 1) {
            throw new TrinoException(AMBIGUOUS_NAME, "In catalog %s, %s may mean any of %s. Rename all but one"
                    .formatted(settings.name(), name, matches));
        }
        return matches.isEmpty() ? name : matches.getFirst();
    }

    /**
     * Those at every depth, whether or not Trino can name them.
     */
    Stream<Namespace> namespacesBelow(Namespace parent)
    {
        List<Namespace> children;
        try {
            children = server.namespacesIn(parent);
        }
        catch (BadRequestException | NoSuchNamespaceException e) {
            // So answers a server that has no nested namespaces, or whose parent has just been dropped
            if (parent.isEmpty()) {
                throw e;
            }
            return Stream.empty();
        }
        return children.stream().flatMap(child -> Stream.concat(Stream.of(child), namespacesBelow(child)));
    }

    /**
     * Empty if no name leads to it.
     */
    Optional<String> schemaOf(Namespace namespace)
    {
        return Optional.of(namespace.toString())
                .filter(name -> levelsOf(name).equals(List.of(namespace.levels())) && isReachable(name))
                .map(name -> name.toLowerCase(ENGLISH));
    }

    Optional<SchemaTableName> nameOf(TableIdentifier table)
    {
        return schemaOf(table.namespace()).filter(_ -> isReachable(table.name())).map(schema -> new SchemaTableName(schema, table.name()));
    }

    private boolean isReachable(String name)
    {
        return settings.ignoresCase() || name.equals(name.toLowerCase(ENGLISH));
    }
}
