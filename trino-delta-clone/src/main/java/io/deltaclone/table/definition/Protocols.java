package io.deltaclone.table.definition;

import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.action.Protocol;
import io.deltaclone.table.schema.DeltaStruct;
import io.trino.spi.TrinoException;

import java.util.Collection;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static io.deltaclone.table.action.Protocol.READER_FEATURES_VERSION;
import static io.deltaclone.table.action.Protocol.WRITER_FEATURES_VERSION;

/**
 * Checks a protocol against what this connector honours, and raises one to what a table needs.
 */
public final class Protocols
{
    public static final String FEATURE_PROPERTY_PREFIX = "delta.feature.";

    private Protocols() {}

    public static void checkReadable(Protocol protocol, StoragePath table)
    {
        if (protocol.minReaderVersion() > READER_FEATURES_VERSION) {
            throw unsupported(table, "reader version " + protocol.minReaderVersion(), "read");
        }
        checkKnown(protocol.readerFeatures(), table, "read");
    }

    /**
     * An unknown writer feature stops a clone too: it may keep state that is true of the source alone.
     *
     * @param verb what is being done to the table, for the message
     */
    public static void checkWritable(Protocol protocol, StoragePath table, String verb)
    {
        if (protocol.minWriterVersion() > WRITER_FEATURES_VERSION) {
            throw unsupported(table, "writer version " + protocol.minWriterVersion(), verb);
        }
        checkKnown(protocol.writerFeatures(), table, verb);
    }

    private static void checkKnown(Set<String> features, StoragePath table, String verb)
    {
        for (String name : features) {
            if (TableFeature.named(name).filter(feature -> feature.featureName().equals(name)).isEmpty()) {
                throw unsupported(table, "the table feature " + name, verb);
            }
        }
    }

    private static TrinoException unsupported(StoragePath table, String what, String verb)
    {
        return new TrinoException(DELTA_CLONE_UNSUPPORTED_FEATURE, "Can't %s the table at %s: it needs %s, which this connector does not support. Drop that feature with the engine that added it".formatted(verb, table, what));
    }

    /**
     * The protocol, raised if need be to hold every feature that the metadata calls for.
     */
    public static Protocol covering(Protocol protocol, Metadata metadata)
    {
        DeltaStruct schema = DeltaStruct.fromJson(metadata.schemaString());
        return with(protocol, Stream.of(TableFeature.values())
                .filter(feature -> feature.isCalledFor(metadata.configuration(), schema))
                .filter(feature -> feature.preview().filter(preview -> preview.isSupportedBy(protocol)).isEmpty())
                .toList());
    }

    /**
     * The lowest protocol that holds both.
     */
    public static Protocol union(Protocol first, Protocol second)
    {
        return with(first, supportedBy(second));
    }

    public static Protocol with(Protocol protocol, Collection<TableFeature> added)
    {
        Set<TableFeature> features = supportedBy(protocol);
        boolean grown = features.addAll(added);
        grown |= features.addAll(added.stream().flatMap(feature -> feature.prerequisites().stream()).toList());
        if (!grown) {
            return protocol;
        }
        int reader = Math.max(protocol.minReaderVersion(), features.stream().mapToInt(TableFeature::readerVersion).max().orElse(1));
        int writer = Math.max(protocol.minWriterVersion(), features.stream().mapToInt(TableFeature::writerVersion).max().orElse(1));
        if (writer < WRITER_FEATURES_VERSION) {
            return new Protocol(reader, writer, Set.of(), Set.of());
        }
        Set<String> readerFeatures = features.stream()
                .filter(feature -> reader == READER_FEATURES_VERSION && feature.readerVersion() > 1)
                .map(TableFeature::featureName)
                .collect(toImmutableSet());
        return new Protocol(reader, writer, readerFeatures, features.stream().map(TableFeature::featureName).collect(toImmutableSet()));
    }

    private static Set<TableFeature> supportedBy(Protocol protocol)
    {
        return Stream.of(TableFeature.values()).filter(feature -> feature.isSupportedBy(protocol)).collect(Collectors.toCollection(() -> EnumSet.noneOf(TableFeature.class)));
    }
}
