"""Small files on S3 or a local disk, through the file system that Spark itself uses."""

from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.sql import SparkSession

from .jvm import is_java, java_class


class Storage:
    def __init__(self, spark: SparkSession) -> None:
        self._path = java_class(spark, "org.apache.hadoop.fs.Path")
        self._io = java_class(spark, "org.apache.commons.io.IOUtils")
        self._conf = spark.sparkContext._jsc.hadoopConfiguration()

    def _locate(self, uri: str) -> tuple[Any, Any]:
        path = self._path(uri)
        return path.getFileSystem(self._conf), path

    def read(self, uri: str) -> bytes | None:
        """None if there is no such file."""
        files, path = self._locate(uri)
        try:
            stream = files.open(path)
        except Py4JJavaError as error:
            if is_java(error, "FileNotFoundException"):
                return None
            raise
        try:
            return bytes(self._io.toByteArray(stream))
        finally:
            stream.close()

    def write(self, uri: str, content: bytes) -> None:
        files, path = self._locate(uri)
        stream = files.create(path, True)
        try:
            stream.write(content)
        finally:
            stream.close()

    def upload(self, local_path: str, uri: str) -> None:
        """The bytes stay in Java, where `write` would carry them through Py4J."""
        files, path = self._locate(uri)
        files.copyFromLocalFile(False, True, self._path(f"file:{local_path}"), path)

    def copy(self, uri: str, output: Any) -> None:
        """Stream a file into a Java OutputStream, and close that."""
        files, path = self._locate(uri)
        stream = files.open(path)
        try:
            self._io.copyLarge(stream, output)
        finally:
            stream.close()
            output.close()

    def delete(self, uri: str) -> None:
        """Remove a file, or a folder with all that it holds, if it exists."""
        files, path = self._locate(uri)
        files.delete(path, True)

    def children(self, uri: str) -> list[str]:
        """The names in a folder; none if it doesn't exist."""
        files, path = self._locate(uri)
        try:
            return [entry.getPath().getName() for entry in files.listStatus(path)]
        except Py4JJavaError as error:
            if is_java(error, "FileNotFoundException"):
                return []
            raise
