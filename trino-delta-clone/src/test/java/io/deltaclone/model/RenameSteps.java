package io.deltaclone.model;

import java.util.Optional;

/**
 * A rename moves no file, and says of an expiring clone that it is no longer the scratch copy that it was made as.
 */
record RenameSteps(Family family)
{
    Optional<Step> rename()
    {
        ModelTable table = family.any(clone -> clone.expired).filter(_ -> family.oneIn(2)).orElseGet(family::any);
        Place place = table.name.place();
        return Optional.of(rename(table, family.freeName(family.oneIn(2) ? family.otherSchema(place) : place)));
    }

    /**
     * A clone is put in its source's place, with an expiry from before or after that, and must outlast the next upkeep.
     */
    Optional<Step> promote()
    {
        ExpirySteps expiry = new ExpirySteps(family);
        return family.any(clone -> family.reachesSource(clone) && clone.source().name.catalog().equals(clone.name.catalog())).map(clone -> {
            ModelTable source = clone.source();
            Name name = source.name;
            boolean expiresFirst = family.oneIn(2);
            Step vacate = source.isDelta() && family.oneIn(2)
                    ? new DropSteps(family).drop(source)
                    : rename(source, family.freeName(name.place()));
            return vacate.followedBy(Move.EXPIRE, () -> expiry.expire(clone).filter(_ -> expiresFirst))
                    .followedBy(Move.RENAME, () -> Optional.of(rename(clone, name)))
                    .followedBy(Move.EXPIRE, () -> expiry.expire(clone).filter(_ -> !expiresFirst))
                    .followedBy(Move.MAINTAIN, () -> Optional.of(expiry.maintain(name.place())));
        });
    }

    private Step rename(ModelTable table, Name name)
    {
        boolean moves = !name.place().equals(table.name.place());
        boolean promotes = table.lineage.filter(lineage -> lineage.sourceName().equals(name)).isPresent();
        // The Iceberg connector renames its tables without a word to ours
        boolean clearsExpiry = table.isDelta() && (moves || promotes);
        return new Step("ALTER TABLE %s RENAME TO %s", table, table.format().nameForQueries(name))
                .countedIf(moves, Case.RENAME_TO_OTHER_SCHEMA)
                .countedIf(promotes, Case.RENAME_TO_SOURCES_NAME)
                .countedIf(clearsExpiry && table.expired, Case.RENAME_THAT_CLEARS_EXPIRY)
                .then(() -> {
                    table.name = name;
                    // The name of a more distant ancestor may count as well
                    if (clearsExpiry || (table.namesOfAncestors.contains(name) && table.hasUnrecordedCommit())) {
                        ExpirySteps.clearExpiry(table);
                    }
                });
    }
}
