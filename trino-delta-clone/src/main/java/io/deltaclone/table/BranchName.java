package io.deltaclone.table;

import io.trino.spi.connector.SchemaTableName;

import java.util.Optional;
import java.util.regex.Pattern;

import static java.util.Locale.ENGLISH;

/**
 * A branch and its table. Where only a table's name fits, it is written {@code orders@audit}.
 */
public record BranchName(SchemaTableName table, String branch)
{
    /**
     * The branch that is the table itself.
     */
    public static final String MAIN = "main";

    // A dollar sign would make it a metadata table
    private static final Pattern VALID = Pattern.compile("[^@$\\s\\p{Cntrl}]{1,128}");

    public BranchName
    {
        branch = branch.toLowerCase(ENGLISH);
    }

    /**
     * Goes by the spelling alone. A table that has this very name is not a branch.
     */
    public static Optional<BranchName> parse(SchemaTableName name)
    {
        String text = name.getTableName();
        int at = text.lastIndexOf('@');
        if (at <= 0) {
            return Optional.empty();
        }
        return Optional.of(new BranchName(new SchemaTableName(name.getSchemaName(), text.substring(0, at)), text.substring(at + 1)))
                .filter(BranchName::isValid);
    }

    public boolean isValid()
    {
        return VALID.matcher(branch).matches();
    }

    public boolean isMain()
    {
        return branch.equals(MAIN);
    }

    public SchemaTableName asTableName()
    {
        return new SchemaTableName(table.getSchemaName(), table.getTableName() + "@" + branch);
    }
}
