"""Reads and writes tables with delta-rs."""
import peer

import deltalake
import pyarrow


def encode(value):
    if not value.is_valid:
        return None
    match value:
        case pyarrow.StructScalar():
            return [encode(value[index]) for index in range(value.type.num_fields)]
        case pyarrow.MapScalar():
            return {"map": [encode(entry) for entry in value.values]}
        case pyarrow.ListScalar():
            return [encode(item) for item in value.values]
    return peer.scalar(value.as_py())


def run(request):
    if "python" in request:
        exec(request["python"], {"deltalake": deltalake, "pyarrow": pyarrow, "location": request["location"]})
        return []
    table = deltalake.DeltaTable(request["location"])
    if "sql" in request:
        result = pyarrow.table(deltalake.QueryBuilder().register("t", table).execute(request["sql"]).read_all())
    elif "changes_from" in request:
        result = pyarrow.table(table.load_cdf(starting_version=request["changes_from"], columns=request["columns"]).read_all())
        result = result.select(request["columns"])
    else:
        result = table.to_pyarrow_table()
    return [[encode(value) for value in row] for row in zip(*result.columns)]


peer.serve(run)
