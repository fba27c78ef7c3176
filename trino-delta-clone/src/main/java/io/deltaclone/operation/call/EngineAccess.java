package io.deltaclone.operation.call;

import io.trino.plugin.base.security.AllowAllAccessControl;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;

import java.lang.reflect.Field;

import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;

/**
 * Asks the engine about another catalog's tables. The access control that it hands to a connector is tied to that connector's catalog, and
 * the SPI offers no other, so a second one is built from its parts. Check this class when moving to another Trino version.
 */
public final class EngineAccess
{
    /**
     * An access control that stands in front of the engine's.
     */
    public interface Wrapper
            extends ConnectorAccessControl
    {
        ConnectorAccessControl unwrap();
    }

    private EngineAccess() {}

    static ConnectorAccessControl under(String catalog, ConnectorAccessControl own)
    {
        if (own instanceof Wrapper wrapper) {
            return under(catalog, wrapper.unwrap());
        }
        // Background upkeep has no user to ask about
        if (own.getClass() == AllowAllAccessControl.class) {
            return own;
        }
        try {
            Field rules = field(own, "accessControl");
            Field user = field(own, "securityContext");
            return own.getClass().getConstructor(rules.getType(), user.getType(), String.class)
                    .newInstance(rules.get(own), user.get(own), catalog);
        }
        catch (ReflectiveOperationException e) {
            throw new TrinoException(PERMISSION_DENIED, ("This statement can't check your rights in catalog %s. "
                    + "Call shallow_clone, deep_clone or refresh_clone").formatted(catalog), e);
        }
    }

    private static Field field(Object owner, String name)
            throws NoSuchFieldException
    {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }
}
