package io.deltaclone.format.delta.managed;

import io.deltaclone.table.action.DomainMetadata;
import io.deltaclone.table.definition.TableDefinition;

import java.util.List;

/**
 * What a catalog has to learn along with a commit, since it keeps a copy of the table's definition.
 *
 * @param timestamp the in-commit timestamp
 * @param domains those that the commit sets or removes
 */
public record Proposal(long timestamp, TableDefinition before, TableDefinition after, List<DomainMetadata> domains) {}
