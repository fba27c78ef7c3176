package io.deltaclone.trino.ddl;

import io.deltaclone.testing.SharedLakeTest;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_LOCATION;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_OVERLAP;
import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_EMPTY;
import static org.assertj.core.api.Assertions.assertThat;

class TestSchemas
        extends SharedLakeTest
{
    private final String other = schema + "_other";

    @Test
    void managedTablesLieUnderTheSchemaLocation()
    {
        String location = lake.newLocation() + "/with space";
        run("CREATE SCHEMA %s WITH (location = '%s/')".formatted(other, location), "CREATE TABLE %s.t AS SELECT 1 x".formatted(other));

        assertThat(folder(other + ".t").getParent()).isEqualTo(path(location));
        assertThat((String) value("SHOW CREATE SCHEMA " + other)).contains("location = '" + location + "'");
        assertThat(column("SHOW SCHEMAS")).contains(schema, other);

        run("DROP SCHEMA %s CASCADE".formatted(other));
        assertThat(path(location)).doesNotExist();
        assertThat(column("SHOW SCHEMAS")).doesNotContain(other);
    }

    @Test
    void cascadeLeavesWhatIsNotTheSchemasOwn()
            throws IOException
    {
        String location = lake.newLocation();
        run("CREATE SCHEMA %s WITH (location = '%s')".formatted(other, location),
                "CREATE TABLE %s.managed AS SELECT 1 x".formatted(other),
                "CREATE TABLE %s.external WITH (location = '%s/external') AS SELECT 2 x".formatted(other, location),
                "CREATE VIEW %s.v AS SELECT 3 x".formatted(other));
        Path managed = folder(other + ".managed");
        Path notes = Files.writeString(path(location).resolve("notes.txt"), "mine");
        assertFails("DROP SCHEMA " + other, SCHEMA_NOT_EMPTY, other);

        run("DROP SCHEMA %s CASCADE".formatted(other), "CALL system.register_table('%s', 'back', '%s/external')".formatted(schema, location));

        assertThat(managed).doesNotExist();
        assertThat(notes).hasContent("mine");
        assertThat(value("SELECT x FROM back")).isEqualTo(2);
    }

    @Test
    void badLocationsAreRefused()
    {
        run("CREATE TABLE t (x integer)");
        assertFails("CREATE SCHEMA %s WITH (location = 'relative/folder')".formatted(other), DELTA_CLONE_INVALID_LOCATION, "relative/folder");
        assertFails("CREATE SCHEMA %s WITH (location = 'dbfs:/mnt/x')".formatted(other), DELTA_CLONE_INVALID_LOCATION, "dbfs");
        assertFails("CREATE SCHEMA %s WITH (location = '%s')".formatted(other, lake.location(session, "t")), DELTA_CLONE_LOCATION_OVERLAP, "inside the table");
        assertThat(column("SHOW SCHEMAS")).doesNotContain(other);
    }

    @Test
    void oddNamesStayNames()
    {
        String odd = "../%s 100%%".formatted(schema);
        run("CREATE SCHEMA \"%s\"".formatted(odd), "CREATE TABLE \"%s\".\"../a/b:é\" AS SELECT 1 x".formatted(odd));

        assertThat(column("SHOW SCHEMAS")).contains(odd);
        assertThat(column("SHOW TABLES FROM \"%s\"".formatted(odd))).containsExactly("../a/b:é");
        assertThat(folder("\"%s\".\"../a/b:é\"".formatted(odd)).getParent().getParent()).isEqualTo(lake.folder().resolve("lake"));
        run("DROP SCHEMA \"%s\" CASCADE".formatted(odd));
        assertThat(column("SHOW SCHEMAS")).doesNotContain(odd);
    }
}
