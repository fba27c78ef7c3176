package io.deltaclone.trino.branch;

import com.google.inject.Binder;
import com.google.inject.Module;
import io.deltaclone.operation.branch.Branching;
import io.deltaclone.protect.BranchCatalog;
import io.deltaclone.protect.Branches;
import io.deltaclone.trino.common.BranchAccess;
import io.trino.spi.procedure.Procedure;

import static com.google.inject.Scopes.SINGLETON;
import static com.google.inject.multibindings.Multibinder.newSetBinder;

public final class BranchModule
        implements Module
{
    @Override
    public void configure(Binder binder)
    {
        binder.bind(Branches.class).in(SINGLETON);
        binder.bind(BranchCatalog.class).in(SINGLETON);
        binder.bind(BranchAccess.class).in(SINGLETON);
        binder.bind(Branching.class).in(SINGLETON);
        newSetBinder(binder, Procedure.class).addBinding().toProvider(DropBranchProcedure.class).in(SINGLETON);
    }
}
