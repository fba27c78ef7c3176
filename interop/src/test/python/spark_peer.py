"""Runs Spark SQL. The one argument is Spark's configuration, as a JSON object."""
import datetime
import json
import sys
import uuid

import peer
from pyspark.sql import SparkSession, types

spark = SparkSession.builder.config(map=json.loads(sys.argv[1])).getOrCreate()
spark.sparkContext.setLogLevel("WARN")


def encode(value, kind):
    if value is None:
        return None
    match kind:
        case types.StructType():
            return [encode(item, field.dataType) for item, field in zip(value, kind.fields)]
        case types.ArrayType():
            return [encode(item, kind.elementType) for item in value]
        case types.MapType():
            return {"map": [[encode(key, kind.keyType), encode(item, kind.valueType)] for key, item in value.items()]}
        case types.TimestampType():
            return peer.scalar(value.replace(tzinfo=datetime.timezone.utc))
        case types.VariantType():
            return value.toJson()
    return peer.scalar(value)


def stream(location, options):
    name = "stream_" + uuid.uuid4().hex
    changes = spark.readStream.format("delta").options(**options).load(location)
    changes.writeStream.format("memory").queryName(name).trigger(availableNow=True).start().awaitTermination()
    return spark.table(name)


def run(request):
    if "forget" in request:
        spark._jvm.org.apache.spark.sql.delta.DeltaLog.clearCache()
        return []
    result = stream(request["stream"], request["options"]) if "stream" in request else spark.sql(request["sql"])
    return [encode(row, result.schema) for row in result.collect()]


peer.serve(run)
