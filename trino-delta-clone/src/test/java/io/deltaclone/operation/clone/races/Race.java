package io.deltaclone.operation.clone.races;

import io.deltaclone.testing.FrugalClient;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.TableScanner;
import io.trino.Session;
import io.trino.execution.Failure;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.testing.QueryFailedException;

import java.util.List;

import static io.trino.testing.TestingNames.randomNameSuffix;

/**
 * One try of a race, in a schema of its own. There {@code src} holds the ids 1 and 2 in one file, and 3 in another.
 */
final class Race
{
    private final Lake lake;
    private final Session session;
    private final String schema;
    private final FrugalClient client;

    Race(Lake lake)
    {
        this.lake = lake;
        this.schema = "s_" + randomNameSuffix();
        this.session = Session.builder(lake.runner().getDefaultSession()).setSchema(schema).build();
        this.client = new FrugalClient(lake, session);
    }

    static void createTemplates(Lake lake)
    {
        lake.execute("CREATE TABLE template WITH (deletion_vectors_enabled = true) AS SELECT * FROM (VALUES 1, 2) t(id)");
        lake.execute("INSERT INTO template VALUES 3");
        lake.execute("CALL system.deep_clone('main.template', 'main.template_with_4')");
        lake.execute("INSERT INTO template_with_4 VALUES 4");
    }

    Race setUp(List<String> statements)
    {
        run(List.of("CREATE SCHEMA @", "CALL system.deep_clone('main.template', '@.src')"));
        run(statements);
        return this;
    }

    void run(List<String> statements)
    {
        statements.forEach(statement -> client.execute(statement.replace("@", schema)));
    }

    /**
     * False if a statement is refused with one of these codes. Any other failure is thrown.
     */
    boolean attempt(List<String> statements, List<ErrorCodeSupplier> refusals)
    {
        try {
            run(statements);
            return true;
        }
        catch (QueryFailedException e) {
            if (e.getCause() instanceof Failure failure && refusals.stream().map(ErrorCodeSupplier::toErrorCode).anyMatch(failure.getFailureInfo().errorCode()::equals)) {
                return false;
            }
            throw e;
        }
    }

    List<Object> ids(String table)
    {
        return new TableScanner(lake.runner(), session).scan(table).getOnlyColumn().sorted().toList();
    }

    boolean exists(String table)
    {
        return lake.runner().tableExists(session, table);
    }
}
