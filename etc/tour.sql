CREATE SCHEMA IF NOT EXISTS tour;
CREATE OR REPLACE TABLE tour.nation AS SELECT nationkey, name FROM tpch.tiny.nation;

-- 1. Clone the table. No data is copied.
CALL system.shallow_clone(source => 'tour.nation', target => 'tour.nation_fix', mode => 'replace');

-- 2. Change the clone. The source stays as it was.
UPDATE tour.nation_fix SET name = 'VIET NAM' WHERE name = 'VIETNAM';

-- 3. See what has changed.
SELECT * FROM tour."nation_fix$diff" ORDER BY _change_type;

-- 4. Publish the change to the source, in one commit.
CALL system.publish_clone('tour.nation_fix');
SELECT * FROM tour.nation WHERE nationkey = 21;
