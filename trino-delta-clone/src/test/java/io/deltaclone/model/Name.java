package io.deltaclone.model;

record Name(Place place, String table)
{
    String catalog()
    {
        return place.catalog();
    }

    String schema()
    {
        return place.schema();
    }

    Name inIceberg()
    {
        return place.inIceberg().name(table);
    }

    @Override
    public String toString()
    {
        return place + "." + table;
    }
}
