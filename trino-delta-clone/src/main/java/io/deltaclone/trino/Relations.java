package io.deltaclone.trino;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.UncheckedExecutionException;
import com.google.inject.Inject;
import io.airlift.concurrent.BoundedExecutor;
import io.airlift.log.Logger;
import io.deltaclone.catalog.CatalogConfig;
import io.deltaclone.catalog.CatalogSession;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.catalog.ViewCatalog;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.trino.types.TypeMapping;
import io.trino.spi.connector.CatalogSchemaTableName;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.RelationColumnsMetadata;
import io.trino.spi.connector.RelationCommentMetadata;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SchemaTableName;
import jakarta.annotation.PreDestroy;

import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.airlift.concurrent.Threads.daemonThreadsNamed;
import static io.trino.plugin.base.util.ExecutorUtil.processWithAdditionalThreads;

/**
 * Lists tables, views and their columns for SHOW and information_schema. A table that can't be read is listed by name only.
 */
class Relations
{
    private static final Logger log = Logger.get(Relations.class);

    private final TableCatalog catalog;
    private final ViewCatalog views;
    private final ExecutorService executor = Executors.newCachedThreadPool(daemonThreadsNamed("delta-clone-listing-%s"));
    private final int parallelism;
    private final boolean hideOtherFormats;
    private final CatalogSession settings;
    private final TypeMapping mapping;

    @Inject
    Relations(TableCatalog catalog, ViewCatalog views, CatalogConfig config, CatalogSession settings, TypeMapping mapping)
    {
        this.catalog = catalog;
        this.views = views;
        this.parallelism = config.getMetadataParallelism();
        this.hideOtherFormats = config.isHideOtherFormats();
        this.settings = settings;
        this.mapping = mapping;
    }

    @PreDestroy
    void stop()
    {
        executor.shutdownNow();
    }

    Map<SchemaTableName, RelationType> types(ConnectorSession session, Optional<String> schema)
    {
        ImmutableMap.Builder<SchemaTableName, RelationType> relations = ImmutableMap.builder();
        schemas(session, schema).forEach(name -> relations.putAll(catalog.listRelations(session, name)));
        return ImmutableMap.copyOf(Maps.filterKeys(relations.buildKeepingLast(), name -> !hideOtherFormats || !catalog.isOtherFormat(session, name)));
    }

    List<SchemaTableName> viewNames(ConnectorSession session, Optional<String> schema)
    {
        return schemas(session, schema).stream().flatMap(name -> views.listViews(session, name).stream()).collect(toImmutableList());
    }

    Map<SchemaTableName, ConnectorViewDefinition> views(ConnectorSession session, Optional<String> schema)
    {
        return viewNames(session, schema).stream()
                .flatMap(name -> ifReadable(name, () -> views.findView(session, name)).map(view -> Map.entry(name, view)).stream())
                .collect(toImmutableMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    Iterator<RelationColumnsMetadata> columns(ConnectorSession session, Optional<String> schema, UnaryOperator<Set<SchemaTableName>> filter)
    {
        return describe(
                session,
                schema,
                filter,
                (name, view) -> RelationColumnsMetadata.forView(name, view.getColumns()),
                (name, table) -> RelationColumnsMetadata.forTable(name, TableDescriptions.columns(mapping, table)),
                RelationColumnsMetadata::forRedirectedTable,
                _ -> Optional.empty());
    }

    Iterator<RelationCommentMetadata> comments(ConnectorSession session, Optional<String> schema, UnaryOperator<Set<SchemaTableName>> filter)
    {
        return describe(
                session,
                schema,
                filter,
                (name, view) -> RelationCommentMetadata.forRelation(name, view.getComment()),
                (name, table) -> RelationCommentMetadata.forRelation(name, table.metadata().description()),
                RelationCommentMetadata::forRedirectedTable,
                // JDBC clients join this listing to the list of tables
                name -> Optional.of(RelationCommentMetadata.forRelation(name, Optional.empty())));
    }

    Optional<CatalogSchemaTableName> redirect(ConnectorSession session, SchemaTableName name)
    {
        // "t$partitions" goes where t goes
        int suffix = name.getTableName().lastIndexOf('$');
        SchemaTableName table = suffix > 0 ? new SchemaTableName(name.getSchemaName(), name.getTableName().substring(0, suffix)) : name;
        return settings.otherFormatsCatalog(session)
                .filter(_ -> catalog.isOtherFormat(session, table))
                .map(target -> new CatalogSchemaTableName(target, name));
    }

    private <T> Iterator<T> describe(
            ConnectorSession session,
            Optional<String> schema,
            UnaryOperator<Set<SchemaTableName>> filter,
            BiFunction<SchemaTableName, ConnectorViewDefinition, T> ofView,
            BiFunction<SchemaTableName, TableDefinition, T> ofTable,
            Function<SchemaTableName, T> ofRedirected,
            Function<SchemaTableName, Optional<T>> ofUnreadable)
    {
        Map<SchemaTableName, RelationType> types = types(session, schema);
        Function<SchemaTableName, Optional<T>> description = name -> {
            if (types.get(name) != RelationType.TABLE) {
                return views.findView(session, name).map(view -> ofView.apply(name, view));
            }
            if (redirect(session, name).isPresent()) {
                return Optional.of(ofRedirected.apply(name));
            }
            return catalog.findTable(session, name).map(table -> ofTable.apply(name, catalog.log(session, table).latest().definition()));
        };
        List<Callable<Optional<T>>> tasks = filter.apply(types.keySet()).stream()
                .<Callable<Optional<T>>>map(name -> () -> ifReadable(name, () -> description.apply(name)).or(() -> ofUnreadable.apply(name)))
                .toList();
        try {
            // The calling thread is one of them
            Executor helpers = parallelism > 1 ? new BoundedExecutor(executor, parallelism - 1) : Runnable::run;
            return processWithAdditionalThreads(tasks, helpers).stream().flatMap(Optional::stream).iterator();
        }
        catch (ExecutionException e) {
            throw new UncheckedExecutionException(e.getCause());
        }
    }

    private List<String> schemas(ConnectorSession session, Optional<String> schema)
    {
        return schema.map(List::of).orElseGet(() -> catalog.listSchemas(session));
    }

    private static <T> Optional<T> ifReadable(SchemaTableName name, Supplier<Optional<T>> description)
    {
        try {
            return description.get();
        }
        catch (RuntimeException e) {
            log.debug(e, "Can't describe %s in a listing", name);
            return Optional.empty();
        }
    }
}
