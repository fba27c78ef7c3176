package io.deltaclone.operation.schema;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.time.Instant;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

/**
 * What each name of a cloned schema is measured against, after histories that are not straight.
 */
final class TestSchemaBases
        extends EnvironmentTest
{
    private static final String MAPPED = "CREATE TABLE a WITH (column_mapping_mode = 'name') AS SELECT 1 id, 'x' secret";

    @Test
    void aTableThatIsRenamedBackStaysInProduction()
    {
        create("a", 1);
        run(cloneSchema());
        inDev("ALTER TABLE a RENAME TO b");
        run(publish("prune => true"));
        inDev("ALTER TABLE b RENAME TO a");
        catchThrowable(() -> run(publish("prune => true")));
        assertThat(names(schema)).hasSize(1);
    }

    @Test
    void goingBackToTheCloneAfterAPublishIsAChange()
    {
        create("a", 1);
        run(cloneSchema());
        inDev("ALTER TABLE a RENAME TO old", "CREATE TABLE a AS " + select(2));
        run(publish());
        inDev("DROP TABLE a", "ALTER TABLE old RENAME TO a");
        assertThat(plan()).containsAnyOf("a replace", "a conflict");
    }

    @Test
    void aColumnThatIsDroppedAndAddedInTheCloneIsAChange()
    {
        run(MAPPED, cloneSchema());
        inDev("ALTER TABLE a DROP COLUMN secret", "ALTER TABLE a ADD COLUMN secret varchar");
        run(publish());
        assertThat(rows("SELECT * FROM a")).containsExactly(row(1, null));
    }

    @Test
    void aColumnThatIsDroppedAndAddedInProductionIsAChange()
    {
        run(MAPPED, cloneSchema());
        rebuild("a", "SELECT id + 1 id, secret FROM a");
        run("ALTER TABLE a DROP COLUMN secret", "ALTER TABLE a ADD COLUMN secret varchar");
        assertThat(plan()).containsExactly("a conflict");
    }

    @ParameterizedTest
    @ValueSource(strings = {"'%s.a', version => 0", "'%s.backup'"})
    void aRestoreOfProductionTakesAPublishBack(String restoredFrom)
    {
        create("a", 1);
        run(cloneSchema(), "CALL system.deep_clone('%s.a', 'backup')".formatted(schema));
        rebuild("a", select(2));
        run(publish());
        run("CALL system.deep_clone(source => %s, target => 'a', mode => 'replace')".formatted(restoredFrom.formatted(schema)));
        assertThat(ids("a")).containsExactly(1);
        assertThat(plan()).containsAnyOf("a replace", "a conflict");
        assertThatThrownBy(() -> run(refresh())).hasMessageContaining(dev + ".a");
    }

    @Test
    void aPublishFromBeforeTheBaseDoesNotCount()
    {
        create("a", 1);
        run(cloneSchema());
        Instant start = Instant.now();
        run("INSERT INTO a VALUES 2", refresh());
        rebuild("a", "SELECT id * 10 id FROM a");
        run(publish(), cloneSchema("mode => 'replace'", "timestamp => '%s'".formatted(start)));
        rebuild("a", "SELECT id * 100 id FROM a");
        assertThat(ids(dev + ".a")).containsExactly(100);
        assertThat(plan()).containsExactly("a conflict");
    }

    @Test
    void aDropPassesThroughAnEnvironmentOfAnEnvironment()
    {
        create("a", 1);
        run(cloneSchema(), "CALL system.clone_schema('%1$s', '%1$s_qa')".formatted(dev), "DROP TABLE %s_qa.a".formatted(dev));
        run("CALL system.publish_schema(clone => '%s_qa', prune => true)".formatted(dev));
        assertThat(plan("prune => true")).containsExactly("a drop");
    }

    @Test
    void workThatARevertBringsBackCanBePublished()
    {
        create("a", 1);
        run(cloneSchema());
        rebuild("a", select(2));
        run(revert(dev, query(refresh("discard_changes => true"))));
        assertThat(ids(dev + ".a")).containsExactly(2);
        assertThat(plan()).containsExactly("a replace");
    }

    @Test
    void aSwappedRefreshDoesNotOverwriteProductionFromADeepCopy()
    {
        create("a", 1);
        run(cloneSchema("deep => true"), "INSERT INTO a VALUES 2");
        catchThrowable(() -> run("CALL system.clone_schema(source => '%s', target => '%s', mode => 'refresh', discard_changes => true)"
                .formatted(dev, schema)));
        assertThat(ids("a")).containsExactly(1, 2);
    }

    @Test
    void aSwappedPublishIsRefused()
    {
        create("a", 1);
        run(cloneSchema());
        create("later", 1);
        assertThatThrownBy(() -> run("CALL system.publish_schema('%s', '%s')".formatted(schema, dev))).hasMessageContaining(dev);
    }

    @Test
    void aRebuiltTableIsRefreshedWhateverItsColumnMapping()
    {
        run(MAPPED, cloneSchema());
        rebuild("a", select(2));
        run(refresh("discard_changes => true"));
        assertThat(ids(dev + ".a")).containsExactly(1);
    }

    @Test
    void aRerunDoesNotBringBackWhatProductionHasDropped()
    {
        run(cloneSchema());
        inDev("CREATE TABLE a AS " + select(1));
        String statement = reviewed();
        run(statement, "DROP TABLE a");
        catchThrowable(() -> run(statement));
        assertThat(names(schema)).isEmpty();
    }

    @Test
    void pruneSparesATableWhoseBranchHoldsWork()
    {
        create("a", 1);
        run(cloneSchema(), "CREATE BRANCH work IN TABLE a", "INSERT INTO a@work VALUES 2");
        inDev("DROP TABLE a");
        assertThat(plan("prune => true")).containsExactly("a conflict");
    }

    @Test
    void aTableThatARefreshAddsExpiresWithTheSchema()
    {
        create("a", 1);
        run(cloneSchema("expires_after => '0s'"));
        create("later", 1);
        run(refresh(), "CALL system.maintain_clones('%s')".formatted(dev));
        assertThat(column("SHOW SCHEMAS")).doesNotContain(dev);
    }

    @Test
    void aNamesakeFromAnotherConnectorDoesNotExpire()
    {
        create("a", 1);
        run(cloneSchema("expires_after => '0s'"), "DROP TABLE %s.a".formatted(dev));
        lake.execute(lake.inIceberg(session), "DROP SCHEMA " + dev);
        lake.execute(lake.inIceberg(session), "CREATE SCHEMA " + dev);
        inDev("CREATE TABLE own AS " + select(2));
        run("CALL system.maintain_clones('%s')".formatted(dev));
        assertThat(column("SHOW SCHEMAS")).contains(dev);
        assertThat(ids(dev + ".own")).containsExactly(2);
    }

    @Test
    void aRefreshKeepsABackupWhoseSourceHasBecomeAView()
    {
        create("a", 1);
        run(refresh("deep => true"), "DROP TABLE a", "CREATE VIEW a AS SELECT 2 id");
        catchThrowable(() -> run(refresh("deep => true")));
        assertThat(ids(dev + ".a")).containsExactly(1);
    }

    @Test
    void aRebuiltTableLeavesProductionItsRetention()
    {
        run("CREATE TABLE a WITH (extra_properties = MAP(ARRAY['delta.logRetentionDuration'], ARRAY['interval 365 days'])) AS SELECT 1 id");
        run(cloneSchema());
        rebuild("a", select(2));
        run(publish());
        assertThat(column("SELECT value FROM \"a$properties\" WHERE key = 'delta.logRetentionDuration'"))
                .containsExactly("interval 365 days");
    }

    @Test
    void aColumnThatIsDroppedAndAddedStaysAChangeAfterCompaction()
    {
        run(MAPPED, "INSERT INTO a VALUES (2, 'y')", cloneSchema());
        rebuild("a", "SELECT id + 1 id, secret FROM a");
        run("ALTER TABLE a DROP COLUMN secret", "ALTER TABLE a ADD COLUMN secret varchar", "ALTER TABLE a EXECUTE optimize");
        assertThat(plan()).containsExactly("a conflict");
    }

    @Test
    void anEnvironmentMayHaveTheNameThatProductionWasOnceClonedFrom()
    {
        run("CREATE SCHEMA " + dev, "CREATE TABLE %s.a AS %s".formatted(dev, select(1)));
        run("CALL system.clone_schema(source => '%s', target => '%s', deep => true)".formatted(dev, schema));
        run("DROP SCHEMA %s CASCADE".formatted(dev), cloneSchema());
        rebuild("a", select(2));
        assertThat(plan()).containsExactly("a replace");
    }
}
