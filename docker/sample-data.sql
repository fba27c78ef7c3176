-- Runs at every start, and leaves what exists as it is.
CREATE SCHEMA IF NOT EXISTS prod;
CREATE SCHEMA IF NOT EXISTS dev;

CREATE TABLE IF NOT EXISTS prod.customer AS SELECT * FROM tpch.tiny.customer;
CREATE TABLE IF NOT EXISTS prod.orders WITH (partitioned_by = ARRAY['orderstatus']) AS SELECT * FROM tpch.tiny.orders;

CALL system.shallow_clone(source => 'prod.orders', target => 'dev.orders', mode => 'if_not_exists');
CALL system.deep_clone(source => 'prod.customer', target => 'dev.customer', mode => 'if_not_exists');
