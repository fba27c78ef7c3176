package io.deltaclone.trino.clone;

import com.google.inject.Inject;
import com.google.inject.Provider;
import io.deltaclone.operation.upkeep.Maintenance;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.trino.common.Arguments;
import io.deltaclone.trino.common.Calls;
import io.deltaclone.trino.common.ProcedureMethods;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.procedure.Procedure;
import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Optional;

import static io.deltaclone.trino.common.Parameters.optional;
import static io.trino.spi.type.VarcharType.VARCHAR;

public final class MaintainClonesProcedure
        implements Provider<Procedure>
{
    private final Calls calls;
    private final CloneCatalog catalog;
    private final Maintenance maintenance;

    @Inject
    MaintainClonesProcedure(Calls calls, CloneCatalog catalog, Maintenance maintenance)
    {
        this.calls = calls;
        this.catalog = catalog;
        this.maintenance = maintenance;
    }

    @Override
    public Procedure get()
    {
        return new Procedure("system", "maintain_clones", List.of(optional("schema_name", VARCHAR)), ProcedureMethods.bind(this, "call"));
    }

    public void call(ConnectorSession session, ConnectorAccessControl accessControl, @Nullable String schemaName)
    {
        calls.run(session, accessControl, call -> {
            // A bare name means the schemas of that name in the attached catalogs too
            List<CloneCatalog> keepers = schemaName == null || Arguments.isBare(schemaName)
                    ? catalog.group()
                    : List.of(catalog.inGroup(Arguments.schema("schema_name", schemaName, "").getCatalogName()).orElse(catalog));
            maintenance.run(call, keepers, Optional.ofNullable(schemaName)
                    .map(text -> Arguments.ownSchema("schema_name", text, keepers.getFirst().name())));
        });
    }
}
