"""The start of each file, read on the driver: its encoding, its header, its layout."""

import codecs
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from py4j.protocol import Py4JJavaError
from pyspark.sql import SparkSession

from ...engine.jvm import java_class, reason
from ...errors import SourceError
from .data_file import DataFile
from .failures import not_encoded_as

Layout = TypeVar("Layout", bound=Hashable)

_HEAD_BYTES = 16 << 10
_LONG_HEAD_BYTES = 1 << 20
_REQUESTS_AT_ONCE = 32
# Each layout is a branch of one Spark plan.
_MAX_LAYOUTS = 200
# UTF-32's mark starts like UTF-16's.
_MARKS = (
    (codecs.BOM_UTF8, "UTF-8"),
    (codecs.BOM_UTF32_LE, "UTF-32LE"),
    (codecs.BOM_UTF32_BE, "UTF-32BE"),
    (codecs.BOM_UTF16_LE, "UTF-16LE"),
    (codecs.BOM_UTF16_BE, "UTF-16BE"),
)
_NOT_TEXT = (
    (b"\x1f\x8b", "gzip data, but its name doesn't end in .gz. Rename it"),
    (b"PK\x03\x04", "a zip archive or an Excel workbook. Unpack or export it"),
    (b"PAR1\x15", "a Parquet file. Set source.format to parquet"),
)


@dataclass(frozen=True)
class Head:
    file: DataFile
    data: bytes
    # Whether `data` is the whole file.
    complete: bool

    def decode(self, declared: str) -> tuple[str, str]:
        """The text and its encoding. A byte order mark beats the declared encoding."""
        for signature, advice in _NOT_TEXT:
            if self.data.startswith(signature):
                raise SourceError(f"{self.file.name} is {advice}, or leave it out with source.options.pathGlobFilter.")
        mark, encoding = next((pair for pair in _MARKS if self.data.startswith(pair[0])), (b"", declared))
        try:
            text = codecs.getincrementaldecoder(encoding)().decode(self.data[len(mark) :], self.complete)
        except UnicodeError:
            raise SourceError(f"{self.file.name} {not_encoded_as(encoding)}") from None
        if "\0" in text[:4]:
            raise SourceError(
                f"{self.file.name} looks like UTF-16 without a byte order mark. "
                "Set source.options.encoding to UTF-16LE or UTF-16BE."
            )
        return text, encoding


class HeadTooShortError(SourceError):
    """The layout can't be told from this much of the file."""


def by_layout(
    spark: SparkSession, files: Sequence[DataFile], layout_of: Callable[[Head], Layout | None]
) -> dict[Layout, list[DataFile]]:
    """Groups the files that can be parsed alike. Those without a layout hold no data, and are left out."""
    read = _head_reader(spark)

    def inspect(file: DataFile) -> Layout | None:
        try:
            return layout_of(read(file, _HEAD_BYTES))
        except HeadTooShortError:
            return layout_of(read(file, _LONG_HEAD_BYTES))

    if files[0].local_path is None:
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            layouts = list(pool.map(inspect, files))
    else:
        layouts = [inspect(file) for file in files]
    groups: dict[Layout, list[DataFile]] = {}
    for file, layout in zip(files, layouts, strict=True):
        if layout is not None:
            groups.setdefault(layout, []).append(file)
    if len(groups) > _MAX_LAYOUTS:
        raise SourceError(
            f"These {len(files)} files have {len(groups)} different headers, and one run takes at most {_MAX_LAYOUTS}. "
            "Check source.options.header, or load fewer at a time with source.read.max_files_per_trigger."
        )
    return groups


def _head_reader(spark: SparkSession) -> Callable[[DataFile, int], Head]:
    settings = spark._jsc.hadoopConfiguration()
    path_class = java_class(spark, "org.apache.hadoop.fs.Path")
    compression = java_class(spark, "org.apache.hadoop.io.compress.CompressionCodecFactory")(settings)
    io = java_class(spark, "org.apache.commons.io.IOUtils")
    bounded = java_class(spark, "org.apache.commons.io.input.BoundedInputStream")

    def through_hadoop(file: DataFile, length: int) -> bytes:
        path = path_class(file.uri)
        stream = path.getFileSystem(settings).open(path)
        try:
            if file.compressed:
                stream = compression.getCodec(path).createInputStream(stream)
            # `readNBytes` stops after 8 KB of a bzip2 stream in Hadoop 3.3.
            return bytes(io.toByteArray(bounded(stream, length)))
        except Py4JJavaError as error:
            raise SourceError(f"{file.name} can't be read: {reason(error)}") from error
        finally:
            stream.close()

    def read(file: DataFile, length: int) -> Head:
        if file.local_path is None or file.compressed:
            data = through_hadoop(file, length)
        else:
            with open(file.local_path, "rb") as stream:
                data = stream.read(length)
        return Head(file, data, len(data) < length)

    return read
