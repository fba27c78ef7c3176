package io.deltaclone.operation.call;

import com.google.common.reflect.Reflection;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.scan.WholeTableAccess;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableVersion;
import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.trino.plugin.base.security.AllowAllAccessControl;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.AccessDeniedException;

import java.lang.reflect.InvocationTargetException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

/**
 * The caller's rights in the catalog that was called. A denial is an {@link AccessDeniedException}.
 *
 * @param accessControl asks about a branch under its table's name
 */
@SuppressWarnings("NullAway") // the engine's access control demands a null context
public record CloneRights(ConnectorAccessControl accessControl, ConnectorAccessControl asSpelled)
{
    private static final Pattern CHANGE_CHECK = Pattern.compile("checkCan(Create|Drop|Insert|Delete|Add|Alter|Rename|Set)");

    public CloneRights(ConnectorAccessControl accessControl)
    {
        this(accessControl, accessControl);
    }

    /**
     * For a table that is not in the catalog, and is known to be no branch although its name may look like one.
     */
    public CloneRights forPlainTable()
    {
        return new CloneRights(asSpelled);
    }

    /**
     * The same, or for an attached catalog those under its name.
     */
    public CloneRights in(CloneCatalog catalog)
    {
        return catalog.isAttached() ? new CloneRights(EngineAccess.under(catalog.name(), asSpelled)) : this;
    }

    /**
     * For planning what is only to be shown: every right to read is asked for, and none to change.
     */
    public CloneRights forReview()
    {
        return new CloneRights(readingOnly(accessControl), readingOnly(asSpelled));
    }

    private static ConnectorAccessControl readingOnly(ConnectorAccessControl real)
    {
        ConnectorAccessControl allowAll = new AllowAllAccessControl();
        return Reflection.newProxy(ConnectorAccessControl.class, (_, method, arguments) -> {
            try {
                return method.invoke(CHANGE_CHECK.matcher(method.getName()).lookingAt() ? allowAll : real, arguments);
            }
            catch (InvocationTargetException e) {
                throw requireNonNull(e.getCause());
            }
        });
    }

    public static boolean allowed(Runnable check)
    {
        try {
            check.run();
            return true;
        }
        catch (AccessDeniedException _) {
            return false;
        }
    }

    /**
     * Asked before anything about the table is looked up, so that errors give nothing away.
     */
    public void checkCanSelect(SchemaTableName table)
    {
        checkCanSelect(table, Set.of());
    }

    public void checkCanSelect(SchemaTableName table, Set<String> columns)
    {
        accessControl.checkCanSelectFromColumns(null, table, Optional.empty(), columns);
    }

    /**
     * Every row and column of this version, with no filter or mask: a clone would carry neither.
     */
    public void checkCanReadAll(SchemaTableName table, TableVersion version)
    {
        WholeTableAccess.check(accessControl, table, version.definition(), "clone");
    }

    /**
     * The same, for a table whose types are not known yet.
     */
    public void checkCanReadAll(SchemaTableName table, List<String> columns)
    {
        checkCanReadAll(table, new DeltaStruct(columns.stream().map(name -> DeltaField.of(name, Primitive.STRING)).toList()));
    }

    public void checkCanReadAll(SchemaTableName table, DeltaStruct schema)
    {
        WholeTableAccess.check(accessControl, table, TableDefinition.forNewTable(Metadata.newTable(schema, List.of(), Map.of(), Optional.empty())), "clone");
    }

    public void checkCanCreate(SchemaTableName table, Optional<StoragePath> location)
    {
        accessControl.checkCanCreateTable(null, table, locationProperty(location));
    }

    public void checkCanDrop(SchemaTableName table)
    {
        accessControl.checkCanDropTable(null, table);
    }

    public void checkCanRewrite(SchemaTableName table)
    {
        accessControl.checkCanInsertIntoTable(null, table, Optional.empty());
        accessControl.checkCanDeleteFromTable(null, table, Optional.empty());
    }

    public void checkCanCreateSchema(String schema, Optional<StoragePath> location)
    {
        accessControl.checkCanCreateSchema(null, schema, locationProperty(location));
    }

    public void checkCanCreateView(SchemaTableName view)
    {
        accessControl.checkCanCreateView(null, view);
    }

    public void checkCanDropView(SchemaTableName view)
    {
        accessControl.checkCanDropView(null, view);
    }

    public void checkCanDropSchema(String schema)
    {
        accessControl.checkCanDropSchema(null, schema);
    }

    public void checkCanRead(SchemaTableName name, ConnectorViewDefinition view)
    {
        checkCanSelect(name, view.getColumns().stream().map(ConnectorViewDefinition.ViewColumn::getName).collect(toImmutableSet()));
    }

    public Set<String> visibleSchemas(Collection<String> schemas)
    {
        return accessControl.filterSchemas(null, Set.copyOf(schemas));
    }

    /**
     * Those that SHOW TABLES would list.
     */
    public Set<SchemaTableName> visible(Collection<SchemaTableName> tables)
    {
        return accessControl.filterTables(null, Set.copyOf(tables));
    }

    private static Map<String, Object> locationProperty(Optional<StoragePath> location)
    {
        return location.map(path -> Map.<String, Object>of("location", path.toString())).orElse(Map.of());
    }
}
