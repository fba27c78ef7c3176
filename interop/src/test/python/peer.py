"""The Python end of PythonPeer: a JSON request on each line of stdin, a JSON answer on each line of stdout."""
import datetime
import decimal
import json
import os
import sys

# Libraries and their child processes print to stdout, so the answers get a descriptor of their own.
answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)


def scalar(value):
    """Tags the values that JSON can't carry exactly."""
    match value:
        case float():
            return {"double": json.dumps(value)}
        case decimal.Decimal():
            return {"decimal": str(value)}
        case bytes() | bytearray():
            return {"binary": value.hex()}
        case datetime.datetime():
            return {"instant" if value.tzinfo else "timestamp": value.isoformat()}
        case datetime.date():
            return {"date": value.isoformat()}
    return value


def serve(handle):
    for line in sys.stdin:
        try:
            answer = json.dumps({"rows": handle(json.loads(line))})
        except Exception as error:
            answer = json.dumps({"error": f"{type(error).__name__}: {error}"})
        print(answer, file=answers, flush=True)
