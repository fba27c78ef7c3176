package io.deltaclone.operation.source.parquet;

import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.MapOf;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.schema.SchemaJson;
import io.deltaclone.table.schema.TrinoTypes;
import io.trino.spi.TrinoException;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INCOMPATIBLE_FILES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;

/**
 * Says which table types can be laid over the types in one file, so that no value changes.
 */
record StoredColumns(StoragePath file)
{
    private static final List<DeltaType> INTEGERS = List.of(Primitive.BYTE, Primitive.SHORT, Primitive.INTEGER, Primitive.LONG);
    private static final Set<DeltaType> TIMESTAMPS = Set.of(Primitive.TIMESTAMP, Primitive.TIMESTAMP_NTZ);
    private static final Set<DeltaType> BYTES = Set.of(Primitive.STRING, Primitive.BINARY);

    /**
     * The columns of both, each with the wider of its types.
     */
    DeltaStruct mergeInto(DeltaStruct others, DeltaStruct stored)
    {
        return (DeltaStruct) merge(others, stored, "");
    }

    /**
     * Columns that only one of the two has don't matter.
     */
    void checkReadableAs(DeltaStruct declared, DeltaStruct stored)
    {
        check(declared, stored, "");
    }

    /**
     * Whether a bound of the stored type is spelled like one of the table's.
     */
    static boolean sharesBounds(DeltaType stored, DeltaType table)
    {
        return stored.equals(table) || (INTEGERS.contains(stored) && INTEGERS.contains(table)) || (stored instanceof Decimal && table instanceof Decimal);
    }

    private DeltaType merge(DeltaType others, DeltaType stored, String path)
    {
        if (others instanceof DeltaStruct first && stored instanceof DeltaStruct second) {
            return new DeltaStruct(Stream.concat(
                            first.fields().stream().map(field -> second.field(field.name()).map(found -> field.withType(merge(field.type(), found.type(), child(path, field)))).orElse(field)),
                            second.fields().stream().filter(field -> first.field(field.name()).isEmpty()).map(field -> field.withType(supported(field.type(), child(path, field)))))
                    .toList());
        }
        if (others instanceof ArrayOf first && stored instanceof ArrayOf second) {
            return new ArrayOf(merge(first.element(), second.element(), path), true);
        }
        if (others instanceof MapOf first && stored instanceof MapOf second) {
            return new MapOf(merge(first.key(), second.key(), path), merge(first.value(), second.value(), path), true);
        }
        if (widens(supported(stored, path), others)) {
            return others;
        }
        if (widens(others, stored)) {
            return stored;
        }
        throw new TrinoException(DELTA_CLONE_INCOMPATIBLE_FILES, "File %s stores column %s as %s, but older files have %s. Rewrite it or move it away".formatted(file, path, name(stored), name(others)));
    }

    private void check(DeltaType declared, DeltaType stored, String path)
    {
        if (declared instanceof DeltaStruct table && stored instanceof DeltaStruct found) {
            table.fields().forEach(field -> found.field(field.name()).ifPresentOrElse(
                    same -> check(field.type(), same.type(), child(path, field)),
                    () -> checkReadsAsNull(field, child(path, field))));
        }
        else if (declared instanceof ArrayOf table && stored instanceof ArrayOf found) {
            check(table.element(), found.element(), path);
        }
        else if (declared instanceof MapOf table && stored instanceof MapOf found) {
            check(table.key(), found.key(), path);
            check(table.value(), found.value(), path);
        }
        else if (!widens(supported(stored, path), declared) && !lacksOnlyAnnotation(stored, declared)) {
            throw new TrinoException(DELTA_CLONE_INCOMPATIBLE_FILES, "File %s stores column %s as %s, but the table has %s, and Delta's readers don't convert that. Rewrite the file, or copy the rows with CREATE TABLE AS"
                    .formatted(file, path, name(stored), name(declared)));
        }
    }

    private void checkReadsAsNull(DeltaField missing, String path)
    {
        missing.text("EXISTS_DEFAULT").filter(value -> !value.matches("(?i)NULL|CAST\\(NULL AS .*")).ifPresent(value -> {
            throw new TrinoException(DELTA_CLONE_INCOMPATIBLE_FILES, "File %s lacks column %s, for which Spark reads the default %s and Delta would read null. Rewrite the file with Spark".formatted(file, path, value));
        });
    }

    private static boolean widens(DeltaType from, DeltaType to)
    {
        if (from instanceof Decimal narrow && to instanceof Decimal wide) {
            return narrow.scale() <= wide.scale() && narrow.precision() - narrow.scale() <= wide.precision() - wide.scale();
        }
        if (INTEGERS.contains(from)) {
            return INTEGERS.indexOf(from) <= INTEGERS.indexOf(to) || (from != Primitive.LONG && to == Primitive.DOUBLE);
        }
        return from.equals(to) || (from == Primitive.FLOAT && to == Primitive.DOUBLE);
    }

    // Older writers, and Impala, leave it to the metastore to say what a physical type stands for.
    private static boolean lacksOnlyAnnotation(DeltaType stored, DeltaType declared)
    {
        return (stored == Primitive.INTEGER && INTEGERS.contains(declared))
                || (BYTES.contains(stored) && BYTES.contains(declared))
                || (TIMESTAMPS.contains(stored) && TIMESTAMPS.contains(declared));
    }

    private DeltaType supported(DeltaType stored, String path)
    {
        stored.flatten().filter(DeltaType.Unknown.class::isInstance).findFirst().ifPresent(type -> {
            throw new TrinoException(DELTA_CLONE_UNSUPPORTED_FEATURE, "File %s stores column %s as %s, which Delta has no type for. Copy the rows with CREATE TABLE AS and a cast".formatted(file, path, SchemaJson.toNode(type).asText()));
        });
        return stored;
    }

    private static String child(String path, DeltaField field)
    {
        return path.isEmpty() ? field.name() : path + "." + field.name();
    }

    private static String name(DeltaType type)
    {
        return TrinoTypes.toTrino(type).getDisplayName();
    }
}
