package io.deltaclone.operation.clone;

import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.job.Intent;
import io.deltaclone.operation.source.Origin;
import io.deltaclone.protect.entry.Attempt;
import io.deltaclone.protect.entry.CloneRecord;
import io.deltaclone.protect.entry.Loan;
import io.deltaclone.table.TableName;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.lineage.CloneKind;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;

import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What a request to clone means for its target as it is now. Nothing has been written.
 *
 * @param existing the table that the folder holds, to be replaced
 * @param named whether the catalog has its entry already
 * @param adopted whether an earlier try may have left files in the folder
 * @param lineage that of a clone of the source; a restored table keeps its own instead, or has none
 * @param cloneProperties the {@code clone.*} properties that the target is to have
 * @param statement identifies the request, see {@link Attempt}
 */
public record CloneDecision<T extends OpenTable>(
        Origin origin,
        CloneRequest request,
        CatalogTable table,
        Optional<T> existing,
        boolean named,
        boolean adopted,
        Lineage lineage,
        boolean keepsLineage,
        Map<String, String> cloneProperties,
        String statement)
{
    public CloneTarget target()
    {
        return request.target();
    }

    public CloneMode mode()
    {
        return request.options().mode();
    }

    public CloneKind kind()
    {
        return lineage.kind();
    }

    /**
     * Whether the folder's name was made up for this decision.
     */
    public boolean hasNewFolder()
    {
        return !adopted && table.managed();
    }

    /**
     * Whether a table is being put back from itself or from one of its descendants.
     */
    public boolean isRestore()
    {
        return existing.filter(found -> origin.selfAndAncestors().contains(found.tableId())).isPresent();
    }

    /**
     * Whether a refresh leaves the table that the clone has followed for another under the same name.
     */
    public boolean changesSource()
    {
        return mode() == CloneMode.REFRESH && !isRestore() && existing.flatMap(OpenTable::lineage)
                .filter(own -> !origin.isSourceOf(own))
                .isPresent();
    }

    /**
     * Whether the target is to get this source's content whatever the two have in common.
     */
    public boolean takesAnyLayout()
    {
        return isRestore()
                || request.publication().isPresent()
                || (mode() == CloneMode.REPLACE && request.discardChanges())
                || changesSource();
    }

    /**
     * Whether the target is to get each of the source's versions under its own number.
     */
    public boolean repeatsHistory()
    {
        return !keepsLineage && TableSetting.HISTORY.in(cloneProperties);
    }

    public Intent intent()
    {
        // Only a creation's folder may be adopted
        String resumable = named && mode() != CloneMode.CREATE ? Attempt.ON_EXISTING_TABLE : statement;
        long next = existing.filter(_ -> named).map(target -> target.version() + 1).orElse(0L);
        Optional<Long> first = repeatsHistory() ? Optional.of(next) : Optional.empty();
        Intent.Reading source = new Intent.Reading(origin.catalog(), origin.root(), origin.version(), origin.folders(), first);
        return new Intent(target().catalog(), table, lineage.tableId(), resumable, !named, kind().borrows(), source);
    }

    public Optional<CloneRecord> record(SourceFormat format, Optional<CloneRecord> known, Set<Loan> loans)
    {
        TableName name = target().qualifiedName();
        if (keepsLineage && (known.isPresent() || loans.isEmpty())) {
            return known.map(clone -> clone.named(name, table.managed()).withLoans(loans));
        }
        return Optional.of(new CloneRecord(
                table.location(),
                format,
                Set.of(name),
                table.managed(),
                kind(),
                origin.displayName(),
                keepsLineage ? Set.of() : origin.descent(),
                loans,
                keepsLineage ? Set.of() : origin.selfAndAncestors(),
                false,
                Optional.empty()));
    }
}
