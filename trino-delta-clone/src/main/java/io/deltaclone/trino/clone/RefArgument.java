package io.deltaclone.trino.clone;

import com.google.common.base.Strings;
import io.deltaclone.format.iceberg.IcebergRefs;
import io.deltaclone.operation.call.Call;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.table.BranchName;
import io.deltaclone.table.TableName;
import io.deltaclone.table.lineage.SourceFormat;
import io.deltaclone.trino.common.Arguments;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;
import org.jspecify.annotations.Nullable;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static java.util.Objects.requireNonNullElse;

/**
 * The arguments {@code source} and {@code ref}, with an Iceberg branch or tag taken off a name like {@code sales.orders@audit}.
 */
record RefArgument(@Nullable String source, Optional<String> ref)
{
    // A ref's name may have dots, and the quote that closes the table's name may come after it
    private static final Pattern AT_REF = Pattern.compile("(.+)@\\s*(?:([\"`])(.+)\\2|([^\"`]+?)([\"`]?))\\s*", Pattern.DOTALL);

    static RefArgument of(Call call, CloneCatalog catalog, @Nullable String source, @Nullable String ref)
    {
        if (ref != null && ref.isBlank()) {
            throw Arguments.invalid("ref", ref, "'audit' or 'v1.0', as the table's $refs shows them");
        }
        RefArgument asGiven = new RefArgument(source, Optional.ofNullable(ref).map(String::strip));
        Matcher parts = AT_REF.matcher(Strings.nullToEmpty(source));
        if (Arguments.isLocation(source) || !parts.matches()) {
            return asGiven;
        }
        String table = parts.group(1) + Strings.nullToEmpty(parts.group(5));
        String typed = requireNonNullElse(parts.group(3), parts.group(4));
        Optional<TableName> name = nameOf(table, catalog)
                .filter(found -> isIcebergTable(call, catalog.keeperOf(found), found.inCatalog(), typed));
        if (name.isEmpty()) {
            return asGiven;
        }
        if (ref != null) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, "Arguments source and ref both name a branch or tag. Leave one out");
        }
        CloneCatalog keeper = catalog.keeperOf(name.get());
        call.rights().in(keeper).checkCanSelect(name.get().inCatalog());
        return new RefArgument(table, Optional.of(keeper.tables().findIceberg(call.session(), name.get().inCatalog())
                .map(found -> IcebergRefs.spelling(found.table(), typed))
                .orElse(typed)));
    }

    private static Optional<TableName> nameOf(String text, CloneCatalog catalog)
    {
        try {
            return Optional.of(Arguments.table("source", text, catalog.name()))
                    .filter(name -> catalog.inGroup(name.catalog()).isPresent());
        }
        catch (TrinoException _) {
            // The @ lies in a schema's name, or the whole text is refused later
            return Optional.empty();
        }
    }

    // A table that has the whole name wins, as it does over a Delta table's branch.
    private static boolean isIcebergTable(Call call, CloneCatalog catalog, SchemaTableName name, String ref)
    {
        return catalog.tables().findForeignEntry(call.session(), name).filter(entry -> entry.format() == SourceFormat.ICEBERG).isPresent()
                && !catalog.tables().exists(call.session(), new BranchName(name, ref).asTableName());
    }
}
