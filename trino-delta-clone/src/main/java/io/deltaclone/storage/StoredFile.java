package io.deltaclone.storage;

import java.time.Instant;

public record StoredFile(StoragePath path, long size, Instant lastModified) {}
