package io.deltaclone.trino.clone;

import com.google.inject.Inject;
import com.google.inject.Provider;
import io.deltaclone.operation.lifecycle.Recovery;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.trino.common.Arguments;
import io.deltaclone.trino.common.Calls;
import io.deltaclone.trino.common.Parameters;
import io.deltaclone.trino.common.ProcedureMethods;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.procedure.Procedure;
import org.jspecify.annotations.Nullable;

import java.util.List;

public final class ForgetCloneProcedure
        implements Provider<Procedure>
{
    private final Calls calls;
    private final CloneCatalog catalog;
    private final Recovery recovery;

    @Inject
    ForgetCloneProcedure(Calls calls, CloneCatalog catalog, Recovery recovery)
    {
        this.calls = calls;
        this.catalog = catalog;
        this.recovery = recovery;
    }

    @Override
    public Procedure get()
    {
        return new Procedure("system", "forget_clone", List.of(Parameters.required("location")), ProcedureMethods.bind(this, "call"));
    }

    public void call(ConnectorSession session, ConnectorAccessControl accessControl, @Nullable String location)
    {
        calls.run(session, accessControl, _ -> recovery.forget(session, () -> Arguments.location(location, catalog.storage(session))
                .orElseThrow(() -> Arguments.invalid("location", null, "'s3://bucket/folder' or 'file:///data/folder'"))));
    }
}
