package io.deltaclone.operation.schema.publish;

import com.google.common.collect.Sets;
import io.deltaclone.operation.schema.base.Bases;
import io.deltaclone.operation.schema.base.Relation;
import io.deltaclone.operation.schema.base.ViewReferences;
import io.deltaclone.operation.schema.base.ViewText;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.ClonedSchema;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The way of a cloned schema's view back to the source.
 *
 * @param target its name there
 * @param present what has that name now
 */
record ViewReturn(
        ConnectorSession session,
        CloneCatalog catalog,
        ClonedSchema.Origin origin,
        Bases bases,
        SchemaTableName target,
        ConnectorViewDefinition view,
        Relation present)
{
    ConnectorViewDefinition pointedBack()
    {
        Map<String, String> schemas = new HashMap<>(origin.sources().contains(bases.source()) ? origin.companions() : Map.of());
        schemas.put(origin.schema(), bases.source());
        Predicate<SchemaTableName> onEitherSide = name -> exists(name)
                || exists(new SchemaTableName(schemas.getOrDefault(name.getSchemaName(), name.getSchemaName()), name.getTableName()));
        return new ViewReferences(catalog.name(), catalog.name(), schemas, onEitherSide).redirect(view);
    }

    boolean isUnchanged(ConnectorViewDefinition pointedBack)
    {
        if (present.view().map(this::digest).equals(Optional.of(digest(pointedBack)))) {
            return true;
        }
        Optional<ClonedSchema.Base> base = bases.of(target.getTableName());
        if (base.isEmpty()) {
            return ViewText.isCopy(view) && !(present instanceof Relation.Absent);
        }
        // After a publish, going back to the first text is a change
        boolean published = present.view().filter(bases::isPublished).isPresent()
                || (base.get().state() == ClonedSchema.State.MOVED && present.view().isEmpty());
        return !published && base.get().view()
                .filter(first -> first.copy().equals(digest(view)) || first.original().equals(digest(pointedBack)))
                .isPresent();
    }

    /**
     * Why the view would not work in the source, or not for long.
     */
    Optional<String> objection(ConnectorViewDefinition pointedBack)
    {
        Set<SchemaTableName> named = ViewText.qualifiedNames(pointedBack, catalog.name());
        boolean readsTargetBare = view.getSchema().equals(Optional.of(bases.source()))
                && !(present instanceof Relation.Absent)
                && ViewText.hasBareName(view, target.getTableName());
        if (named.contains(target) || readsTargetBare) {
            return Optional.of("It reads from %s, whose place it would take. Drop it, or clone that table".formatted(target));
        }
        Set<SchemaTableName> namedBefore = present.view().map(old -> ViewText.qualifiedNames(old, catalog.name())).orElse(Set.of());
        return Sets.difference(named, namedBefore).stream()
                .filter(name -> !name.getSchemaName().equals(bases.source()) && exists(name) && isClone(name.getSchemaName()))
                .filter(_ -> !isClone(bases.source()))
                .findFirst()
                .map(name -> ("It would go on reading %s, which lies in another cloned schema. Clone the two schemas in one statement, as "
                        + "in source => 'prod%%', or make this view in the source by hand").formatted(name));
    }

    private boolean isClone(String schema)
    {
        return catalog.schemaRecord(session, schema).read().origin().filter(ClonedSchema.Origin::madeForClones).isPresent();
    }

    private boolean exists(SchemaTableName name)
    {
        return catalog.tables().schemaExists(session, name.getSchemaName()) && catalog.tables().exists(session, name);
    }

    private String digest(ConnectorViewDefinition definition)
    {
        return ViewText.digest(definition, catalog.name());
    }
}
