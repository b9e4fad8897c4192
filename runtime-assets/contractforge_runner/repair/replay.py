"""`repair replay`: the rejected records go through today's contract, in one commit."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ..commit.closing import Closing
from ..engine.frames import pinned, release, totals
from ..errors import PreparationError
from ..evidence.quarantine import REF, with_reasons
from ..plan.job import JobPlan
from ..plan.quality import QualityRule
from ..plan.repair import PART
from ..writing.ahead import without_stored
from .aftermath import EARLIER, resolved, stage_amendments
from .job import Job, Write, last_wins
from .records import earlier_rows, in_order, kept_rows, like_table
from .staleness import flag_overtaken


def replay(job: Job) -> None:
    state = job.ledger.state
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
    try:
        loader = job.loader(_row_by_row(last_wins(job.plan)), lambda write: _commit(job, write, tried, every))
        loader.load(flag_overtaken(job, every), set(job.plan["changes"]["derived"]), state, job.begin())
    finally:
        release(every)


def _replayable(job: Job, problems: list[str]) -> Iterator[tuple[DataFrame, DataFrame]]:
    """Records and their rows. Those that today's contract can't prepare stay, and the others go on without them."""
    state = job.ledger.state
    settled = job.kept.settled(state)
    sources = [(records, kept_rows) for records in job.kept.waiting(state)]
    for records, prepared in [*earlier_rows(job, problems), *sources]:
        try:
            rows = like_table(job, in_order(prepared(job, records)))
        except PreparationError as error:
            problems.append(f"{records.count()} record(s) can't be replayed. {job.record.tell(error)}")
            continue
        yield (
            records,
            rows if settled is None or not _explodes(job.plan) else rows.join(settled, [REF, PART], "left_anti"),
        )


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
    spark, outcome = job.spark, write.outcome
    failed = spark.createDataFrame([], f"{REF} STRING, {PART} STRING, __cf_rules STRING, __cf_reasons STRING")
    if write.rejected:
        failed = with_reasons(*write.rejected[:2]).select(failed.columns)
        outcome.rows_read -= write.rejected[2]
    verdicts = pinned(tried.distinct().join(failed.dropDuplicates([REF]), REF, "left"))
    passed, earlier = "__cf_rules IS NULL", f"startswith({REF}, '{EARLIER}')"
    conditions = {"resolved": passed, "failed": f"NOT {passed}", "earlier": f"{passed} AND {earlier}"}
    found = totals(verdicts, {name: f"count(CASE WHEN {sql} THEN 1 END)" for name, sql in conditions.items()})
    job.report({"rows_resolved": found["resolved"], "rows_still_rejected": found["failed"]})
    if not job.executes:
        return
    job.report({"earlier_rows_resolved": found["earlier"]})
    stage = job.ledger.next_stage()
    whole = verdicts.where(passed).select(REF, F.lit(None).cast("string").alias(PART))
    items = every.join(verdicts.where(f"NOT {passed}"), REF, "left_semi").select(REF, PART).where(f"{PART} <> ''")
    parts = (
        whole.unionByName(items.join(failed, [REF, PART], "left_anti"))
        if found["failed"] and _explodes(job.plan)
        else whole
    )
    amendments = verdicts.selectExpr(
        REF,
        f"coalesce(__cf_reasons, {resolved(job.run_id, 'replayed')}) AS reason",
        "__cf_rules AS rule_name",
        "__cf_reasons AS error_reason",
        "CAST(NULL AS STRING) AS record_payload",
    )
    closing = Closing(aftermath={"run": job.run_id, "amendments": stage_amendments(job, amendments, stage)})
    outcome.skip_reason = None
    if write.proposal and job.plan["write"]["blind"]:
        ranges, load_time = write.state.get("reloaded", []), job.plan["write"]["loadTime"]
        write = replace(write, proposal=without_stored(write.proposal, job.target, ranges, load_time))
    job.commit(replace(write, state=job.kept.settle(write.state, parts, stage), rejected=None), closing)
