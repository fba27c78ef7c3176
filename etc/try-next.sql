CALL system.clone_schema('tour', 'tour_dev');                   -- clone a whole schema
CALL system.deep_clone('tour.nation', 'tour.nation_backup');    -- make an independent copy
SELECT schema_name, table_name, status FROM system.clones;      -- list your clones
