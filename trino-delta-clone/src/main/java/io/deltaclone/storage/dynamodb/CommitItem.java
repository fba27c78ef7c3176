package io.deltaclone.storage.dynamodb;

/**
 * @param tempPath where the commit's content lies, relative to {@code _delta_log}
 * @param complete whether that content is known to have been copied to {@code fileName}
 */
record CommitItem(String fileName, String tempPath, boolean complete) {}
