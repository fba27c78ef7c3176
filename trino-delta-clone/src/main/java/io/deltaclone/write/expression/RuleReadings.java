package io.deltaclone.write.expression;

import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.write.expression.term.Dialect;
import io.deltaclone.write.expression.term.Environment;
import io.deltaclone.write.expression.term.Term;
import io.deltaclone.write.expression.term.UntranslatableException;

import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Finds out in which dialect a constraint or a generated column is written.
 */
record RuleReadings(String sql, DeltaStruct schema, DeltaType type, Environment environment)
{
    private static final Pattern QUOTED = Pattern.compile("'[^']*'|\"(?![a-z_][a-z0-9_]*\")[^\"]*\"");
    // Spark stores a constraint's words with a space between each two, and delta-rs prints it anew in a style of its own
    private static final Pattern NEVER_PRINTED_BY_DELTA_RS = Pattern.compile("\\( | [),\\[]|<>|==|\"| (?:and|or|not|like|in|is|between) ");

    /**
     * One term, or Spark's and delta-rs's if nothing tells which is meant.
     *
     * @param isConstraint a CHECK constraint's layout shows its writer; other rules are stored as they were typed
     */
    List<Term> candidates(boolean isConstraint)
    {
        Reading spark;
        try {
            spark = Reading.of(Dialect.SPARK, sql, schema, type, environment);
        }
        catch (UntranslatableException notSpark) {
            try {
                return List.of(asDeltaRsAlone());
            }
            catch (UntranslatableException notDeltaRs) {
                throw Objects.equals(notSpark.getMessage(), notDeltaRs.getMessage()) ? notSpark : new UntranslatableException(
                        "%s (read as delta-rs's SQL, %s)".formatted(notSpark.getMessage(), notDeltaRs.getMessage()));
            }
        }
        Optional<Reading> other = deltaRs()
                .filter(reading -> reading.plausible() && (reading.departsFromSpark() || environment.dialect() == Dialect.DELTA_RS));
        if (other.isEmpty()) {
            return List.of(spark.term());
        }
        return switch (writer(spark, other.get(), isConstraint)) {
            case SPARK -> List.of(spark.term());
            case DELTA_RS -> List.of(asDeltaRsAlone());
            case UNKNOWN -> List.of(spark.term(), other.get().term());
        };
    }

    private Dialect writer(Reading spark, Reading deltaRs, boolean isConstraint)
    {
        if (!spark.plausible()) {
            return Dialect.DELTA_RS;
        }
        if (isConstraint && NEVER_PRINTED_BY_DELTA_RS.matcher(QUOTED.matcher(sql).replaceAll("x")).find()) {
            return Dialect.SPARK;
        }
        // Spark refuses a generated column of another kind than its expression. delta-rs casts, so the reverse is only a default
        if (!spark.fitsType() && deltaRs.fitsType()) {
            return Dialect.DELTA_RS;
        }
        return environment.dialect() == Dialect.UNKNOWN && spark.fitsType() && !deltaRs.fitsType() ? Dialect.SPARK : environment.dialect();
    }

    private Optional<Reading> deltaRs()
    {
        try {
            return Optional.of(Reading.of(Dialect.DELTA_RS, sql, schema, type, environment));
        }
        catch (UntranslatableException _) {
            return Optional.empty();
        }
    }

    // delta-rs has no session, and takes every time to be in UTC.
    private Term asDeltaRsAlone()
    {
        Environment inUtc = new Environment(ZoneOffset.UTC, environment.now(), environment.user(), Dialect.DELTA_RS);
        return Reading.of(Dialect.DELTA_RS, sql, schema, type, inUtc).term();
    }
}
