"""ORC files as rows, each read with its own schema."""

import json
from contextlib import closing
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql.types import StructType

from ...engine.jvm import java_class
from .combine import combine, named_part
from .data_file import DataFile
from .failures import check_distinct, damaged, reading_footer, unreadable_type
from .nested import leaves, with_leaves
from .reading import Reading
from .scan import scan
from .store import Store, for_each, grouped

# Spark parses a file's whole schema, even to read other columns.
_UNREADABLE = {"uniontype<": "a union", "timestamp with local time zone": "a timestamp with local time zone"}


def orc_rows(reading: Reading) -> DataFrame:
    spark, store = reading.spark, Store(reading.spark)
    orc = java_class(spark, "org.apache.orc.OrcFile")
    schemas: dict[str, Any] = {}

    def schema_text(file: DataFile) -> str:
        with reading_footer(file, "orc"):
            reader = orc.createReader(store.path(file.uri), orc.readerOptions(store.settings).maxLength(file.size))
        with closing(reader):
            schema = reader.getSchema()
        text: str = schema.toString()
        if not text.startswith("struct<"):
            raise damaged(file, "orc", "its rows have no columns")
        schemas.setdefault(text, schema)
        return text

    parts = []
    for text, files in grouped(reading.files, for_each(reading.files, schema_text)):
        schema = schemas[text]
        for written, called in _UNREADABLE.items():
            for name, kind in zip(schema.getFieldNames(), schema.getChildren(), strict=True) if written in text else ():
                if written in kind.toString():
                    raise unreadable_type(files[0], name, called, "as a struct, a plain timestamp or text")
        converted = java_class(spark, "org.apache.spark.sql.execution.datasources.orc.OrcUtils").toCatalystSchema(
            schema
        )
        found = StructType.fromJson(json.loads(converted.json()))
        # This drops the note that would have Spark pad a CHAR column.
        plain = with_leaves(found, leaves(found))
        assert isinstance(plain, StructType)
        check_distinct(files[0], plain.names)
        parts.append(named_part(files[0], scan(spark, "orc", files, reading.plan["options"], plain), reading.columns))
    return combine(parts, reading)
