package io.deltaclone.log.action;

public record DomainMetadata(String domain, String configuration, boolean removed)
        implements Action
{
    public static final String CLUSTERING = "delta.clustering";
    public static final String ROW_TRACKING = "delta.rowTracking";

    public DomainMetadata remove()
    {
        return new DomainMetadata(domain, configuration, true);
    }
}
