"""Generated from lib/job-plan/job.ts by `npm run generate`. That file explains each field."""

# fmt: off
# ruff: noqa
from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal, NotRequired, TypedDict, final
from .backfill import BackfillPlan
from .changes import ChangePlan
from .evidence import EvidencePlan
from .ordering import DeduplicationPlan
from .preparation import PreparationStep
from .quality import QualityPlan
from .repair import PrivacyPlan
from .repair import RepairPlan
from .sources import SourcePlan
from .tables import LocatedTable
from .tables import TargetPlan
from .watermark import WatermarkPlan
from .write import WritePlan


JOB_PLAN_FORMAT: Final = 1


@final
class ProgressPlan(TypedDict):
    location: str
    source: bool
    sourceWatermark: NotRequired[WatermarkPlan]
    watermarkColumns: Sequence[str]
    watermark: NotRequired[WatermarkPlan]
    generation: str
    startAfter: NotRequired[str]
    matters: bool
    guardsAdoption: bool
    adoptsProgress: bool
    fingerprint: bool


@final
class RunPlanIdempotency(TypedDict):
    key: str
    onRepeat: Literal["run", "skip", "fail"]


@final
class RunPlan(TypedDict):
    dryRun: bool
    attempts: int
    backoffSeconds: float
    idempotency: NotRequired[RunPlanIdempotency]
    backfill: NotRequired[BackfillPlan]


@final
class JobPlan(TypedDict):
    format: Literal[1]
    job: str
    spark: Mapping[str, str]
    source: SourcePlan
    preparation: Sequence[PreparationStep]
    deduplicate: NotRequired[DeduplicationPlan]
    quality: QualityPlan
    write: WritePlan
    target: TargetPlan
    progress: ProgressPlan
    run: RunPlan
    changes: ChangePlan
    repair: RepairPlan
    privacy: NotRequired[PrivacyPlan]
    evidence: EvidencePlan


@final
class MaintenancePlan(TypedDict):
    format: Literal[1]
    kind: Literal["maintenance"]
    snapshotDays: NotRequired[float]
    tables: Sequence[LocatedTable]
