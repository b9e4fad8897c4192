"""The start of each file, read on the driver: its encoding, its header, its layout."""

import codecs
from collections.abc import Callable
from dataclasses import dataclass
from uuid import uuid4

from ...errors import SourceError
from .data_file import DataFile
from .failures import not_encoded_as
from .reading import Reading
from .store import Layout, Store, for_each, grouped

_HEAD_BYTES = 16 << 10
_LONG_HEAD_BYTES = 1 << 20
_GZIP = b"\x1f\x8b"
# UTF-32's mark starts like UTF-16's.
_MARKS = (
    (codecs.BOM_UTF8, "UTF-8"),
    (codecs.BOM_UTF32_LE, "UTF-32LE"),
    (codecs.BOM_UTF32_BE, "UTF-32BE"),
    (codecs.BOM_UTF16_LE, "UTF-16LE"),
    (codecs.BOM_UTF16_BE, "UTF-16BE"),
)
_NOT_TEXT = (
    (_GZIP, "compressed twice. Unpack it once"),
    (b"BZh91AY&SY", "bzip2 data. Set source.options.compression to bzip2"),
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


def by_layout(reading: Reading, layout_of: Callable[[Head], Layout | None]) -> list[tuple[Layout, list[DataFile]]]:
    """Groups the files that can be parsed alike. Those without a layout hold no data, and are left out."""
    store = Store(reading.spark)

    def head_of(file: DataFile, length: int) -> Head:
        data = store.start(file, length)
        return Head(file, data, len(data) < length)

    def inspect(file: DataFile) -> tuple[DataFile, Layout | None]:
        head = head_of(file, _HEAD_BYTES)
        if ending := _missing_ending(head, reading.plan.get("compressedAs")):
            head = head_of(store.copy(file, _copy_uri(reading, file) + ending), _HEAD_BYTES)
        try:
            return head.file, layout_of(head)
        except HeadTooShortError:
            return head.file, layout_of(head_of(head.file, _LONG_HEAD_BYTES))

    inspected = for_each(reading.files, inspect)
    reading.files[:] = [file for file, _ in inspected]
    return grouped(reading.files, [layout for _, layout in inspected])


def _missing_ending(head: Head, stated: str | None) -> str | None:
    """Spark tells a compression by a name's ending alone, and Firehose may write none. No text starts as gzip does."""
    if head.file.compressed:
        return None
    if head.data.startswith(_GZIP):
        return ".gz"
    return None if stated == ".gz" else stated


def _copy_uri(reading: Reading, file: DataFile) -> str:
    """It keeps the folders that are columns, and no other part of an address that may hold a secret."""
    keys = tuple(f"{key}=" for _, key in file.folders)
    folders = [folder for folder in file.name.split("/")[:-1] if folder.startswith(keys)]
    return "/".join([reading.context.scratch_uri, *folders, uuid4().hex])
