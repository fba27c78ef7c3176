package io.deltaclone.model;

enum Depth
{
    SHALLOW("shallow_clone", ""),
    DEEP("deep_clone", ""),
    SYMBOLIC("shallow_clone", ", link => 'symbolic'"),
    HARD("shallow_clone", ", link => 'hard'");

    private final String procedure;
    private final String arguments;

    Depth(String procedure, String arguments)
    {
        this.procedure = procedure;
        this.arguments = arguments;
    }

    String procedure()
    {
        return procedure;
    }

    String arguments()
    {
        return arguments;
    }

    boolean borrows()
    {
        return this == SHALLOW || this == SYMBOLIC;
    }
}
