"""Writes a checkpoint with the columns, the order of rows and the Parquet settings that Spark's has by default."""
import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

# Spark spreads the files over this many partitions by a hash of their paths, and sorts each partition by path.
SNAPSHOT_PARTITIONS = 50
# About 128 MB.
ROWS_A_GROUP = 400_000

LONG, INT, TEXT, FLAG = pa.int64(), pa.int32(), pa.string(), pa.bool_()
TEXT_MAP, TEXT_LIST = pa.map_(TEXT, TEXT), pa.list_(TEXT)


def struct(**fields):
    return pa.struct(fields.items())


def schema(partition_values, statistics):
    vector = struct(storageType=TEXT, pathOrInlineDv=TEXT, offset=INT, sizeInBytes=INT, cardinality=LONG, maxRowIndex=LONG)
    return pa.schema({
        "txn": struct(appId=TEXT, version=LONG, lastUpdated=LONG),
        "add": struct(
            path=TEXT, partitionValues=TEXT_MAP, size=LONG, modificationTime=LONG, dataChange=FLAG, tags=TEXT_MAP, deletionVector=vector,
            baseRowId=LONG, defaultRowCommitVersion=LONG, clusteringProvider=TEXT, stats=TEXT,
            partitionValues_parsed=partition_values, stats_parsed=statistics),
        "remove": struct(
            path=TEXT, deletionTimestamp=LONG, dataChange=FLAG, extendedFileMetadata=FLAG, partitionValues=TEXT_MAP, size=LONG,
            deletionVector=vector, baseRowId=LONG, defaultRowCommitVersion=LONG),
        "metaData": struct(
            id=TEXT, name=TEXT, description=TEXT, format=struct(provider=TEXT, options=TEXT_MAP), schemaString=TEXT,
            partitionColumns=TEXT_LIST, configuration=TEXT_MAP, createdTime=LONG),
        "protocol": struct(minReaderVersion=INT, minWriterVersion=INT, readerFeatures=TEXT_LIST, writerFeatures=TEXT_LIST),
        "domainMetadata": struct(domain=TEXT, configuration=TEXT, removed=FLAG),
    })


def padded(fields, columns, count):
    return [columns[field.name] if field.name in columns else pa.nulls(count, field.type) for field in fields]


def repetitive_columns(sample):
    """Spark's writer keeps a dictionary only where it saves space on the first page."""
    names = ["add.partitionValues.key_value.key", "add.partitionValues.key_value.value"]
    table = pa.table({"add": pa.StructArray.from_arrays(sample.values(), sample.keys())}).flatten().flatten().flatten()
    for name, column in zip(table.column_names, table.columns):
        if not pa.types.is_map(column.type) and len(column.unique()) * 2 <= len(column):
            names.append(name)
    return names


def write(log, version, protocol, metadata, path_hashes, adds):
    """The files are numbered in the order of their paths. adds(numbers) gives the columns of their actions."""
    order = np.argsort((path_hashes % np.uint64(SNAPSHOT_PARTITIONS)).astype(np.uint8), kind="stable")
    sample = adds(order[:20_000])
    layout = schema(sample["partitionValues_parsed"].type, sample["stats_parsed"].type)
    add_type = layout.field("add").type
    checkpoint = log / f"{version:020}.checkpoint.parquet"
    with pq.ParquetWriter(checkpoint, layout, compression="snappy", use_dictionary=repetitive_columns(sample), write_page_index=True, store_schema=False) as writer:
        batches = [pa.RecordBatch.from_pylist([{"protocol": protocol}, {"metaData": metadata}], layout)]
        for start in range(0, len(order), ROWS_A_GROUP):
            files = order[start:start + ROWS_A_GROUP]
            add = pa.StructArray.from_arrays(padded(add_type, adds(files), len(files)), fields=add_type)
            batches.append(pa.record_batch(padded(layout, {"add": add}, len(files)), schema=layout))
            writer.write_table(pa.Table.from_batches(batches))
            batches = []
    pointer = {"version": version, "size": len(order) + 2, "sizeInBytes": checkpoint.stat().st_size, "numOfAddFiles": len(order)}
    (log / "_last_checkpoint").write_text(json.dumps(pointer) + "\n")
