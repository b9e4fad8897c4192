"""`repair replay`: the rejected records go through today's contract, in one commit."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import reduce

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ..commit.closing import Closing
from ..commit.kept import BATCH
from ..engine.frames import pinned, release
from ..errors import PreparationError
from ..evidence.quarantine import REF, with_reasons
from ..plan.job import JobPlan
from ..plan.quality import QualityRule
from ..plan.repair import PART
from ..plan.state import State
from .aftermath import EARLIER, resolved, stage_amendments
from .job import Job, Write, last_wins
from .records import earlier_rows, in_order, kept_rows, like_table
from .staleness import load_unless_overtaken

_FEW_RECORDS = 100_000


def replay(job: Job) -> None:
    # A backfill may have loaded a record already, so its ranges take no row that they hold.
    state: State = {**job.ledger.state, "ahead": job.ledger.state.get("reloaded", [])}
    problems: list[str] = []
    groups = list(_replayable(job, problems))
    job.report(
        {"rows_awaiting": job.record.awaiting, "rows_resolved": 0, "rows_still_rejected": 0, "problems": problems}
    )
    if not groups:
        return
    # A record that today's filter drops gives no row, and is resolved all the same.
    tried = reduce(DataFrame.union, (records.select(REF) for records, _ in groups))
    every = pinned(reduce(lambda a, b: a.unionByName(b, allowMissingColumns=True), (rows for _, rows in groups)))

    def load(rows: DataFrame, check: Callable[[Write], Write]) -> None:
        loader = job.loader(_row_by_row(last_wins(job.plan)), lambda write: _commit(job, check(write), tried, every))
        loader.load(rows, set(job.plan["changes"]["derived"]), state, job.begin())

    try:
        load_unless_overtaken(job, every, load)
    finally:
        release(every)


def _replayable(job: Job, problems: list[str]) -> Iterator[tuple[DataFrame, DataFrame]]:
    """Records and their rows. Those that today's contract can't prepare stay, and the others go on without them."""
    state = job.ledger.state
    settled = job.kept.settled(state) if _explodes(job.plan) else None
    sources = [(records, kept_rows) for records in job.kept.waiting(state)]
    for records, prepared in [*earlier_rows(job, problems), *sources]:
        try:
            rows = like_table(job, in_order(prepared(job, records)))
        except PreparationError as error:
            problems.append(f"{records.count()} record(s) can't be replayed. {job.record.tell(error)}")
            continue
        yield records, rows if settled is None else rows.join(settled, [REF, PART], "left_anti")


def _explodes(plan: JobPlan) -> bool:
    return any(step["op"] == "set" and step["columns"][0]["name"] == PART for step in plan["preparation"])


def _row_by_row(plan: JobPlan) -> JobPlan:
    """A replay is no batch of the source. So it deletes nothing, and a rule can only keep a record back."""

    def softened(rule: QualityRule) -> list[QualityRule]:
        if rule["check"] == "count" or (rule["check"] == "rows" and "maxRatio" in rule):
            return []
        aborts = rule["check"] == "rows" and rule["severity"] == "abort"
        return [{**rule, "severity": "quarantine"}] if aborts and rule["check"] == "rows" else [rule]

    quality, write = plan["quality"].copy(), plan["write"].copy()
    quality["guards"] = [each for rule in quality["guards"] for each in softened(rule)]
    if not quality["continueAfterAbort"]:
        quality["rules"] = [each for rule in quality["rules"] for each in softened(rule)]
    quality["faults"] = "quarantine"
    quality.pop("maxQuarantined", None)
    write["replacesAll"] = False
    if write["action"] == "replace":
        write["action"], write["blind"] = "add", True
    return {**plan, "quality": quality, "write": write}


def _commit(job: Job, write: Write, tried: DataFrame, every: DataFrame) -> None:
    """A record that fails again keeps its quarantine row, which gets the new reasons."""
    outcome, blank = write.outcome, "CAST(NULL AS STRING)"
    verdicts = tried.selectExpr(REF, f"{blank} AS __cf_rules", f"{blank} AS __cf_reasons")
    failed = None
    if write.rejected:
        failed = with_reasons(*write.rejected[:2]).select(REF, PART, "__cf_rules", "__cf_reasons")
        verdicts = tried.join(failed.drop(PART).dropDuplicates([REF]), REF, "left")
        outcome.rows_read -= write.rejected[2]
    # One task needs no shuffle to count them.
    are_few = outcome.rows_read + (job.record.awaiting or 0) <= _FEW_RECORDS
    verdicts = pinned(verdicts.coalesce(1) if are_few else verdicts)
    passed = "__cf_rules IS NULL"
    tally = verdicts.groupBy(F.expr(BATCH)).agg(F.expr(f"count_if({passed})"), F.count("*")).collect()
    settled = {batch: count for batch, count, _ in tally}
    job.report({"rows_resolved": sum(settled.values()), "rows_still_rejected": sum(row[2] - row[1] for row in tally)})
    if not job.executes:
        return
    job.report({"earlier_rows_resolved": settled.get(EARLIER.rstrip("/"), 0)})
    parts = verdicts.where(passed).selectExpr(REF, f"{blank} AS {PART}")
    if failed is not None and _explodes(job.plan):
        items = every.select(REF, PART).join(failed, REF, "left_semi")
        parts = parts.unionByName(items.join(failed, [REF, PART], "left_anti"))
    amendments = verdicts.selectExpr(
        REF,
        f"coalesce(__cf_reasons, {resolved(job.run_id, 'replayed')}) AS reason",
        "__cf_rules AS rule_name",
        "__cf_reasons AS error_reason",
        f"{blank} AS record_payload",
    )
    stage = job.ledger.next_stage()
    with ThreadPoolExecutor() as pool:
        staged = pool.submit(stage_amendments, job, amendments, stage)
        state = job.kept.settle(write.state, parts, settled, stage).copy()
    closing = Closing(aftermath={"run": job.run_id, "amendments": staged.result()})
    state.pop("ahead")
    if "ahead" in job.ledger.state:
        state["ahead"] = job.ledger.state["ahead"]
    outcome.skip_reason = None
    job.commit(replace(write, state=state, rejected=None), closing)
