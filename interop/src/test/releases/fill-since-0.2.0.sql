CREATE SCHEMA more;
CREATE TABLE more.keyed WITH (row_key = ARRAY['id']) AS SELECT * FROM (VALUES (1, 'a'), (2, 'a')) t(id, p);
CALL system.shallow_clone('more.keyed', 'more.merged');
UPDATE more.merged SET p = 'clone' WHERE id = 1;
INSERT INTO more.keyed VALUES (3, 'a');
CALL system.refresh_clone(clone => 'more.merged', merge => true);

CREATE TABLE more.trunk AS SELECT 1 id;
CREATE BRANCH audit IN TABLE more.trunk;
INSERT INTO more.trunk@audit VALUES 2;

CREATE TABLE more.days WITH (partitioned_by = ARRAY['day']) AS SELECT * FROM (VALUES (1, 1), (2, 2)) t(id, day);
INSERT INTO more.days VALUES (3, 2);
ALTER TABLE more.days EXECUTE shallow_clone(target => 'recent') WHERE day >= 2;
CALL system.deep_clone(source => 'more.days', target => 'more.mirror', history => true);
CALL system.shallow_clone(source => 'more.days', target => 'more.frozen', format => 'iceberg');
CALL system.deep_clone('more.days', 'more.scrubbed');
DELETE FROM more.scrubbed WHERE id = 1;
ALTER TABLE more.scrubbed EXECUTE purge;

CALL system.shallow_clone('more.trunk', 'more.gone');
INSERT INTO more.gone VALUES 7;
DROP TABLE more.gone;

CREATE SCHEMA prod;
CREATE TABLE prod.orders AS SELECT 1 id;
CREATE TABLE prod.obsolete AS SELECT 1 id;
CREATE VIEW prod.report AS SELECT id FROM prod.orders;
CALL system.clone_schema(source => 'prod', target => 'dev', follow => 'name');
INSERT INTO dev.orders VALUES 2;
CALL system.publish_schema('dev');
INSERT INTO dev.orders VALUES 3;
DROP TABLE dev.obsolete;
CALL system.clone_schema(source => 'prod', target => 'standby', deep => true);
