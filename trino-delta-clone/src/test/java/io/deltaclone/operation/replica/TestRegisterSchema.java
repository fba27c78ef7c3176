package io.deltaclone.operation.replica;

import io.deltaclone.testing.Client;
import io.deltaclone.testing.Folders;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_SCHEMA_MANIFEST;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INCOMPLETE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_LOCATION;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_DELTA_TABLE;
import static io.deltaclone.testing.Statements.DEEP;
import static io.deltaclone.testing.Statements.HISTORY;
import static io.deltaclone.testing.Statements.REFRESH;
import static io.deltaclone.testing.Statements.at;
import static io.deltaclone.testing.Statements.cloneSchema;
import static io.deltaclone.testing.Statements.deep;
import static io.deltaclone.testing.Statements.registerSchema;
import static io.deltaclone.testing.Statements.unregister;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;

final class TestRegisterSchema
        extends ReplicaTest
{
    private final String location = lake.newLocation();
    private final String replica = schema + "_replica";

    private Client emptyCatalog()
    {
        String name = "rescue_" + randomNameSuffix();
        lake.addCatalog(name, Map.of("delta.clone.registry-location", lake.newLocation()));
        return new Client(name);
    }

    @Test
    void aReplicaComesUpFromItsFolderAlone()
    {
        run("CREATE TABLE \"odd. name\" AS SELECT 1 id", "CREATE TABLE plain AS SELECT 2 id");
        run("CREATE VIEW joined AS SELECT id FROM \"odd. name\" UNION ALL SELECT id FROM lake.%s.plain".formatted(schema));
        run("CREATE VIEW gone AS SELECT 3 id", cloneSchema(schema, replica, DEEP, at(location), HISTORY));
        run("DROP VIEW gone", cloneSchema(schema, replica, DEEP, REFRESH, "prune => true"));
        run("CREATE TABLE %s.later AS SELECT 4 id".formatted(replica), "CREATE BRANCH b IN TABLE %s.plain".formatted(replica));

        Client rescue = emptyCatalog();
        rescue.run(registerSchema("shop", location), registerSchema("shop", location), "INSERT INTO shop.plain VALUES 5");

        assertThat(rescue.tables("shop")).containsExactly("joined", "later", "odd. name", "plain");
        assertThat(rescue.ids("shop.joined")).containsExactly(1, 2, 5);
        assertThat(rescue.state("shop.plain", "kind")).isEqualTo("deep");
    }

    @Test
    void whatIsWrongWithOneTableLeavesTheOthers()
            throws IOException
    {
        run("CREATE TABLE src AS SELECT 1 id", deep(src, rep, at(location + "/deep/down")));
        for (String folder : List.of("twice-" + "a".repeat(32), "twice-" + "b".repeat(32), "taken", "damaged")) {
            Folders.copy(folder("src"), path(location).resolve(folder));
        }
        Files.delete(path(location).resolve("damaged/_delta_log/%020d.crc".formatted(0)));
        Files.writeString(path(location).resolve("damaged/_delta_log/%020d.json".formatted(0)), "{");
        Client rescue = emptyCatalog();
        rescue.run("CREATE SCHEMA shop");
        rescue.create("shop.taken", 9);

        rescue.assertFails(registerSchema("shop", location), DELTA_CLONE_INCOMPLETE, "shop.twice", "shop.taken", "damaged");
        assertThat(rescue.tables("shop")).containsExactly("rep", "taken");
        assertThat(rescue.ids("shop.taken")).containsExactly(9);

        Files.writeString(path(location).resolve("_delta_clone_schema.json"), "{}");
        rescue.assertFails(registerSchema("shop", location), DELTA_CLONE_BAD_SCHEMA_MANIFEST, "_delta_clone_schema.json");
        rescue.assertFails(registerSchema("shop", location + "/taken"), DELTA_CLONE_INVALID_LOCATION, "register_table");
        rescue.assertFails(registerSchema("none", location + "/nothing"), DELTA_CLONE_NOT_A_DELTA_TABLE, "nothing");
        rescue.assertFails(registerSchema("none", "relative"), DELTA_CLONE_INVALID_ARGUMENT, "location");
        assertThat(rescue.column("SHOW SCHEMAS")).doesNotContain("none");
    }

    @Test
    void aNameThatWasGivenAnewSinceTheLastRefreshIsNotGuessed()
    {
        run("CREATE TABLE src AS SELECT 1 id", cloneSchema(schema, replica, DEEP, at(location)));
        run(unregister(replica + ".src"), "CREATE TABLE %s.src AS SELECT 2 id".formatted(replica));
        emptyCatalog().assertFails(registerSchema("shop", location), DELTA_CLONE_INVALID_LOCATION, "shop.src", "register_table");
    }

    @Test
    void aDroppedSchemaLeavesNoManifest()
    {
        run("CREATE TABLE src AS SELECT 1 id", cloneSchema(schema, replica, DEEP, at(location)));
        assertThat(path(location).resolve("_delta_clone_schema.json")).exists();
        run("DROP SCHEMA %s CASCADE".formatted(replica));
        assertThat(path(location)).doesNotExist();
    }
}
