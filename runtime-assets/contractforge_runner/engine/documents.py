"""JSON whose layout is not ours to fix: Iceberg's metadata, and rows of evidence."""

from collections.abc import Mapping
from typing import Any

Json = Mapping[str, Any]
