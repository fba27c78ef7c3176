package io.deltaclone.trino.common;

import com.google.common.collect.Maps;
import com.google.common.reflect.Reflection;
import com.google.inject.Inject;
import io.deltaclone.operation.call.CloneRights;
import io.deltaclone.operation.call.EngineAccess;
import io.deltaclone.protect.BranchCatalog;
import io.trino.plugin.base.security.AllowAllAccessControl;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSecurityContext;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import org.jspecify.annotations.Nullable;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.util.Objects.requireNonNull;

/**
 * Makes every question about a branch a question about its table. Under its own name, {@code orders@audit}, a branch would escape the
 * rules, row filters and masks of {@code orders}. These are proxies, so that no method is forgotten when Trino adds one.
 */
public final class BranchAccess
{
    private final BranchCatalog tables;

    @Inject
    BranchAccess(BranchCatalog tables)
    {
        this.tables = tables;
    }

    /**
     * For one statement.
     */
    public ConnectorAccessControl of(ConnectorSession session, ConnectorAccessControl accessControl)
    {
        // A name that has been a branch's stays one, or a table made under it just after the branch was opened would lend its rights
        Map<SchemaTableName, SchemaTableName> tablesOfBranches = new ConcurrentHashMap<>();
        UnaryOperator<SchemaTableName> checkedAs = name -> {
            tables.asBranch(session, name).ifPresent(branch -> tablesOfBranches.put(name, branch.table()));
            return tablesOfBranches.getOrDefault(name, name);
        };
        return Reflection.newProxy(EngineAccess.Wrapper.class, (_, method, arguments) -> {
            if (method.getDeclaringClass() == EngineAccess.Wrapper.class) {
                return accessControl;
            }
            if (method.getName().equals("filterTables")) {
                Map<SchemaTableName, SchemaTableName> names = ((Set<?>) arguments[1]).stream()
                        .map(SchemaTableName.class::cast)
                        .collect(toImmutableMap(name -> name, checkedAs));
                ConnectorSecurityContext context = (ConnectorSecurityContext) arguments[0];
                Set<SchemaTableName> visible = accessControl.filterTables(context, Set.copyOf(names.values()));
                return Set.copyOf(Maps.filterValues(names, visible::contains).keySet());
            }
            return invoke(accessControl, method, arguments, SchemaTableName.class, checkedAs);
        });
    }

    /**
     * For a branch statement. The engine has checked its privilege on the table, and hands us no access control to ask for more. So it
     * may do anything to that table and its branches, and nothing to whatever else a name has come to stand for meanwhile.
     */
    public CloneRights ofStatementOn(ConnectorSession session, SchemaTableName table)
    {
        ConnectorAccessControl allowAll = new AllowAllAccessControl();
        ConnectorAccessControl confined = Reflection.newProxy(ConnectorAccessControl.class, (_, method, arguments) ->
                invoke(allowAll, method, arguments, SchemaTableName.class, name -> {
                    if (!name.equals(table)) {
                        throw new TrinoException(TRANSACTION_CONFLICT, ("This statement is about %s, and its branch leads to %s, as after "
                                + "a rename. Nothing was changed. Look at the branch's source in system.clones").formatted(table, name));
                    }
                    return name;
                }));
        return new CloneRights(of(session, confined), confined);
    }

    /**
     * A system table or table function that is handed {@link #of} in place of the engine's access control.
     *
     * @param check runs first, wherever the engine hands one over
     */
    public <T> T guard(Class<T> type, T target, Consumer<ConnectorAccessControl> check)
    {
        return Reflection.newProxy(type, (_, method, arguments) -> invoke(target, method, arguments, ConnectorAccessControl.class, old -> {
            ConnectorSession session = (ConnectorSession) arguments[List.of(method.getParameterTypes()).indexOf(ConnectorSession.class)];
            check.accept(old);
            return of(session, old);
        }));
    }

    public <T> T guard(Class<T> type, T target)
    {
        return guard(type, target, _ -> {});
    }

    private static <A> @Nullable Object invoke(
            Object target,
            Method method,
            Object @Nullable [] arguments,
            Class<A> type,
            UnaryOperator<A> change)
            throws Throwable
    {
        Object[] changed = Arrays.stream(arguments == null ? new Object[0] : arguments)
                .map(argument -> type.isInstance(argument) ? change.apply(type.cast(argument)) : argument)
                .toArray();
        try {
            return method.invoke(target, changed);
        }
        catch (InvocationTargetException e) {
            throw requireNonNull(e.getCause());
        }
    }
}
