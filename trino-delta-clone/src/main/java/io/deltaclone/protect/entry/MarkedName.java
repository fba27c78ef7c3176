package io.deltaclone.protect.entry;

import java.util.Map;

/**
 * A name in a cloned schema that a purged or filtered table has had. Whatever is built under it has those marks too.
 *
 * @param marks as table properties
 */
public record MarkedName(String name, Map<String, String> marks) {}
