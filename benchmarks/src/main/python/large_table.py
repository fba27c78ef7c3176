"""Usage: large_table.py FOLDER FILES

Writes a Delta table that has had one commit of 1,000 files a day, and whose log has been cleaned up to the last checkpoint.
Only the data files of the middle day exist. Everything about a file follows from its number, so the table is the same each time.
"""
import json
import pathlib
import sys

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

import spark_checkpoint

FILES_A_DAY = 1000
ROWS_A_FILE = 100
FIRST_DAY = 18262
MILLIS_A_DAY = 86_400_000
# The size that the log gives for a file that doesn't exist.
USUAL_SIZE = 7000
FURTHER_COMMITS = 9
CHANGED_FILES = 100
PROTOCOL = {"minReaderVersion": 1, "minWriterVersion": 2}

# Each column's values stay below twice this.
NUMBERS = {"buyer": 10**8, "item": 10**6, "shop": 10**4, "amount": 10**6, "qty": 100}
TEXTS = ["city", "os", "promo", "page"]
COLUMNS = pa.struct([(name, pa.int64()) for name in ["id", *NUMBERS]] + [(name, pa.string()) for name in TEXTS])
HEX_DIGITS = np.frombuffer(b"0123456789abcdef", np.uint8)


def noise(files, salt):
    """64 well-mixed bits for each file."""
    bits = (files.astype(np.uint64) * np.uint64(64) + np.uint64(salt)) * np.uint64(0x9E3779B97F4A7C15)
    for _ in range(2):
        bits = (bits ^ (bits >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    return bits ^ (bits >> np.uint64(29))


def below(limit, files, salt):
    return (noise(files, salt) % np.uint64(limit)).astype(np.int64)


def hex_text(digits, files, salt):
    shifts = np.arange(digits, dtype=np.uint64) * np.uint64(4)
    characters = HEX_DIGITS[(noise(files, salt)[:, None] >> shifts).astype(np.uint8) & 15]
    return pa.FixedSizeBinaryArray.from_buffers(pa.binary(digits), len(files), [None, pa.py_buffer(characters)]).cast(pa.binary()).cast(pa.string())


def join(*parts):
    return pc.binary_join_element_wise(*[part if isinstance(part, str) else part.cast(pa.string()) for part in parts], "")


def bounds(files):
    """The least and the greatest value of each column, in each file."""
    low, high = [pa.array(files * ROWS_A_FILE)], [pa.array((files + 1) * ROWS_A_FILE - 1)]
    for salt, limit in enumerate(NUMBERS.values()):
        low.append(pa.array(below(limit, files, salt)))
        high.append(pa.array(limit + below(limit, files, 10 + salt)))
    for salt in range(len(TEXTS)):
        low.append(join("a-", hex_text(6, files, 20 + salt)))
        high.append(join("z-", hex_text(6, files, 30 + salt)))
    return pa.StructArray.from_arrays(low, fields=COLUMNS), pa.StructArray.from_arrays(high, fields=COLUMNS)


def days(files):
    return pa.array((FIRST_DAY + files // FILES_A_DAY).astype(np.int32), pa.date32())


def paths(files):
    part = pc.utf8_lpad(pa.array(files % FILES_A_DAY).cast(pa.string()), 5, "0")
    uuid = [piece for salt, digits in enumerate([8, 4, 4, 4, 12]) for piece in ("-", hex_text(digits, files, 40 + salt))]
    return join("day=", days(files), "/part-", part, *uuid, ".c000.snappy.parquet")


def json_parts(values):
    parts = []
    for field in COLUMNS:
        quote = '"' if field.type == pa.string() else ""
        parts += [f'{"," if parts else "{"}"{field.name}":{quote}', values.field(field.name), quote]
    return [*parts, "}"]


def adds(files, sizes):
    """The columns of the files' add actions."""
    low, high = bounds(files)
    no_nulls = {field.name: 0 for field in COLUMNS}
    count = len(files)
    return {
        "path": paths(files),
        "partitionValues": pa.MapArray.from_arrays(np.arange(count + 1, dtype=np.int32), pa.repeat("day", count), days(files).cast(pa.string())),
        "size": pa.array(sizes[files]),
        "modificationTime": pa.array((FIRST_DAY + 1 + files // FILES_A_DAY) * MILLIS_A_DAY + below(60_000, files, 50)),
        "dataChange": pa.repeat(False, count),
        "stats": join(f'{{"numRecords":{ROWS_A_FILE},"minValues":', *json_parts(low), ',"maxValues":', *json_parts(high), f',"nullCount":{compact(no_nulls)}}}'),
        "partitionValues_parsed": pa.StructArray.from_arrays([days(files)], ["day"]),
        "stats_parsed": pa.StructArray.from_arrays(
            [pa.repeat(ROWS_A_FILE, count), low, high, pa.repeat(no_nulls, count)], ["numRecords", "minValues", "maxValues", "nullCount"]),
    }


def write_data_files(folder, files, sizes):
    """Fills in the files' real sizes, and returns the sum of their amounts."""
    amount = 0
    for file, path, low, high in zip(files, paths(files).to_pylist(), *(side.to_pylist() for side in bounds(files))):
        rows = {name: np.linspace(low[name], high[name], ROWS_A_FILE).round().astype(np.int64) for name in ["id", *NUMBERS]}
        rows |= {name: [low[name], *(f"m-{row}" for row in range(ROWS_A_FILE - 2)), high[name]] for name in TEXTS}
        (folder / path).parent.mkdir(exist_ok=True)
        pq.write_table(pa.table(rows), folder / path, store_schema=False)
        sizes[file] = (folder / path).stat().st_size
        amount += int(rows["amount"].sum())
    return amount


def compact(value):
    return json.dumps(value, separators=(",", ":"))


def write_commit(folder, version, added, removed, sizes):
    now = (FIRST_DAY + version + 1) * MILLIS_A_DAY
    actions = [{"commitInfo": {"timestamp": now, "operation": "WRITE", "operationParameters": {}, "readVersion": version - 1}}]
    for kind, files in (("remove", removed), ("add", added)):
        for add in pa.table(adds(files, sizes)).to_pylist() if len(files) else []:
            file = {"path": add["path"], "partitionValues": dict(add["partitionValues"]), "size": add["size"], "dataChange": True}
            if kind == "add":
                file |= {"modificationTime": add["modificationTime"], "stats": add["stats"]}
            else:
                file |= {"deletionTimestamp": now, "extendedFileMetadata": True}
            actions.append({kind: file})
    (folder / f"{version:020}.json").write_text("".join(compact(action) + "\n" for action in actions))


def metadata(count):
    types = {field.name: "string" if field.type == pa.string() else "long" for field in COLUMNS} | {"day": "date"}
    fields = [{"name": name, "type": kind, "nullable": True, "metadata": {}} for name, kind in types.items()]
    return {
        "id": f"00000000-0000-4000-8000-{count:012}",
        "format": {"provider": "parquet", "options": {}},
        "schemaString": compact({"type": "struct", "fields": fields}),
        "partitionColumns": ["day"],
        "configuration": {},
        "createdTime": FIRST_DAY * MILLIS_A_DAY,
    }


def write_checksum(folder, version, count, live_sizes):
    checksum = {"tableSizeBytes": int(live_sizes.sum()), "numFiles": len(live_sizes), "numMetadata": 1, "numProtocol": 1,
                "setTransactions": [], "domainMetadata": [], "metadata": metadata(count), "protocol": PROTOCOL}
    (folder / f"{version:020}.crc").write_text(compact(checksum) + "\n")


def main(folder, count):
    log, further = folder / "_delta_log", folder / "_further_commits"
    log.mkdir(parents=True)
    further.mkdir()
    files = np.arange(count + FURTHER_COMMITS * CHANGED_FILES)
    sizes = USUAL_SIZE + below(500, files, 51)
    version = (count + FILES_A_DAY - 1) // FILES_A_DAY
    real = files[:count][version // 2 * FILES_A_DAY:][:FILES_A_DAY]
    amount = write_data_files(folder, real, sizes)

    write_commit(log, version, files[(version - 1) * FILES_A_DAY:count], [], sizes)
    spark_checkpoint.write(log, version, PROTOCOL, metadata(count), noise(files[:count], 52), lambda some: adds(some, sizes))
    write_checksum(log, version, count, sizes[:count])

    # For the refresh: each removes files from all over the table, and adds as many.
    victims = np.random.default_rng(0).permutation(np.setdiff1d(files[:count], real))
    for commit in range(FURTHER_COMMITS):
        span = slice(commit * CHANGED_FILES, (commit + 1) * CHANGED_FILES)
        write_commit(further, version + 1 + commit, files[count:][span], victims[span], sizes)
        write_checksum(further, version + 1 + commit, count, np.delete(sizes[:count + span.stop], victims[:span.stop]))

    # The id is the first of its file, so its row has that file's least amount.
    one = real[len(real) // 2:][:1]
    (folder / "_facts.json").write_text(compact({
        "files": count, "rows": count * ROWS_A_FILE, "bytes": int(sizes[:count].sum()),
        "day": str(days(real)[0]), "dayRows": len(real) * ROWS_A_FILE, "dayAmount": amount,
        "id": int(one[0]) * ROWS_A_FILE, "idAmount": bounds(one)[0].field("amount")[0].as_py(),
    }))


main(pathlib.Path(sys.argv[1]), int(sys.argv[2]))
