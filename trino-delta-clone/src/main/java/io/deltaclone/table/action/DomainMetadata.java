package io.deltaclone.table.action;

import java.util.Set;

public record DomainMetadata(String domain, String configuration, boolean removed)
        implements Action
{
    public static final String CLUSTERING = "delta.clustering";
    public static final String ROW_TRACKING = "delta.rowTracking";

    /**
     * With the name that clustering had in its preview.
     */
    public static final Set<String> CLUSTERING_DOMAINS = Set.of(CLUSTERING, "delta.liquid");

    public DomainMetadata remove()
    {
        return new DomainMetadata(domain, configuration, true);
    }
}
