"""Lists everything under an address, without a request or a py4j call per file."""

import os
import re
from collections.abc import Iterator

from py4j.protocol import Py4JJavaError
from pyspark.sql import SparkSession

from ...engine.jvm import is_java, java_class
from ...errors import SourceError
from .data_file import DataFile, local_path

# How Hadoop prints a FileStatus. S3A and ABFS add the entity tag.
_STATUS = re.compile(
    r"\{path=(.*?); isDirectory=false; length=(\d+);.*?; modification_time=(\d+);[^}]*\}"
    r"(?:[^{]*?\be[Tt]ag='?([^',\] ]*))?",
    re.DOTALL,
)


def list_files(spark: SparkSession, uri: str, name: str) -> list[DataFile] | None:
    """The file at `uri`, or those below it at any depth, named as if `uri` were `name`. None if nothing is there."""
    path = local_path(uri)
    if path is None:
        return list_with_hadoop(spark, uri, name)
    # Hadoop starts a process for each local file that it lists, to learn its owner.
    return list(_walk(path, name)) if os.path.exists(path) else None


def list_with_hadoop(spark: SparkSession, uri: str, name: str) -> list[DataFile] | None:
    """S3A answers a recursive listing a thousand keys at a time, however many folders there are."""
    root = java_class(spark, "org.apache.hadoop.fs.Path")(uri)
    store = root.getFileSystem(spark._jsc.hadoopConfiguration())
    try:
        statuses = java_class(spark, "org.apache.hadoop.util.functional.RemoteIterators").toList(
            store.listFiles(root, True)
        )
    except Py4JJavaError as error:
        if is_java(error, "FileNotFoundException"):
            return None
        raise
    found = _STATUS.findall(statuses.toString())
    if len(found) != statuses.size():
        raise SourceError(f"The listing of {name} can't be read: its store describes files in a new way.")
    start = len(store.makeQualified(root).toString().rstrip("/"))
    return [
        DataFile(path, name + path[start:], int(size), int(modified), "" if etag == "null" else etag.strip('"'))
        for path, size, modified, etag in found
    ]


def _walk(path: str, name: str) -> Iterator[DataFile]:
    if os.path.isfile(path):
        status = os.stat(path)
        yield DataFile(f"file:{path}", name, status.st_size, status.st_mtime_ns // 1_000_000)
    elif os.path.isdir(path):
        for child in os.listdir(path):
            yield from _walk(f"{path.rstrip('/')}/{child}", f"{name}/{child}")
