package io.deltaclone.write.expression;

import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.MapOf;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.write.expression.term.BlockValues;
import io.deltaclone.write.expression.term.Term;
import io.deltaclone.write.expression.term.TypeRules;
import io.deltaclone.write.expression.term.UntranslatableException;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongBinaryOperator;

import static com.google.common.base.Preconditions.checkArgument;
import static java.lang.Math.toIntExact;

final class CollectionFunctions
{
    private CollectionFunctions() {}

    static Optional<Term> resolve(Call call)
    {
        return Optional.ofNullable(switch (call.name()) {
            case "array" -> {
                List<Term> elements = call.operators().casts().toCommonType(call.arguments());
                yield new Term(
                        new ArrayOf(TypeRules.common(elements), true),
                        (page, position) -> BlockValues.listOf(elements.size(), index -> elements.get(index).evaluate(page, position)));
            }
            case "size", "cardinality", "array_size" -> switch (call.only().type()) {
                case ArrayOf _ -> call.only().map(Primitive.INTEGER, value -> (long) ((List<?>) value).size());
                case MapOf _ -> call.only().map(Primitive.INTEGER, value -> (long) ((Map<?, ?>) value).size());
                default -> throw call.unsupportedArguments();
            };
            case "array_contains" -> contains(call);
            case "element_at" -> element(call, (number, size) -> number < 0 ? size + number : number - 1);
            default -> null;
        });
    }

    static Term subscript(Operators operators, Term collection, Term key)
    {
        if (collection.type() instanceof DeltaStruct && key.literalValue().orElse(null) instanceof String name) {
            return field(collection, name);
        }
        return element(new Call("[]", List.of(collection, key), operators), (index, _) -> index);
    }

    static Term field(Term base, String name)
    {
        if (!(base.type() instanceof DeltaStruct struct)) {
            throw new UntranslatableException("it takes the field %s of the type %s".formatted(name, TypeRules.name(base.type())));
        }
        int index = indexOf(struct, name);
        return base.map(struct.fields().get(index).type(), value -> ((List<?>) value).get(index));
    }

    static int indexOf(DeltaStruct struct, String name)
    {
        DeltaField field = struct.field(name).orElseThrow(() -> new UntranslatableException("there is no column or field named " + name));
        if (field.metadata().containsKey(DeltaField.COLLATIONS)) {
            throw new UntranslatableException("%s has a collation".formatted(name));
        }
        return struct.fields().indexOf(field);
    }

    /**
     * @param toIndex turns an array's subscript and size into an index from zero
     */
    private static Term element(Call call, LongBinaryOperator toIndex)
    {
        return switch (call.exactly(2).getFirst().type()) {
            case MapOf map -> call.strict(map.value(), List.of(map, map.key()), values -> ((Map<?, ?>) values.get(0)).get(values.get(1)));
            case ArrayOf array -> call.strict(array.element(), List.of(array, Primitive.INTEGER), values -> {
                List<?> elements = (List<?>) values.get(0);
                long index = toIndex.applyAsLong(values.integer(1), elements.size());
                checkArgument(index >= 0 && index < elements.size(), "an array of %s elements has none at %s", elements.size(), values.integer(1));
                return elements.get(toIntExact(index));
            });
            default -> throw call.unsupportedArguments();
        };
    }

    private static Term contains(Call call)
    {
        if (!(call.exactly(2).getFirst().type() instanceof ArrayOf array)) {
            throw call.unsupportedArguments();
        }
        DeltaType type = TypeRules.common(call.operators().conditions().comparable(List.of(Term.literal(array.element(), null), call.arguments().getLast())));
        return call.strict(Primitive.BOOLEAN, List.of(new ArrayOf(type, true), type), values -> {
            List<?> elements = (List<?>) values.get(0);
            if (elements.stream().anyMatch(element -> Conditions.same(element, values.get(1)))) {
                return true;
            }
            return elements.contains(null) ? null : false;
        });
    }
}
