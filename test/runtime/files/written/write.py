"""Writes the files beside it, which hold what Spark itself never writes. It needs pyarrow."""

from datetime import time
from pathlib import Path
from uuid import UUID

import pyarrow as pa
from pyarrow import orc, parquet

HERE = Path(__file__).parent
NANOS = pa.timestamp("ns", "UTC")


def write(name, columns, **options):
    parquet.write_table(pa.table({"id": [1], **columns}), HERE / f"{name}.parquet", store_schema=False, **options)


write(
    "nanoseconds",
    {
        "ts": pa.array([1_767_225_600_123_456_789], NANOS),
        "local": pa.array([-1], pa.timestamp("ns")),
        "log": pa.array([[{"n": 7, "ts": 1_000}]], pa.list_(pa.struct({"n": pa.int64(), "ts": NANOS}))),
    },
)
write(
    "uuid-and-time",
    {
        "key": pa.array([UUID("123e4567-e89b-12d3-a456-426614174000").bytes], pa.uuid()),
        "milli": pa.array([time(9, 30)], pa.time32("ms")),
        "micro": pa.array([time(23, 59, 59, 120)], pa.time64("us")),
        "nano": pa.array([1], pa.time64("ns")),
    },
)
write("untyped-null", {"note": pa.nulls(1)})
write("float16", {"half": pa.array([1.5]).cast(pa.float16())})
write("byte-stream-split", {"x": [0.1]}, use_dictionary=False, use_byte_stream_split=["x"])

# pyarrow can't write a decimal as a byte array, so a binary column is marked as one in the footer's Thrift.
write("byte-array-decimal", {"price": [(1234).to_bytes(2, "big")]}, write_statistics=False)
target = HERE / "byte-array-decimal.parquet"
data = target.read_bytes()
start = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
footer = data[start:-8].replace(b"\x18\x05price\x00", b"\x18\x05price\x25\x0a\x15\x04\x15\x12\x00")
target.write_bytes(data[:start] + footer + len(footer).to_bytes(4, "little") + b"PAR1")

either = pa.UnionArray.from_sparse(pa.array([0], pa.int8()), [pa.array([5]), pa.array(["x"])])
orc.write_table(pa.table({"id": [1], "either": either}), HERE / "union.orc")
