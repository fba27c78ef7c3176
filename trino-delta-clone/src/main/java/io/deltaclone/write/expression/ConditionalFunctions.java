package io.deltaclone.write.expression;

import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.write.expression.term.Term;
import io.trino.spi.Page;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

final class ConditionalFunctions
{
    private ConditionalFunctions() {}

    static Optional<Term> resolve(Call call)
    {
        Conditions conditions = call.operators().conditions();
        List<Term> arguments = call.arguments();
        return Optional.ofNullable(switch (call.name()) {
            case "isnull" -> Conditions.isNull(call.only());
            case "isnotnull" -> conditions.not(Conditions.isNull(call.only()));
            case "if" -> conditions.choose(call.exactly(3).subList(0, 1), arguments.subList(1, 3));
            case "nvl2" -> conditions.choose(List.of(Conditions.isNull(call.exactly(3).getFirst())), arguments.subList(1, 3).reversed());
            case "nullif" -> conditions.choose(
                    List.of(conditions.compare("=", call.exactly(2).getFirst(), arguments.getLast())),
                    List.of(Term.literal(Primitive.VOID, null), arguments.getFirst()));
            case "coalesce", "nvl", "ifnull" -> firstPresent(call.operators().casts().toCommonType(call.atLeast(1)));
            case "greatest" -> greatest(conditions.comparable(call.atLeast(2)), Conditions::order);
            case "least" -> greatest(conditions.comparable(call.atLeast(2)), (left, right) -> Conditions.order(right, left));
            default -> null;
        });
    }

    private static Term firstPresent(List<Term> terms)
    {
        return new Term(terms.getFirst().type(), (page, position) -> presentValues(terms, page, position).findFirst().orElse(null));
    }

    private static Term greatest(List<Term> terms, Comparator<Object> order)
    {
        return new Term(terms.getFirst().type(), (page, position) -> presentValues(terms, page, position).max(order).orElse(null));
    }

    private static Stream<Object> presentValues(List<Term> terms, Page page, int position)
    {
        return terms.stream().flatMap(term -> Stream.ofNullable(term.evaluate(page, position)));
    }
}
