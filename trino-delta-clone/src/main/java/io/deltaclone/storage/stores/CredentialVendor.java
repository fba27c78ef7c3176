package io.deltaclone.storage.stores;

import io.deltaclone.storage.StoragePath;

import java.util.Optional;

/**
 * A catalog that gives out credentials for its tables' folders. Each node asks for its own, so none travels in a handle or a split.
 */
public interface CredentialVendor
{
    /**
     * What is about to be done with a path.
     */
    enum Use
    {
        READ_FILE,
        WRITE_FILE,
        READ_FOLDER,
        WRITE_FOLDER;

        public boolean writes()
        {
            return this == WRITE_FILE || this == WRITE_FOLDER;
        }

        public boolean isOfFolder()
        {
            return this == READ_FOLDER || this == WRITE_FOLDER;
        }
    }

    /**
     * Asked for every file on an object store, so it must keep its grants.
     *
     * @return empty if the path is reached with the credentials in the catalog's own properties
     */
    Optional<Grant> grantFor(StoragePath path, Use use);
}
