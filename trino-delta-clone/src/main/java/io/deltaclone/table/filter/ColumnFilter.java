package io.deltaclone.table.filter;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.collect.Streams;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.schema.SchemaJson;
import io.deltaclone.table.schema.TrinoTypes;
import io.deltaclone.table.value.PartitionValues;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.Type;

import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Strings.nullToEmpty;
import static io.airlift.slice.Slices.EMPTY_SLICE;
import static io.deltaclone.table.TableName.quoteIfNeeded;
import static java.util.Locale.ENGLISH;
import static java.util.stream.Collectors.joining;

/**
 * The values of one partition column that a filter takes. Values are spelled as partition values are in the log, except that the empty
 * string stands for itself.
 *
 * @param column the name that it had when the filter was last applied
 * @param type as the log's schema spells it
 */
public record ColumnFilter(String column, String physicalName, String type, List<String> values, List<Span> ranges, boolean nulls)
{
    /**
     * A side without a bound is open.
     */
    public record Span(Optional<String> atLeast, Optional<String> above, Optional<String> atMost, Optional<String> below) {}

    public ColumnFilter
    {
        checkArgument(column != null && physicalName != null && type != null && values != null && ranges != null, "a field is missing");
        values = List.copyOf(values);
        ranges = List.copyOf(ranges);
    }

    static ColumnFilter of(DeltaField field, TableDefinition table, Domain domain)
    {
        List<Range> all = domain.getValues().getRanges().getOrderedRanges();
        return new ColumnFilter(
                field.name(),
                field.physicalName(table.mapping()),
                SchemaJson.toNode(field.type()).asText(),
                all.stream().filter(Range::isSingleValue).map(range -> format(field, range.getSingleValue())).toList(),
                all.stream().filter(range -> !range.isSingleValue()).map(range -> span(field, range)).toList(),
                domain.isNullAllowed());
    }

    private static Span span(DeltaField field, Range range)
    {
        Optional<String> low = range.getLowValue().map(value -> format(field, value));
        Optional<String> high = range.getHighValue().map(value -> format(field, value));
        return new Span(
                low.filter(_ -> range.isLowInclusive()),
                low.filter(_ -> !range.isLowInclusive()),
                high.filter(_ -> range.isHighInclusive()),
                high.filter(_ -> !range.isHighInclusive()));
    }

    private static String format(DeltaField field, Object value)
    {
        return nullToEmpty(PartitionValues.format(field.type(), value));
    }

    /**
     * Empty unless the table is partitioned by this column, with a type in which its values keep their order.
     */
    Optional<DeltaField> findIn(TableDefinition table)
    {
        // A table that has been built anew has the column under another physical name
        return table.schema().fields().stream()
                .filter(field -> field.physicalName(table.mapping()).equalsIgnoreCase(physicalName))
                .findFirst()
                .or(() -> table.schema().field(column))
                .filter(field -> table.partitionFields().contains(field) && (field.type().equals(deltaType()) || wasWidened(field)));
    }

    private boolean wasWidened(DeltaField field)
    {
        JsonNode changes = field.metadata().get(DeltaField.TYPE_CHANGES);
        return changes != null && Streams.stream(changes).anyMatch(change -> change.path("fromType").asText().equals(type));
    }

    Domain toDomain(DeltaField field)
    {
        Type trinoType = TrinoTypes.toTrino(field.type());
        Stream<Range> singles = values.stream().map(text -> Range.equal(trinoType, parse(field, text)));
        Stream<Range> spans = ranges.stream().flatMap(span -> toRange(field, span).stream());
        return Domain.create(ValueSet.copyOfRanges(trinoType, Stream.concat(singles, spans).toList()), nulls);
    }

    private static Optional<Range> toRange(DeltaField field, Span span)
    {
        return bound(field, span.atLeast(), Range::greaterThanOrEqual).intersect(bound(field, span.above(), Range::greaterThan))
                .flatMap(bound(field, span.atMost(), Range::lessThanOrEqual)::intersect)
                .flatMap(bound(field, span.below(), Range::lessThan)::intersect);
    }

    private static Range bound(DeltaField field, Optional<String> text, BiFunction<Type, Object, Range> side)
    {
        Type type = TrinoTypes.toTrino(field.type());
        return text.map(value -> side.apply(type, parse(field, value))).orElseGet(() -> Range.all(type));
    }

    private static Object parse(DeltaField field, String text)
    {
        if (text.isEmpty() && (field.type() == Primitive.STRING || field.type() == Primitive.BINARY)) {
            return EMPTY_SLICE;
        }
        return Optional.ofNullable(PartitionValues.parse(field, text))
                .orElseThrow(() -> new IllegalArgumentException("'%s' is no value of %s".formatted(text, field.name())));
    }

    /**
     * Throws if a value is not of the stored type.
     */
    Domain toDomain()
    {
        return toDomain(DeltaField.of(column, deltaType()));
    }

    private DeltaType deltaType()
    {
        return SchemaJson.parse(TextNode.valueOf(type));
    }

    String toSql()
    {
        String name = quoteIfNeeded(column.toLowerCase(ENGLISH));
        String list = values.stream().map(this::literal).collect(joining(", "));
        List<String> choices = Streams.concat(
                        Stream.of(values.size() == 1 ? name + " = " + list : name + " IN (" + list + ")").filter(_ -> !values.isEmpty()),
                        ranges.stream().map(span -> toSql(name, span)),
                        Stream.of(name + " IS NULL").filter(_ -> nulls))
                .toList();
        return choices.size() == 1 ? choices.getFirst() : choices.stream().collect(joining(" OR ", "(", ")"));
    }

    private String toSql(String name, Span span)
    {
        List<String> sides = Stream.of(
                        span.atLeast().map(value -> name + " >= " + literal(value)),
                        span.above().map(value -> name + " > " + literal(value)),
                        span.atMost().map(value -> name + " <= " + literal(value)),
                        span.below().map(value -> name + " < " + literal(value)))
                .flatMap(Optional::stream)
                .toList();
        return sides.isEmpty() ? name + " IS NOT NULL" : String.join(" AND ", sides);
    }

    private String literal(String text)
    {
        String quoted = "'" + text.replace("'", "''") + "'";
        return switch (deltaType()) {
            case Primitive.STRING -> quoted;
            case Primitive.BINARY -> "to_utf8(" + quoted + ")";
            case Primitive.DATE -> "DATE " + quoted;
            case Primitive.TIMESTAMP, Primitive.TIMESTAMP_NTZ -> "TIMESTAMP " + quoted.replace('T', ' ').replace("Z", " UTC");
            case Primitive.FLOAT -> "REAL " + quoted;
            case Primitive.DOUBLE -> "DOUBLE " + quoted;
            default -> text;
        };
    }
}
