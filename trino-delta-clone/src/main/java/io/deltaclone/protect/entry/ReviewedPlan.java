package io.deltaclone.protect.entry;

import java.util.Set;

/**
 * A plan that a {@code publish_schema} has begun under its {@code expected_plan}, so that the same statement may finish it.
 *
 * @param parts a digest for what each table or view is to bring
 */
public record ReviewedPlan(Set<String> parts) {}
