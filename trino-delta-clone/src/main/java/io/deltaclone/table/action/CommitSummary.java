package io.deltaclone.table.action;

import java.time.Instant;
import java.util.Optional;

/**
 * @param timestamp the in-commit timestamp, or else the time of the commit's file
 */
public record CommitSummary(long version, Instant timestamp, Optional<CommitInfo> info) {}
