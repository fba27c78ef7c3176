-- Make a Delta table.
CREATE SCHEMA IF NOT EXISTS tour;

CREATE TABLE IF NOT EXISTS tour.orders WITH (partitioned_by = ARRAY['orderstatus'])
AS SELECT * FROM tpch.tiny.orders;

-- A shallow clone copies no data: it borrows the source's files.
CALL system.shallow_clone(source => 'tour.orders', target => 'tour.orders_dev', mode => 'if_not_exists');

-- A deep clone has copies of its own.
CALL system.deep_clone(source => 'tour.orders', target => 'tour.orders_backup', mode => 'if_not_exists');

-- What you do to a clone leaves its source as it was.
DELETE FROM tour.orders_dev WHERE orderstatus = 'F';

SELECT
    (SELECT count(*) FROM tour.orders) AS orders,
    (SELECT count(*) FROM tour.orders_dev) AS orders_dev,
    (SELECT count(*) FROM tour.orders_backup) AS orders_backup;

SELECT table_name, kind, own_bytes, borrowed_bytes, status
FROM system.clones WHERE schema_name = 'tour' ORDER BY table_name;

-- A clone is also a branch. Write to it,
CREATE OR REPLACE TABLE tour.nation AS SELECT nationkey, name FROM tpch.tiny.nation;

CALL system.shallow_clone(source => 'tour.nation', target => 'tour.nation_fix', mode => 'replace');

UPDATE tour.nation_fix SET name = 'VIET NAM' WHERE name = 'VIETNAM';

-- audit what changed,
SELECT * FROM tour."nation_fix$diff" ORDER BY _change_type;

-- and publish it to the source in one commit.
CALL system.publish_clone('tour.nation_fix');

DROP TABLE tour.nation_fix;

SELECT * FROM tour.nation WHERE nationkey = 21;
