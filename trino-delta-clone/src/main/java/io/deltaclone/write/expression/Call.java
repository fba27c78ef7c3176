package io.deltaclone.write.expression;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.write.expression.term.Arguments;
import io.deltaclone.write.expression.term.Term;
import io.deltaclone.write.expression.term.TypeRules;
import io.deltaclone.write.expression.term.UntranslatableException;
import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.function.Function;

import static java.util.stream.Collectors.joining;

/**
 * A function call that is being resolved.
 */
record Call(String name, List<Term> arguments, Operators operators)
{
    Term only()
    {
        return exactly(1).getFirst();
    }

    List<Term> exactly(int count)
    {
        if (arguments.size() != count) {
            throw unsupportedArguments();
        }
        return arguments;
    }

    List<Term> atLeast(int count)
    {
        if (arguments.size() < count) {
            throw unsupportedArguments();
        }
        return arguments;
    }

    /**
     * This call, with a last argument if it has only {@code given}.
     */
    Call withDefault(int given, DeltaType type, Object value)
    {
        return arguments.size() != given ? this : new Call(name, ImmutableList.<Term>builder().addAll(arguments).add(Term.literal(type, value)).build(), operators);
    }

    /**
     * A function that is null if any argument is, and whose arguments are first cast to the types of its parameters.
     */
    Term strict(DeltaType resultType, List<DeltaType> parameters, Function<Arguments, @Nullable Object> body)
    {
        return Term.strict(resultType, Streams.zip(exactly(parameters.size()).stream(), parameters.stream(), operators.casts()::cast).toList(), body);
    }

    <T> T literal(int index, Class<T> type)
    {
        return atLeast(index + 1).get(index).literalValue()
                .filter(type::isInstance)
                .map(type::cast)
                .orElseThrow(() -> new UntranslatableException("argument %s of %s is not a literal of the right type".formatted(index + 1, name)));
    }

    UntranslatableException unsupportedArguments()
    {
        String types = arguments.stream().map(argument -> TypeRules.name(argument.type())).collect(joining(", "));
        return new UntranslatableException("the function %s(%s) is not supported".formatted(name, types));
    }
}
