package io.deltaclone.table.action;

import com.google.common.collect.ImmutableSortedSet;

import java.util.Set;

/**
 * The feature sets are empty below reader version 3 and writer version 7, where the versions imply the features.
 */
public record Protocol(int minReaderVersion, int minWriterVersion, Set<String> readerFeatures, Set<String> writerFeatures)
        implements Action
{
    public static final int READER_FEATURES_VERSION = 3;
    public static final int WRITER_FEATURES_VERSION = 7;
    public static final Protocol DEFAULT = new Protocol(1, 2, Set.of(), Set.of());

    public Protocol
    {
        readerFeatures = ImmutableSortedSet.copyOf(readerFeatures);
        writerFeatures = ImmutableSortedSet.copyOf(writerFeatures);
    }
}
