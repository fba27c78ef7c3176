"""Usage: whole_table.py FOLDER FILES PARTITIONS KILOBYTES

Writes a Delta table whose data files all exist, each with that many rows of 1,000 random bytes. delta-rs writes the log.
"""
import pathlib
import sys

import deltalake
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

folder = pathlib.Path(sys.argv[1])
files, partitions, rows = map(int, sys.argv[2:])
random = np.random.default_rng(0)
for file in range(files):
    partition = folder / f"part={file % partitions}"
    partition.mkdir(parents=True, exist_ok=True)
    data = pa.table({"id": np.arange(file * rows, (file + 1) * rows), "payload": [random.bytes(1000) for _ in range(rows)]})
    pq.write_table(data, partition / f"part-{file:05}.parquet", use_dictionary=False, write_statistics=["id"], store_schema=False)
deltalake.convert_to_deltalake(folder, partition_by=deltalake.Schema([deltalake.Field("part", "long")]), partition_strategy="hive")
deltalake.DeltaTable(folder).create_checkpoint()
