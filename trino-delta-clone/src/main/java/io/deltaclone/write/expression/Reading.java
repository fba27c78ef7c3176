package io.deltaclone.write.expression;

import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.write.expression.term.Dialect;
import io.deltaclone.write.expression.term.Environment;
import io.deltaclone.write.expression.term.Term;
import io.deltaclone.write.expression.term.TypeRules;
import io.deltaclone.write.expression.term.UntranslatableException;

import java.time.DateTimeException;

/**
 * What one dialect makes of an expression's text.
 *
 * @param term cast to the wanted type
 * @param fitsType whether it gives that kind of value without the cast
 * @param plausible false if nobody would have written the text to mean this, such as a comparison of two constants
 * @param departsFromSpark whether it has a part that may mean something else to Spark
 */
record Reading(Term term, boolean fitsType, boolean plausible, boolean departsFromSpark)
{
    /**
     * @throws UntranslatableException if the text is not valid in the dialect, or holds something that is not supported
     */
    static Reading of(Dialect dialect, String sql, DeltaStruct schema, DeltaType type, Environment environment)
    {
        try {
            Operators operators = Operators.in(environment);
            Parser parser = new Parser(sql, dialect, schema, operators);
            Term term = parser.parse();
            boolean fits = term.type().equals(type)
                    || (TypeRules.isInteger(term.type()) && TypeRules.isInteger(type))
                    || (term.type() instanceof Decimal && type instanceof Decimal);
            Term cast = operators.casts().cast(term, type);
            boolean plausible = !parser.tookColumnForText() && !operators.casts().hasMetUnfitLiteral();
            return new Reading(cast, fits, plausible, parser.departsFromSpark());
        }
        catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
            throw new UntranslatableException(String.valueOf(e.getMessage()));
        }
    }
}
