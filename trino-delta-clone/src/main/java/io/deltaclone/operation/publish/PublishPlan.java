package io.deltaclone.operation.publish;

import io.deltaclone.table.action.DomainMetadata;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.action.RemoveFile;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableFeature;
import io.deltaclone.table.definition.TableSetting;

import java.util.List;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_APPEND_ONLY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;

/**
 * One publish, decided but not begun: it has no conflict, and nothing has been written.
 *
 * @param definition the source's, after the publish
 * @param changesRows false if the files only hold the same rows in another way
 */
record PublishPlan(Branch branch, TableDefinition definition, List<DomainMetadata> domains, PublishedFiles files, boolean changesRows)
{
    static PublishPlan of(Branch branch, DefinitionChange inSource, boolean sourceChangedRows)
    {
        DefinitionMerge definitions = new DefinitionMerge(branch, inSource);
        TableDefinition definition = definitions.merge(sourceChangedRows);
        boolean changesRows = branch.hasRowChange(FileAction.class);
        boolean appendOnly = branch.source().definition().setting(TableSetting.APPEND_ONLY);

        PublishedFiles files = PublishedFiles.net(branch);
        boolean blocked = files.conflict().isPresent() || (appendOnly && changesRows && files.removed().files() > 0);
        if (blocked && !branch.hasRowChange(RemoveFile.class)) {
            files = PublishedFiles.appended(branch);
        }
        files.conflict().ifPresent(reason -> {
            throw branch.conflict(reason);
        });
        if (appendOnly && changesRows && files.removed().files() > 0) {
            throw branch.refusal(DELTA_CLONE_APPEND_ONLY, "the source is append-only, and the clone has changed or deleted rows. Set delta.appendOnly to false on the source first");
        }
        if (files.addsVectors() && !(definition.setting(TableSetting.DELETION_VECTORS) && definition.supports(TableFeature.DELETION_VECTORS))) {
            throw branch.refusal(DELTA_CLONE_UNSUPPORTED_FEATURE, "the clone has written deletion vectors, which the source does not allow. Run ALTER TABLE ... EXECUTE optimize on the clone, or set deletion_vectors_enabled on the source");
        }
        if (files.added().files() > 0) {
            definitions.checkCloneFilesFit(definition);
        }
        return new PublishPlan(branch, definition, definitions.domainChanges(), files, changesRows);
    }

    boolean changesDefinition()
    {
        return !definition.equals(branch.source().definition()) || !domains.isEmpty();
    }

    boolean isEmpty()
    {
        return !changesDefinition() && files.added().files() == 0 && files.removed().files() == 0;
    }
}
