"""Turns what happened in a run into rows of the control tables."""

import json
import platform
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any

from ..engine.documents import Json
from ..errors import ConcurrentRunError
from ..plan.job import JobPlan
from ..quality.rules import RuleResult, quality_status
from .lineage import lineage_event
from .outcome import Outcome, utc_now
from .private_errors import ErrorTeller


def _json(value: object) -> str:
    return json.dumps(value, sort_keys=True, ensure_ascii=False, default=str)


def _time(moment: datetime | None) -> str | None:
    return moment.isoformat(timespec="microseconds") if moment else None


def _text(value: object) -> str | None:
    return None if value is None else str(value)


@dataclass
class RunRecord:
    plan: JobPlan
    # Values for whichever tables have such a column: the plan's labels, and who and where this run is.
    labels: Json
    redact: Callable[[str], str]
    teller: ErrorTeller
    started: datetime = field(default_factory=utc_now)
    snapshot_before: int | None = None
    watermark_before: str | None = None
    skip_reason: str = "no_new_input"
    skipped_by: str | None = None
    attempts: int = 1
    outcomes: list[Outcome] = field(default_factory=list)
    # How many rejected records await replay, once that is known.
    awaiting: int | None = None
    # What a repair was asked, and what it found.
    repair: dict[str, Any] = field(default_factory=dict)

    def tell(self, error: BaseException) -> str:
        return self.redact(self.teller.message(error))

    def rows(self, error: BaseException | None = None) -> dict[str, list[Json]]:
        """Every row of this run, were it to end now, by short table name."""
        now = utc_now()
        run = self._run(now, error)
        tables: dict[str, list[Json]] = {
            "runs": [run],
            "quality": [self._quality(result, now) for result in self._results()],
            "schema_changes": [self._schema_change(o, change) for o in self.outcomes for change in o.schema_changes],
            "streams": [self._stream(o) for o in self.outcomes if o.stream_batch_id is not None and o.done],
            "operations": [{"status": "RECORDED", "recorded_at_utc": _time(now)}],
            "locks": [self._lock(now, error)],
        }
        if error:
            tables["errors"] = [self._error(error, run, now)]
        elif run["status"] != "DRY_RUN":
            event = lineage_event(self.plan["evidence"]["lineage"], {**self.labels, **run}, self._columns())
            tables["state"] = [self._state(run)]
            tables["metadata"] = [self._metadata(run)]
            tables["lineage"] = [{"event_time_utc": _time(now), "event_type": "COMPLETE", "event_json": _json(event)}]
        return {name: [{**self.labels, **row} for row in rows] for name, rows in tables.items()}

    def _results(self) -> list[RuleResult]:
        """One result for each rule, summed over the batches."""
        merged: dict[str, RuleResult] = {}
        for result in (result for outcome in self.outcomes for result in outcome.results):
            if earlier := merged.get(result.name):
                count = earlier.failed_count + result.failed_count
                failed = earlier.failed or result.failed
                result = replace(result, failed=failed, failed_count=count, observed={"failed_count": count})
            merged[result.name] = result
        return list(merged.values())

    def _columns(self) -> Sequence[Json]:
        return next((outcome.columns for outcome in reversed(self.outcomes) if outcome.columns), [])

    def _run(self, now: datetime, error: BaseException | None) -> dict[str, Any]:
        outcomes = self.outcomes
        counts: Counter[str] = Counter()
        durations: Counter[str] = Counter()
        for outcome in outcomes:
            counts.update({**asdict(outcome.counts), "read": outcome.rows_read, "quarantined": outcome.quarantined})
            counts.update(outcome.dropped)
            durations.update(outcome.durations)
        committed = [outcome for outcome in outcomes if outcome.snapshot]
        snapshot = committed[-1].snapshot if committed else None
        skipped = error is None and all(outcome.skip_reason for outcome in outcomes)
        reasons = sorted({outcome.skip_reason or "" for outcome in outcomes}) or [self.skip_reason]
        status = "FAILED" if error else "DRY_RUN" if self.plan["run"]["dryRun"] else "SKIPPED" if skipped else "SUCCESS"
        results = self._results()
        unchecked = skipped and not counts["read"]
        source = {name: value for outcome in outcomes for name, value in outcome.source_metrics.items()}
        source |= {name: self.teller.watermark(value) for name, value in source.items() if "watermark" in name}
        first_source = outcomes[0].source_metrics if outcomes else {}
        done = [outcome for outcome in outcomes if outcome.done]
        before = self.watermark_before or _text(first_source.get("watermark_previous"))
        moved = [o.watermark or _text(o.source_metrics.get("watermark_current")) for o in done]
        changes = [change for outcome in outcomes for change in outcome.schema_changes]
        metrics = _json(self._metrics(snapshot, counts, reasons[0] if skipped else None, error))
        return {
            "run_ts_utc": _time(self.started),
            "run_date": self.started.date().isoformat(),
            "started_at_utc": _time(self.started),
            "finished_at_utc": _time(now),
            "duration_seconds": (now - self.started).total_seconds(),
            "stage_durations_json": _json({stage: round(seconds, 3) for stage, seconds in durations.items()}),
            "status": status,
            "skip_reason": reasons[0] if skipped else None,
            "skipped_by_run_id": self.skipped_by,
            "quality_status": "SKIPPED" if unchecked else quality_status(results, self.plan["quality"]),
            "write_engine_status": "FAILED" if error else "SKIPPED" if skipped else "SUPPORTED",
            **{f"rows_{n}": counts[n] for n in ("read", "inserted", "updated", "deleted", "expired", "quarantined")},
            "rows_written": counts["inserted"] + counts["updated"],
            "watermark_previous": self.teller.watermark(before),
            "watermark_current": self.teller.watermark(next((mark for mark in reversed(moved) if mark), before)),
            "source_metrics_json": self.redact(_json({**source, "rows_read": counts["read"]})),
            "schema_changes_json": _json(
                {
                    "added_columns": [c["column_name"] for c in changes if c["change_type"] == "ADD_COLUMN"],
                    "type_changes": [c for c in changes if c["change_type"] == "TYPE_CHANGE"],
                }
            ),
            "operation_metrics_json": metrics,
            "metrics_json": metrics,
            "metrics_source": "glue_exception" if error else "glue_iceberg",
            "write_started_at_utc": _time(committed[0].write_started) if committed else None,
            "write_finished_at_utc": _time(committed[-1].finished) if committed else None,
            "table_version_before": _text(self.snapshot_before),
            "table_version_after": _text(snapshot["snapshot-id"] if snapshot else self.snapshot_before),
            "write_committed": bool(committed),
            "error_message": self.tell(error) if error else None,
            "python_version": platform.python_version(),
        }

    def _metrics(
        self, snapshot: Json | None, counts: Counter[str], skip_reason: str | None, error: BaseException | None
    ) -> Json:
        metrics = dict(snapshot["summary"]) if snapshot else {}
        metrics |= {f"rows_{name}": counts[name] for name in ("unchanged", "superseded", "filtered", "late")}
        metrics |= {"attempts": self.attempts, "skip_reason": skip_reason, "error_type": error and type(error).__name__}
        metrics |= {"rows_awaiting_replay": self.awaiting, "repair": self.repair or None}
        written = counts["inserted"] + counts["updated"]
        for outcome in self.outcomes:
            if outcome.hash_columns is not None:
                metrics |= {"hash_input_columns": outcome.hash_columns, "hash_diff_candidate_rows": written}
            if outcome.window:
                metrics.setdefault("windows", {})[outcome.window] = outcome.skip_reason or outcome.done
            if outcome.rehearsal:
                metrics.setdefault("dry_run", []).append(outcome.rehearsal)
        if "ctrl_ingestion_streams" in self.plan["evidence"]["tables"]:
            metrics |= {
                "stream_batches": sum(o.done and o.stream_batch_id is not None for o in self.outcomes),
                "stream_rows_read": counts["read"],
                "stream_rows_written": written,
                "stream_rows_quarantined": counts["quarantined"],
                "contractforge_rows_written": written,
            }
        return {name: value for name, value in metrics.items() if value is not None}

    def _quality(self, result: RuleResult, now: datetime) -> Json:
        status = "FAILED" if result.failed else "PASSED"
        return {
            "rule_name": result.name,
            "status": status,
            "severity": result.severity,
            "failed_count": result.failed_count,
            "observed_value": _json(result.observed),
            "checked_at_utc": _time(now),
            "message": result.message,
            "details_json": _json(
                {"Rule": result.name, "Outcome": status, "EvaluatedMetrics": result.observed, "Message": result.message}
            ),
        }

    def _schema_change(self, outcome: Outcome, change: Json) -> Json:
        times = dict.fromkeys(("change_ts_utc", "changed_at_utc"), _time(outcome.finished))
        return {**change, **times, "applied": True, "details_json": _json(change), "payload_json": _json(change)}

    def _stream(self, outcome: Outcome) -> Json:
        written = outcome.counts.inserted + outcome.counts.updated
        totals = {"rows_read": outcome.rows_read, "rows_written": written, "rows_quarantined": outcome.quarantined}
        finished = outcome.finished or outcome.started
        return {
            **{f"total_{name}": count for name, count in totals.items()},
            "stream_run_id": f"{self.labels['run_id']}:{outcome.stream_batch_id}",
            "batch_id": str(outcome.stream_batch_id),
            "batches_processed": 1,
            "status": "SUCCESS",
            "skip_reason": outcome.skip_reason,
            "started_at_utc": _time(outcome.started),
            "ended_at_utc": _time(finished),
            "captured_at_utc": _time(finished),
            "duration_seconds": (finished - outcome.started).total_seconds(),
            "batch_metrics_json": self.redact(_json({**outcome.source_metrics, **totals})),
            "python_version": platform.python_version(),
        }

    def _lock(self, now: datetime, error: BaseException | None) -> Json:
        return {
            "acquired_at_utc": _time(self.started),
            "expires_at_utc": _time(self.started + timedelta(minutes=self.labels["ttl_minutes"])),
            "released_at_utc": _time(now),
            "status": "CONFLICT" if isinstance(error, ConcurrentRunError) else "RELEASED",
        }

    def _error(self, error: BaseException, run: Json, now: datetime) -> Json:
        return {
            **{name: run[name] for name in ("status", "error_message", "python_version")},
            **dict.fromkeys(("error_ts_utc", "occurred_at_utc"), _time(now)),
            "error_date": now.date().isoformat(),
            "error_type": type(error).__name__,
            "error_class": f"{type(error).__module__}.{type(error).__name__}",
            "stack_trace": self.redact(self.teller.trace(error)),
        }

    def _state(self, run: Json) -> Json:
        return {
            "watermark_value": run["watermark_current"],
            "last_watermark_candidate": run["watermark_current"],
            "last_success_at_utc": run["finished_at_utc"] if run["status"] == "SUCCESS" else None,
            "last_run_id": self.labels["run_id"],
            "last_status": run["status"],
            "last_rows_written": run["rows_written"],
            "last_table_version": run["table_version_after"],
            "last_write_completed_at_utc": run["write_finished_at_utc"],
            "last_updated_at_utc": run["finished_at_utc"],
        }

    def _metadata(self, run: Json) -> Json:
        described = {n: v for n, v in self.labels.items() if n.startswith("source_") and not n.endswith("_json")}
        columns = self._columns()
        metrics = {"rows_read": run["rows_read"], "columns_read": len(columns)}
        return {
            **dict.fromkeys(("updated_at_utc", "captured_at_utc"), run["finished_at_utc"]),
            "component": "source",
            "source_metadata_json": _json(
                {**described, "source_metrics": metrics, "source_schema": {"columns": columns}}
            ),
        }
