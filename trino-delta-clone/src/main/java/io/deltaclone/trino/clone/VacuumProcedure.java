package io.deltaclone.trino.clone;

import com.google.inject.Inject;
import com.google.inject.Provider;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.operation.upkeep.OnClones;
import io.deltaclone.operation.upkeep.Vacuum;
import io.deltaclone.operation.upkeep.VacuumConfig;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.trino.common.Arguments;
import io.deltaclone.trino.common.Calls;
import io.deltaclone.trino.common.NameArguments;
import io.deltaclone.trino.common.ProcedureMethods;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.procedure.Procedure;
import io.trino.spi.session.PropertyMetadata;
import org.jspecify.annotations.Nullable;

import java.time.Duration;
import java.util.List;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_RETENTION_TOO_SHORT;
import static io.deltaclone.trino.common.Parameters.optional;
import static io.deltaclone.trino.common.Parameters.required;
import static io.trino.plugin.base.session.PropertyMetadataUtil.durationProperty;
import static io.trino.spi.type.VarcharType.VARCHAR;

public final class VacuumProcedure
        implements Provider<Procedure>, SessionPropertiesProvider
{
    private static final String MIN_RETENTION = "vacuum_min_retention";

    private final Calls calls;
    private final CloneCatalog catalog;
    private final Vacuum vacuum;
    private final VacuumConfig config;
    private final Operations operations;

    @Inject
    VacuumProcedure(Calls calls, CloneCatalog catalog, Vacuum vacuum, VacuumConfig config, Operations operations)
    {
        this.calls = calls;
        this.catalog = catalog;
        this.vacuum = vacuum;
        this.config = config;
        this.operations = operations;
    }

    @Override
    public Procedure get()
    {
        return new Procedure(
                "system",
                "vacuum",
                List.of(required("schema_name"), required("table_name"), required("retention"), optional("on_clones", VARCHAR)),
                ProcedureMethods.bind(this, "call"));
    }

    @Override
    public List<PropertyMetadata<?>> getSessionProperties()
    {
        return List.of(durationProperty(MIN_RETENTION, "Shortest retention that vacuum accepts", config.getMinRetention(), false));
    }

    public void call(ConnectorSession session, ConnectorAccessControl accessControl, @Nullable String schemaName, @Nullable String tableName, @Nullable String retention, @Nullable String onClones)
    {
        calls.run(session, accessControl, call -> {
            SchemaTableName name = NameArguments.tableName(schemaName, tableName);
            Duration kept = Arguments.duration("retention", retention);
            OnClones policy = Arguments.choice("on_clones", onClones, OnClones.KEEP);
            io.airlift.units.Duration minimum = session.getProperty(MIN_RETENTION, io.airlift.units.Duration.class);
            if (kept.toMillis() < minimum.toMillis()) {
                throw new TrinoException(DELTA_CLONE_RETENTION_TOO_SHORT, "Retention %s is shorter than the minimum of %s, which protects running queries and writes. To lower that, SET SESSION %s.%s, or set delta.vacuum.min-retention"
                        .formatted(retention, minimum, catalog.name(), MIN_RETENTION));
            }
            call.rights().checkCanRewrite(name);
            operations.track(session, call.checkCancelled(), "vacuum", catalog.qualify(name), catalog.qualify(name), operation -> {
                DeltaLog log = catalog.tables().log(session, catalog.table(session, name));
                vacuum.run(session.getIdentity(), log, kept, policy, operation);
            });
        });
    }
}
