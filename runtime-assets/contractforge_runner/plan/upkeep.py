"""Generated from lib/job-plan/upkeep.ts by `npm run generate`. That file explains each field."""

# fmt: off
# ruff: noqa
from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal, NotRequired, TypedDict, final


SNAPSHOT_DAYS: Final = 7


SNAPSHOTS_KEPT: Final = 10


LEFTOVER_DAYS: Final = 8


MIN_FILES: Final = 10
