package io.deltaclone.operation.clone;

import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.lineage.SchemaBases;
import io.deltaclone.operation.source.SourceReference;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.storage.Together;
import io.trino.spi.connector.ConnectorSession;

import java.util.function.Supplier;

import static java.util.UUID.randomUUID;

/**
 * While a source is being opened, puts into the call's memo what planning will ask and what does not depend on the source's version.
 *
 * @param catalog the source's
 */
record ReadAhead(Call call, CloneCatalog catalog)
{
    <T> T beside(SourceReference source, CloneTarget target, Supplier<T> opening)
    {
        ConnectorSession session = call.session();
        Registry registry = catalog.registry(session).with(call.memo());
        return Together.at(registry.folder()).withReadAhead(
                opening,
                () -> source.name().flatMap(name -> catalog.tables().folderOf(session, name)).ifPresent(registry.clones()::find),
                () -> lookAround(source, target));
    }

    private void lookAround(SourceReference source, CloneTarget target)
    {
        ConnectorSession session = call.session();
        CloneCatalog to = target.catalog();
        if (target.location().isPresent() || to.tables().exists(session, target.name())) {
            return;
        }
        Registry registry = to.registry(session).with(call.memo());
        Together.at(registry.folder()).run(
                () -> registry.attemptsFor(target.qualifiedName()),
                () -> source.name().ifPresent(name -> SchemaBases.hasBase(call, to, target.name(), catalog, name)),
                () -> to.tables().schemaLocation(session, target.name().getSchemaName())
                        .ifPresent(folder -> to.checkUnused(session, folder.child(randomUUID().toString()), call.memo())));
    }
}
