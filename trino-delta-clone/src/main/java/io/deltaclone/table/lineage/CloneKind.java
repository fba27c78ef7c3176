package io.deltaclone.table.lineage;

import com.fasterxml.jackson.annotation.JsonValue;
import io.deltaclone.storage.LinkKind;

import java.util.Optional;
import java.util.stream.Stream;

import static java.util.Locale.ENGLISH;

/**
 * How a clone holds its source's files.
 */
public enum CloneKind
{
    SHALLOW,
    SYMBOLIC_LINKS,
    HARD_LINKS,
    DEEP;

    static Optional<CloneKind> ofLabel(String label)
    {
        return Stream.of(values()).filter(kind -> kind.label().equals(label)).findFirst();
    }

    @JsonValue
    public String label()
    {
        return name().toLowerCase(ENGLISH);
    }

    /**
     * As the system tables show it: a link clone counts as shallow.
     */
    public String depth()
    {
        return this == DEEP ? DEEP.label() : SHALLOW.label();
    }

    public boolean borrows()
    {
        return this == SHALLOW || this == SYMBOLIC_LINKS;
    }

    public Optional<LinkKind> link()
    {
        return switch (this) {
            case SYMBOLIC_LINKS -> Optional.of(LinkKind.SYMBOLIC);
            case HARD_LINKS -> Optional.of(LinkKind.HARD);
            case SHALLOW, DEEP -> Optional.empty();
        };
    }
}
