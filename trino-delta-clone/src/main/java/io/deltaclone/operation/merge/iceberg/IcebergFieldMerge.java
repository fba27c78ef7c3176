package io.deltaclone.operation.merge.iceberg;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.deltaclone.operation.merge.side.Wording;
import io.trino.spi.TrinoException;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.ListType;
import org.apache.iceberg.types.Types.MapType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.jspecify.annotations.Nullable;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;

/**
 * Merges the schemas of an Iceberg clone and its source field by field, and refuses a result that the clone's files don't suit. All three
 * schemas have the clone's field ids.
 *
 * @param head the clone's
 */
public record IcebergFieldMerge(Schema base, Schema head, Schema source, Wording wording)
{
    public Schema merge()
    {
        List<NestedField> columns = mergeStructs(base.asStruct(), head.asStruct(), source.asStruct()).fields();
        return new Schema(columns, pick("the identifier fields", base, head, source, Schema::identifierFieldIds));
    }

    private StructType mergeStructs(StructType old, StructType ours, StructType theirs)
    {
        // The side that has reordered the fields gives the order
        boolean reordered = !Iterables.elementsEqual(Sets.intersection(ids(old), ids(ours)), Sets.intersection(ids(ours), ids(old)));
        Set<Integer> order = reordered || ids(theirs).asList().equals(ids(old).asList())
                ? Sets.union(ids(ours), ids(theirs))
                : Sets.union(ids(theirs), ids(ours));
        List<NestedField> fields = order.stream()
                .flatMap(id -> mergeFields(old.field(id), ours.field(id), theirs.field(id)).stream())
                .toList();
        Set<String> names = new HashSet<>();
        for (NestedField field : fields) {
            if (!names.add(field.name().toLowerCase(ENGLISH))) {
                throw wording.conflict("both have a new column named " + field.name());
            }
            boolean isNew = ours.field(field.fieldId()) == null;
            if (isNew && field.isRequired() && field.initialDefault() == null) {
                throw wording.conflict("the clone's rows have no values for the required column " + field.name());
            }
        }
        StructType merged = StructType.of(fields);
        for (NestedField field : ours.fields()) {
            if (merged.field(field.fieldId()) == null && merged.caseInsensitiveField(field.name()) != null) {
                throw wording.conflict("the source has replaced the column %s by another of that name".formatted(field.name()));
            }
        }
        return merged;
    }

    private static ImmutableSet<Integer> ids(StructType struct)
    {
        return struct.fields().stream().map(NestedField::fieldId).collect(toImmutableSet());
    }

    private Optional<NestedField> mergeFields(@Nullable NestedField old, @Nullable NestedField ours, @Nullable NestedField theirs)
    {
        if (old != null && ours != null && theirs != null) {
            return Optional.of(mergeKept(old, ours, theirs));
        }
        NestedField only = ours != null ? ours : requireNonNull(theirs);
        if (old != null && !only.equals(old)) {
            throw wording.conflict("one has dropped the column %s, and the other has changed it".formatted(old.name()));
        }
        return Optional.of(only).filter(_ -> old == null);
    }

    private NestedField mergeKept(NestedField old, NestedField ours, NestedField theirs)
    {
        String column = "the column " + head.findColumnName(ours.fieldId());
        boolean optional = pick(column, old, ours, theirs, NestedField::isOptional);
        if (ours.isOptional() && !optional) {
            throw wording.conflict("the source has made %s required, and the clone's rows may have nulls in it".formatted(column));
        }
        return NestedField.from(ours)
                .withName(pick(column, old, ours, theirs, NestedField::name))
                .withDoc(pick(column, old, ours, theirs, field -> Optional.ofNullable(field.doc())).orElse(null))
                .withWriteDefault(pick(column, old, ours, theirs, field -> Optional.ofNullable(field.writeDefaultLiteral())).orElse(null))
                .isOptional(optional)
                .ofType(mergeTypes(column, old.type(), ours.type(), theirs.type()))
                .build();
    }

    private Type mergeTypes(String column, Type old, Type ours, Type theirs)
    {
        if (old.isNestedType() && old.typeId() == ours.typeId() && old.typeId() == theirs.typeId()) {
            if (old.isStructType()) {
                return mergeStructs(old.asStructType(), ours.asStructType(), theirs.asStructType());
            }
            List<NestedField> parts = old.asNestedType().fields().stream().map(part -> {
                NestedField inClone = ours.asNestedType().field(part.fieldId());
                NestedField inSource = theirs.asNestedType().field(part.fieldId());
                if (inClone == null || inSource == null) {
                    throw retyped(column);
                }
                return mergeKept(part, inClone, inSource);
            }).toList();
            return container(parts);
        }
        Type type = pick(column, old, ours, theirs, same -> same);
        if (!type.equals(ours) && !(type.isPrimitiveType() && TypeUtil.isPromotionAllowed(ours, type.asPrimitiveType()))) {
            throw retyped(column);
        }
        return type;
    }

    // A list has one part, and a map two.
    private static Type container(List<NestedField> parts)
    {
        NestedField key = parts.getFirst();
        NestedField value = parts.getLast();
        if (parts.size() == 1) {
            return value.isOptional()
                    ? ListType.ofOptional(value.fieldId(), value.type())
                    : ListType.ofRequired(value.fieldId(), value.type());
        }
        return value.isOptional()
                ? MapType.ofOptional(key.fieldId(), value.fieldId(), key.type(), value.type())
                : MapType.ofRequired(key.fieldId(), value.fieldId(), key.type(), value.type());
    }

    private TrinoException retyped(String column)
    {
        return wording.conflict("the source has given %s a type that the clone's files can't be read as".formatted(column));
    }

    private <T, V> V pick(String what, T old, T ours, T theirs, Function<T, V> trait)
    {
        V before = trait.apply(old);
        V inClone = trait.apply(ours);
        V inSource = trait.apply(theirs);
        if (!before.equals(inClone) && !before.equals(inSource) && !inClone.equals(inSource)) {
            throw wording.conflict("both have changed " + what);
        }
        return before.equals(inClone) ? inSource : inClone;
    }
}
