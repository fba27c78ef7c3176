package io.deltaclone.trino.write;

import com.google.inject.Inject;

import java.util.Map;

import static java.util.Objects.requireNonNull;

public final class TableProcedures
{
    private final Map<String, TableProcedure> procedures;

    @Inject
    TableProcedures(Map<String, TableProcedure> procedures)
    {
        this.procedures = procedures;
    }

    TableProcedure named(String name)
    {
        return requireNonNull(procedures.get(name), name);
    }

    TableProcedure of(ExecuteHandle handle)
    {
        return named(handle.procedure());
    }
}
