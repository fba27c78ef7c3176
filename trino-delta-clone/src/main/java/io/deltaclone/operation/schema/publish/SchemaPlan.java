package io.deltaclone.operation.schema.publish;

import io.deltaclone.protect.entry.ClonedSchema;
import io.deltaclone.protect.entry.Keys;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * What publishing a cloned schema comes to. Nothing has been written.
 *
 * @param origin the clone's, which the registry may not have yet
 * @param changes by name
 */
public record SchemaPlan(
        String cloneSchema,
        String source,
        ClonedSchema.Origin origin,
        Map<String, ClonedSchema.Base> bases,
        List<PlannedChange> changes)
{
    private static final int ID_LENGTH = 16;

    /**
     * Covers each version and text on both sides of whatever is to change, and its base, which a publish moves.
     */
    public String id()
    {
        Stream<String> parts = pending().map(change -> Keys.of(
                change.part(),
                change.action().name(),
                change.found(),
                Optional.ofNullable(bases.get(change.name())).map(base -> base.recordedAt().toString()).orElse("")));
        return Keys.of(Stream.concat(Stream.of(cloneSchema, source), parts).toArray(String[]::new)).substring(0, ID_LENGTH);
    }

    Stream<PlannedChange> pending()
    {
        return changes.stream().filter(change -> change.action() != PlannedChange.Action.NONE);
    }

    Set<String> parts()
    {
        return pending().map(PlannedChange::part).collect(toImmutableSet());
    }
}
