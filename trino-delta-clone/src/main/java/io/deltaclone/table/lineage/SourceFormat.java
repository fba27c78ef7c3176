package io.deltaclone.table.lineage;

import java.util.Optional;
import java.util.stream.Stream;

import static java.util.Locale.ENGLISH;

public enum SourceFormat
{
    DELTA,
    PARQUET,
    ICEBERG;

    public boolean hasVersions()
    {
        return this != PARQUET;
    }

    public String label()
    {
        return name().toLowerCase(ENGLISH);
    }

    static Optional<SourceFormat> ofLabel(String label)
    {
        return Stream.of(values()).filter(format -> format.label().equals(label)).findFirst();
    }
}
