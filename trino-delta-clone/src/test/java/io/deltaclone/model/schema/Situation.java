package io.deltaclone.model.schema;

/**
 * What a run must meet, so that it can't pass by being refused or by having nothing to do. All but the refusals count only once the
 * statement has succeeded.
 */
enum Situation
{
    PUBLISH_OF_A_CLONE,
    PUBLISH_OF_BOTH_SIDES_CHANGES,
    PUBLISH_OF_A_REBUILT_TABLE,
    PUBLISH_OF_A_NEW_TABLE,
    PUBLISH_OF_A_VIEW,
    PUBLISH_OF_ANOTHER_KIND,
    PUBLISH_OF_A_DROP,
    PUBLISH_THAT_LEAVES_A_DROP,
    PUBLISH_OF_SEVERAL_NAMES,
    PUBLISH_AFTER_A_REVERT,
    PUBLISH_REFUSED,
    MERGE_OF_BOTH_SIDES_CHANGES,
    MERGE_THAT_KEEPS_A_REBUILD,
    MERGE_THAT_KEEPS_A_DROP,
    DISCARD_OF_OWN_WORK,
    REFRESH_FROM_A_REBUILT_SOURCE,
    REFRESH_TO_ANOTHER_KIND,
    REFRESH_REFUSED,
    REVERT_OF_ROWS,
    REVERT_UNDER_LATER_CHANGES,
    REVERT_OF_A_CREATION,
    REVERT_OF_A_DROP,
    REVERT_OF_A_VIEW,
    REVERT_REFUSED,
}
