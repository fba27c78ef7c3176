package io.deltaclone.trino.branch;

import com.google.inject.Inject;
import com.google.inject.Provider;
import io.deltaclone.operation.branch.Branching;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.table.BranchName;
import io.deltaclone.trino.common.Arguments;
import io.deltaclone.trino.common.Calls;
import io.deltaclone.trino.common.Parameters;
import io.deltaclone.trino.common.ProcedureMethods;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.procedure.Procedure;
import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Optional;

/**
 * {@code drop_branch}, for the access controls that can't answer for DROP BRANCH.
 */
public final class DropBranchProcedure
        implements Provider<Procedure>
{
    private final Calls calls;
    private final CloneCatalog catalog;
    private final Branching branching;

    @Inject
    DropBranchProcedure(Calls calls, CloneCatalog catalog, Branching branching)
    {
        this.calls = calls;
        this.catalog = catalog;
        this.branching = branching;
    }

    @Override
    public Procedure get()
    {
        return new Procedure("system", "drop_branch", List.of(Parameters.required("branch")), ProcedureMethods.bind(this, "call"));
    }

    public void call(ConnectorSession session, ConnectorAccessControl accessControl, @Nullable String branch)
    {
        calls.run(session, accessControl, call -> branching.drop(call, Optional.of(Arguments.table("branch", branch, catalog.name()))
                .filter(name -> name.catalog().equals(catalog.name()))
                .flatMap(name -> BranchName.parse(name.inCatalog()))
                .orElseThrow(() -> Arguments.invalid("branch", branch, "'sales.orders@audit', a branch in the catalog that you call"))));
    }
}
