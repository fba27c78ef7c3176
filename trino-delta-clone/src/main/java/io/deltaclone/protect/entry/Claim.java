package io.deltaclone.protect.entry;

import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.lineage.SourceFormat;

import java.util.stream.Stream;

import static java.util.Objects.requireNonNull;

/**
 * Says that a table may need files in another folder. Which files, only its own log says, so a claim never has to change.
 */
public record Claim(StoragePath lender, StoragePath borrower, SourceFormat borrowerFormat)
{
    public Claim
    {
        Stream.of(lender, borrower, borrowerFormat).forEach(field -> requireNonNull(field, "a field is missing"));
    }
}
