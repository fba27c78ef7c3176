package io.deltaclone.write.expression;

import io.deltaclone.write.expression.term.Environment;
import io.deltaclone.write.expression.term.Term;
import io.deltaclone.write.expression.term.UntranslatableException;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Everything that builds terms, for one statement's environment.
 */
record Operators(Environment environment, Casts casts, Arithmetic arithmetic, Conditions conditions)
{
    private static final List<Function<Call, Optional<Term>>> LIBRARIES = List.of(
            StringFunctions::resolve,
            DateFunctions::resolve,
            MathFunctions::resolve,
            ConditionalFunctions::resolve,
            CollectionFunctions::resolve);

    static Operators in(Environment environment)
    {
        Casts casts = new Casts(environment.zone());
        return new Operators(environment, casts, new Arithmetic(casts, environment.zone()), new Conditions(casts));
    }

    Term call(String name, List<Term> arguments)
    {
        Call call = new Call(name, arguments, this);
        return LIBRARIES.stream()
                .flatMap(library -> library.apply(call).stream())
                .findFirst()
                .or(() -> Literals.simpleType(name).map(type -> casts.cast(call.only(), type)))
                .orElseThrow(() -> new UntranslatableException("the function %s is not supported".formatted(name)));
    }
}
