package io.deltaclone.operation.source;

import com.google.common.collect.Sets;
import io.deltaclone.operation.call.Call;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.CloneRecord;
import io.deltaclone.protect.entry.Loan;
import io.deltaclone.storage.Memo;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.filter.PartitionFilter;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;

/**
 * Which version of which table is to be cloned, whatever its format.
 *
 * @param name empty if it was given by location
 * @param ref the branch or tag that the statement names, which may be main
 * @param chosen whether the user chose the version, rather than taking the latest
 * @param where the partitions that the statement itself asks for
 * @param definition present if the source is Delta
 * @param lineage present if the source is a clone itself
 * @param ancestors the ids of the tables that it descends from
 * @param descent the names and folders of the source and of those tables
 * @param ownFolders those that belong to the source itself
 * @param folders its own and those that it borrows from
 */
public record Origin(
        CloneCatalog catalog,
        Optional<SchemaTableName> name,
        SourceFormat format,
        StoragePath root,
        String tableId,
        long version,
        Optional<String> ref,
        boolean chosen,
        Optional<PartitionFilter> where,
        Optional<TableDefinition> definition,
        Optional<Lineage> lineage,
        Set<String> ancestors,
        Set<String> descent,
        Set<StoragePath> ownFolders,
        Set<Loan> folders)
{
    /**
     * What a format's reader has found out about a version.
     */
    public record Found(
            SourceFormat format,
            StoragePath root,
            String tableId,
            long version,
            Optional<TableDefinition> definition,
            Optional<Lineage> lineage,
            Set<StoragePath> folders) {}

    /**
     * The call's memo must have begun after the source's name was known to stand for its folder.
     */
    public static Origin of(Call call, CloneCatalog catalog, SourceReference source, Found found)
    {
        ConnectorSession session = call.session();
        if (source.asOf().ref().isPresent() && found.format() != SourceFormat.ICEBERG) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, "Argument ref needs an Iceberg source. Leave it out; "
                    + "a Delta table's branch is written like source => 'sales.orders@audit'");
        }
        Optional<SchemaTableName> name = source.name();
        // A clone's records must be read after its version, whose lenders they name. Any other table got them before it got its name
        boolean isPlain = name.isPresent() && found.format() == SourceFormat.DELTA && found.lineage().isEmpty();
        Optional<CloneRecord> known = catalog.registry(session).with(isPlain ? call.memo() : Memo.NONE).clones().find(found.root());
        Set<String> ancestors = found.lineage().map(Lineage::ancestors)
                .or(() -> known.filter(CloneRecord::madeElsewhere).map(CloneRecord::ancestors))
                .orElse(Set.of());
        Set<String> descent = new TreeSet<>(known.map(CloneRecord::descent).orElse(Set.of()));
        descent.add(found.root().canonical());
        name.ifPresent(given -> descent.add(catalog.qualify(given).toString()));
        boolean owned = name.isPresent() && found.format() == SourceFormat.DELTA
                ? !catalog.isRegisteredFromStranger(session, name.get(), found.root())
                : catalog.owns(session, found.root());
        Stream<Loan> own = found.folders().stream().map(folder -> new Loan(folder, owned && folder.equals(found.root()), Set.of()));
        Set<Loan> folders = Loan.merge(Stream.concat(own, known.stream().flatMap(clone -> clone.loans().stream())));
        return new Origin(
                catalog,
                name,
                found.format(),
                found.root(),
                found.tableId(),
                found.version(),
                source.asOf().ref(),
                !source.asOf().isLatest(),
                source.where(),
                found.definition(),
                found.lineage(),
                ancestors,
                descent,
                found.folders(),
                folders);
    }

    public String displayName()
    {
        return name.map(catalog::qualify).map(TableName::toString).orElseGet(root::toString);
    }

    /**
     * Whether the clone with that lineage was made from this very table.
     */
    public boolean isSourceOf(Lineage clone)
    {
        return clone.sourceTableId().equals(tableId);
    }

    /**
     * As {@link Lineage#sourceCatalog} has it for a clone in the given catalog: empty if that is this table's too.
     */
    public Optional<String> catalogSeenFrom(CloneCatalog other)
    {
        return Optional.of(catalog.name()).filter(own -> !own.equals(other.name()));
    }

    /**
     * All that this table and its ancestors are known by, for a lasting mark that is to guard them.
     */
    public Set<String> identities()
    {
        return Sets.union(selfAndAncestors(), descent);
    }

    /**
     * The ids of this table and of all that it descends from.
     */
    public Set<String> selfAndAncestors()
    {
        return Sets.union(Set.of(tableId), ancestors);
    }
}
