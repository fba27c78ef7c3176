package io.deltaclone.operation.source.parquet;

import com.google.common.collect.Lists;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.MapOf;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.trino.spi.TrinoException;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INCOMPATIBLE_FILES;
import static java.util.Locale.ENGLISH;

/**
 * The columns of a folder: those of all its files, each with a type that holds all its values.
 */
final class SchemaMerge
{
    private SchemaMerge() {}

    /**
     * @param schemas oldest first
     * @return void for a column that has Parquet's null type wherever it occurs
     */
    static DeltaStruct of(List<StoredType> schemas)
    {
        return (DeltaStruct) merge(schemas);
    }

    /**
     * Few engines read a void column, and all read Parquet's null type as an integer.
     */
    static DeltaType withoutVoid(DeltaType type)
    {
        return StoredType.withLeaves(type, leaf -> leaf == Primitive.VOID ? Primitive.INTEGER : leaf);
    }

    private static DeltaType merge(List<StoredType> all)
    {
        List<StoredType> typed = all.stream().filter(stored -> stored.type() != Primitive.VOID).toList();
        if (typed.isEmpty()) {
            return Primitive.VOID;
        }
        List<StoredType> filled = typed.stream().filter(stored -> !stored.isEmpty()).toList();
        List<StoredType> deciding = filled.isEmpty() ? typed.subList(0, 1) : filled;
        DeltaType type = mergeDeciding(deciding);
        // Where it costs nothing the empty ones count too, so that their files need no rewriting
        for (StoredType stored : typed) {
            Optional<DeltaType> wider = stored.isEmpty() ? Widening.common(type, stored.valueType()) : Optional.empty();
            if (wider.isPresent() && Widening.isReadAs(type, wider.get())) {
                type = wider.get();
            }
        }
        return type;
    }

    private static DeltaType mergeDeciding(List<StoredType> all)
    {
        if (allAre(DeltaStruct.class, all)) {
            Set<String> seen = new HashSet<>();
            return new DeltaStruct(all.stream()
                    .flatMap(stored -> stored.fieldNames().stream())
                    .filter(name -> seen.add(name.toLowerCase(ENGLISH)))
                    .map(name -> DeltaField.of(name, merge(all.stream().flatMap(stored -> stored.field(name).stream()).toList())))
                    .toList());
        }
        if (allAre(ArrayOf.class, all)) {
            return new ArrayOf(merge(Lists.transform(all, StoredType::element)), true);
        }
        if (allAre(MapOf.class, all)) {
            return new MapOf(merge(Lists.transform(all, StoredType::key)), merge(Lists.transform(all, StoredType::value)), true);
        }
        StoredType first = all.getFirst();
        DeltaType type = first.valueType();
        for (StoredType stored : all) {
            if (!(type instanceof Primitive || type instanceof Decimal) && type.getClass() == stored.type().getClass()) {
                continue;
            }
            String older = new StoredType(type, type, first.file(), first.path()).typeName();
            type = Widening.common(type, stored.valueType()).orElseThrow(() -> new TrinoException(
                    DELTA_CLONE_INCOMPATIBLE_FILES,
                    "File %s stores column %s as %s, but older files such as %s have %s. Rewrite it with that type, or move it away"
                            .formatted(stored.file(), stored.path(), stored.typeName(), first.file(), older)));
        }
        return type;
    }

    private static boolean allAre(Class<? extends DeltaType> kind, List<StoredType> all)
    {
        return all.stream().map(StoredType::type).allMatch(kind::isInstance);
    }
}
