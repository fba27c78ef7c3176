package io.deltaclone.format.iceberg;

import com.google.common.collect.Multimap;
import com.google.common.collect.Multimaps;
import io.deltaclone.table.schema.ColumnMapping;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static java.util.Locale.ENGLISH;
import static org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit.MICROS;
import static org.apache.parquet.schema.Type.Repetition.REPEATED;

/**
 * Says whether Iceberg's readers find in a data file what Delta's do. They go by field ids alone if the file has any, and otherwise by
 * exact names, and they convert fewer types. In doubt the answer is no.
 */
public final class IcebergFit
{
    private final boolean deltaGoesByIds;
    private final List<Integer> storedIds;

    private IcebergFit(boolean deltaGoesByIds, List<Integer> storedIds)
    {
        this.deltaGoesByIds = deltaGoesByIds;
        this.storedIds = storedIds;
    }

    /**
     * @param wanted the table's data columns, as a file with all their ids would have them
     */
    public static boolean fits(MessageType wanted, ColumnMapping mapping, MessageType stored)
    {
        List<Integer> ids = stored.getFields().stream().flatMap(IcebergFit::idsIn).toList();
        return Set.copyOf(ids).size() == ids.size() && new IcebergFit(mapping == ColumnMapping.ID, ids).fieldsFit(wanted, stored);
    }

    private static Stream<Integer> idsIn(Type type)
    {
        Stream<Integer> own = Stream.ofNullable(type.getId()).map(Type.ID::intValue);
        return type.isPrimitive() ? own : Stream.concat(own, type.asGroupType().getFields().stream().flatMap(IcebergFit::idsIn));
    }

    private boolean fieldsFit(GroupType wanted, GroupType stored)
    {
        Multimap<String, Type> byName = Multimaps.index(stored.getFields(), field -> field.getName().toLowerCase(ENGLISH));
        boolean foundAny = false;
        for (Type field : wanted.getFields()) {
            List<Type> inDelta = (deltaGoesByIds ? stored.getFields() : byName.get(field.getName().toLowerCase(ENGLISH))).stream()
                    .filter(other -> deltaGoesByIds && other.getId() != null
                            ? other.getId().equals(field.getId())
                            : other.getName().equalsIgnoreCase(field.getName()))
                    .toList();
            boolean fits = inDelta.isEmpty()
                    ? !storedIds.contains(field.getId().intValue())
                    : inDelta.size() == 1
                    && (!storedIds.isEmpty() || inDelta.getFirst().getName().equals(field.getName()))
                    && fieldFits(field, inDelta.getFirst());
            if (!fits) {
                return false;
            }
            foundAny |= !inDelta.isEmpty();
        }
        // Without any of its fields, Iceberg can't tell a null struct from a struct of nulls
        return foundAny;
    }

    private boolean fieldFits(Type wanted, Type stored)
    {
        if (stored.isRepetition(REPEATED) || wanted.isPrimitive() != stored.isPrimitive()
                || (!storedIds.isEmpty() && !wanted.getId().equals(stored.getId()))) {
            return false;
        }
        if (wanted.isPrimitive()) {
            return leafFits(wanted.asPrimitiveType(), stored.asPrimitiveType());
        }
        GroupType group = stored.asGroupType();
        return switch (wanted.getLogicalTypeAnnotation()) {
            case ListLogicalTypeAnnotation _, MapLogicalTypeAnnotation _ -> collectionFits(wanted.asGroupType(), group);
            // Only the parts of a variant have no ids. A shredded one has a third part
            case null, default -> wanted.asGroupType().getFields().stream().anyMatch(part -> part.getId() == null)
                    ? group.getFieldCount() == 2 && group.containsField("metadata") && group.containsField("value")
                    : fieldsFit(wanted.asGroupType(), group);
        };
    }

    // Readers disagree on the lists of old writers, which have two levels in place of three.
    private boolean collectionFits(GroupType wanted, GroupType stored)
    {
        if (!wanted.getLogicalTypeAnnotation().equals(stored.getLogicalTypeAnnotation())
                || stored.getFieldCount() != 1 || stored.getType(0).isPrimitive()) {
            return false;
        }
        GroupType members = wanted.getType(0).asGroupType();
        GroupType repeated = stored.getType(0).asGroupType();
        return repeated.isRepetition(REPEATED)
                && repeated.getName().equals(members.getName())
                && repeated.getFieldCount() == members.getFieldCount()
                && IntStream.range(0, members.getFieldCount())
                .allMatch(index -> fieldFits(members.getType(index), repeated.getType(index)));
    }

    private static boolean leafFits(PrimitiveType wanted, PrimitiveType stored)
    {
        PrimitiveTypeName from = stored.getPrimitiveTypeName();
        PrimitiveTypeName to = wanted.getPrimitiveTypeName();
        LogicalTypeAnnotation held = meaning(stored);
        LogicalTypeAnnotation meant = meaning(wanted);
        if (meant instanceof DecimalLogicalTypeAnnotation wide) {
            return held instanceof DecimalLogicalTypeAnnotation narrow
                    && narrow.getScale() == wide.getScale() && narrow.getPrecision() <= wide.getPrecision();
        }
        if (from == PrimitiveTypeName.INT96) {
            return LogicalTypeAnnotation.timestampType(true, MICROS).equals(meant);
        }
        return Objects.equals(held, meant) && (from == to
                || (from == PrimitiveTypeName.INT32 && to == PrimitiveTypeName.INT64)
                || (from == PrimitiveTypeName.FLOAT && to == PrimitiveTypeName.DOUBLE));
    }

    private static @Nullable LogicalTypeAnnotation meaning(PrimitiveType type)
    {
        LogicalTypeAnnotation annotation = type.getLogicalTypeAnnotation();
        return annotation instanceof IntLogicalTypeAnnotation integer && integer.isSigned() ? null : annotation;
    }
}
