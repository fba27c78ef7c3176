package io.deltaclone.trino.read;

import com.google.inject.Inject;
import io.airlift.slice.Slice;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.scan.WholeTableAccess;
import io.deltaclone.table.action.CommitSummary;
import io.trino.filesystem.TrinoInputFile;
import io.trino.plugin.base.util.JsonTypeUtil;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.type.StandardTypes;
import io.trino.spi.type.TypeManager;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;

import static io.airlift.slice.Slices.utf8Slice;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LIMIT_EXCEEDED;
import static io.trino.spi.type.BigintType.BIGINT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

/**
 * {@code "t$transactions"}: a row for each commit that the log still holds, with its actions as one JSON array.
 */
record TransactionsTable(TypeManager types)
        implements MetadataTable
{
    // A value lies on the heap whole, and several times over while it is parsed
    private static final int MAX_COMMIT_BYTES = 8 << 20;

    @Inject
    TransactionsTable {}

    @Override
    public String suffix()
    {
        return "transactions";
    }

    @Override
    public SystemTable open(ConnectorSession session, OpenDeltaTable table)
    {
        Snapshot snapshot = table.snapshot();
        List<ColumnMetadata> columns = List.of(
                new ColumnMetadata("version", BIGINT),
                new ColumnMetadata("transaction", types.fromSqlType(StandardTypes.JSON)));
        return new RowStreamTable(new ConnectorTableMetadata(nameFor(table), columns), (_, filter, accessControl) -> {
            // Statistics and partition values show what the rows hold
            WholeTableAccess.check(accessControl, table.table().name(), snapshot.definition(), "list the transactions of");
            return HistoryTable.commits(snapshot, filter)
                    .map(CommitSummary::version)
                    .filter(filter.getDomain(0, BIGINT)::includesNullableValue)
                    .map(version -> List.of(version, actions(snapshot, version)));
        });
    }

    private static Slice actions(Snapshot table, long version)
    {
        TrinoInputFile commit = table.log().commitFile(version);
        byte[] bytes;
        try (InputStream input = commit.newStream()) {
            bytes = input.readNBytes(MAX_COMMIT_BYTES + 1);
        }
        catch (IOException e) {
            throw Failures.ofStorage("read", commit.location(), e);
        }
        if (bytes.length > MAX_COMMIT_BYTES) {
            throw new TrinoException(DELTA_CLONE_LIMIT_EXCEEDED, ("Version %1$s of the table at %2$s is too large to be shown as one "
                    + "value: it has more than %3$s MB. Add WHERE version <> %1$s, or read $history and $files")
                    .formatted(version, table.root(), MAX_COMMIT_BYTES >> 20));
        }
        String array = new String(bytes, UTF_8).lines().filter(line -> !line.isBlank()).collect(joining(",", "[", "]"));
        try {
            return JsonTypeUtil.jsonParse(utf8Slice(array));
        }
        catch (TrinoException e) {
            throw new TrinoException(DELTA_CLONE_BAD_LOG, "%s is not valid JSON. Restore it from a backup, or add WHERE version <> %s"
                    .formatted(commit.location(), version), e);
        }
    }
}
