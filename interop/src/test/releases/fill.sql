CREATE SCHEMA kept;
CREATE TABLE source WITH (partitioned_by = ARRAY['p'], deletion_vectors_enabled = true, column_mapping_mode = 'name')
AS SELECT * FROM (VALUES (1, 'a b'), (2, 'a b'), (3, '5%'), (4, '5%')) t(id, p);
DELETE FROM source WHERE id = 1;
CREATE VIEW everything AS SELECT * FROM source;

CALL system.deep_clone(source => 'kept.source', target => 'kept.replica', properties => MAP(ARRAY['team'], ARRAY['a']));
CALL system.shallow_clone('kept.source', 'kept.branch');
ALTER TABLE branch SET PROPERTIES expires_at = '2999-06-01';
DELETE FROM branch WHERE id = 3;
INSERT INTO branch VALUES (6, 'new');

INSERT INTO source VALUES (5, 'a b');
ALTER TABLE source EXECUTE optimize WHERE p = 'a b';

CREATE TABLE dropped AS SELECT 9 id;
CALL system.shallow_clone('kept.dropped', 'kept.orphan');
DROP TABLE dropped;
