"""Reading a little of each file on the driver."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Any, TypeVar

from py4j.protocol import Py4JJavaError
from pyspark.sql import SparkSession

from ...engine.jvm import java_class, reason
from ...errors import SourceError
from .data_file import DataFile

Found = TypeVar("Found")
Layout = TypeVar("Layout", bound=Hashable)

_REQUESTS_AT_ONCE = 32
# Each layout is a branch of one Spark plan.
_MAX_LAYOUTS = 200
# The most that deflate, and so gzip, can shrink anything.
_DEFLATE_RATIO = 1032


class Store:
    def __init__(self, spark: SparkSession) -> None:
        self.settings = spark._jsc.hadoopConfiguration()
        self.path = java_class(spark, "org.apache.hadoop.fs.Path")
        self._codecs = java_class(spark, "org.apache.hadoop.io.compress.CompressionCodecFactory")(self.settings)
        self._io = java_class(spark, "org.apache.commons.io.IOUtils")
        self._bounded = java_class(spark, "org.apache.commons.io.input.BoundedInputStream")
        self.buffered = java_class(spark, "java.io.BufferedInputStream")

    @contextmanager
    def opened(self, file: DataFile, expand: bool = False) -> Iterator[Any]:
        """A Java stream of the file's bytes, or with `expand` of those that it is compressed from."""
        path = self.path(file.uri)
        with closing(path.getFileSystem(self.settings).open(path)) as stream:
            if expand and file.compressed:
                with closing(self._codecs.getCodec(path).createInputStream(stream)) as expanded:
                    yield expanded
            else:
                yield stream

    def start(self, file: DataFile, length: int) -> bytes:
        """The first bytes, expanded."""
        if file.local_path is not None and not file.compressed:
            with open(file.local_path, "rb") as local:
                return local.read(length)
        with self.opened(file, expand=True) as stream, _naming(file):
            # `readNBytes` stops after 8 KB of a bzip2 stream in Hadoop 3.3.
            return bytes(self._io.toByteArray(self._bounded(stream, length)))

    def larger_than(self, files: Sequence[DataFile], limit: int) -> list[DataFile]:
        """Those that expand to more than `limit` bytes. None is read further than that."""

        def is_larger(file: DataFile) -> bool:
            if not file.compressed or (file.uri.endswith(".gz") and file.size * _DEFLATE_RATIO <= limit):
                return file.size > limit
            with self.opened(file, expand=True) as stream, _naming(file):
                return bool(self._io.skip(stream, limit + 1) > limit)

        return [file for file, larger in zip(files, for_each(files, is_larger), strict=True) if larger]

    def copy(self, file: DataFile, uri: str) -> DataFile:
        path = self.path(uri)
        with self.opened(file) as stream, closing(path.getFileSystem(self.settings).create(path, True)) as output:
            self._io.copyLarge(stream, output)
        return replace(file, uri=uri)


@contextmanager
def _naming(file: DataFile) -> Iterator[None]:
    try:
        yield
    except Py4JJavaError as error:
        raise SourceError(
            f"{file.name} can't be read: {reason(error)}. Replace it, or leave it out with "
            "source.options.pathGlobFilter."
        ) from error


def for_each(files: Sequence[DataFile], inspect: Callable[[DataFile], Found]) -> list[Found]:
    if not files or files[0].local_path is not None:
        return [inspect(file) for file in files]
    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
        return list(pool.map(inspect, files))


def grouped(files: Sequence[DataFile], layouts: Sequence[Layout | None]) -> list[tuple[Layout, list[DataFile]]]:
    """The files that can be parsed alike. Those without a layout hold no data, and are left out."""
    groups: dict[tuple[Layout, Hashable], list[DataFile]] = {}
    for file, layout in zip(files, layouts, strict=True):
        if layout is not None:
            groups.setdefault((layout, file.folders), []).append(file)
    if len(groups) > _MAX_LAYOUTS:
        raise SourceError(
            f"These {len(files)} files have {len(groups)} different headers or schemas, and one run takes at most "
            f"{_MAX_LAYOUTS}. Check source.options.header, or load fewer at a time with "
            "source.read.max_files_per_trigger."
        )
    return [(layout, group) for (layout, _), group in groups.items()]
