"""Handing text to Spark through files, so that the driver's memory doesn't grow with the source."""

from tempfile import NamedTemporaryFile

from ...engine.storage import Storage
from ..reader import ReadContext

FILE_BYTES = 16 << 20


class Spool:
    def __init__(self, context: ReadContext) -> None:
        self._storage = Storage(context.spark)
        self._folder = context.scratch_uri
        self._pending = bytearray()
        self._sizes: dict[str, int] = {}

    def add(self, lines: bytes) -> None:
        self._pending += lines
        if len(self._pending) >= FILE_BYTES:
            self._flush()

    def finish(self) -> dict[str, int]:
        """The size of each file, by its URI."""
        if self._pending:
            self._flush()
        return self._sizes

    def _flush(self) -> None:
        uri = f"{self._folder}/pages-{len(self._sizes):05}.jsonl"
        with NamedTemporaryFile() as file:
            file.write(self._pending)
            file.flush()
            self._storage.upload(file.name, uri)
        self._sizes[uri] = len(self._pending)
        self._pending.clear()
