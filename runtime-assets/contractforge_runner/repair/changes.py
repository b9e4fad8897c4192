"""Compares the plan with the contract that wrote the table, and carries out the plan's verdict on each difference."""

import json
from collections import Counter
from dataclasses import replace

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from ..engine.columns import folded, literal, quoted
from ..engine.frames import totals
from ..errors import PreparationError, WriteRefusedError
from ..evidence.outcome import Outcome
from ..plan.changes import WRITTEN_BY, ChangeVerdict, Writer
from ..plan.job import JobPlan
from ..plan.preparation import DELETES
from ..prepare.steps import prepare, with_faults
from ..quality.uniqueness import repeated_keys
from ..writing.change import Change, Counts
from ..writing.modes import Proposal
from ..writing.row_hash import hash_inputs, row_hash
from ..writing.schema_policy import Evolution
from ..writing.target import GENERATION
from .job import Job, Write
from .replacement import Blank, drop_interim_columns, replacing
from .retyping import retyped

_REBUILD = "Undo the change, or load the source afresh with `repair rebuild`."


def remember(job: Job) -> None:
    """The next commit notes that this contract wrote the table."""
    job.target.remember(WRITTEN_BY, json.dumps(job.plan["changes"]["writer"], sort_keys=True))


def carry_out(job: Job) -> None:
    """Stops the run, or leaves the table as this contract would have written it. A dry run only checks."""
    target, plan = job.target, job.plan
    if job.executes:
        drop_interim_columns(job)
    noted = target.properties.get(WRITTEN_BY)
    if noted and json.loads(noted) == plan["changes"]["writer"]:
        return
    remember(job)
    if target.schema is None:
        return
    before: Writer = json.loads(noted) if noted else _adopted(job)
    verdicts = _verdicts(plan, before, target.properties.get(GENERATION, ""))
    for what, verdict in verdicts:
        if verdict["action"] == "refuse" and target.has_rows:
            raise WriteRefusedError(f"Nothing was written to {target.label}. {what} {verdict['reason']}")
    stored = target.read(target.schema)
    rows = retyped(job, stored, before["types"] if noted else None)
    actions = {verdict["action"] for _, verdict in verdicts}
    rekeyed = any(rows.schema[name] != stored.schema[name] for name in rows.columns if name.lower() in _keys(plan))
    if target.has_rows and (actions & {"check", "convert"} or rekeyed):
        _check_keys(job, rows, " ".join(what for what, _ in verdicts))
    if "convert" in actions and target.has_rows:
        _convert(job, rows.drop(*(name for _, verdict in verdicts for name in verdict.get("drops", []))))
    elif rows is not stored:
        _rewrite(job, rows)


def _adopted(job: Job) -> Writer:
    """A table that doesn't say what wrote it is taken to fit the contract, unless its last load had another mode."""
    now = job.plan["changes"]["writer"]
    runs = job.spark.table(job.evidence.table("runs").name)
    loads = runs.where(f"target_table = {literal(job.target.label)} AND write_committed")
    mode = totals(loads, {"mode": "max_by(mode, finished_at_utc)"})["mode"]
    return {**now, "mode": mode if mode in job.plan["changes"]["fromMode"] else now["mode"]}


def _keys(plan: JobPlan) -> set[str]:
    return folded(plan["write"]["keys"])


def _verdicts(plan: JobPlan, before: Writer, generation: str) -> list[tuple[str, ChangeVerdict]]:
    """Each difference as a sentence, with the verdict on it."""
    changes, now = plan["changes"], plan["changes"]["writer"]
    found: list[tuple[str, ChangeVerdict | None]] = []
    if before["mode"] != now["mode"]:
        found.append((f"mode was {before['mode']}, and is now {now['mode']}.", changes["fromMode"][before["mode"]]))
    elif before["keys"] != now["keys"]:
        was, are = ", ".join(before["keys"]), ", ".join(now["keys"])
        found.append((f"merge_keys were ({was}), and are now ({are}).", changes.get("fromKeys")))
    # With a new generation, the contract itself says where to go on.
    if generation == plan["progress"]["generation"]:
        if before["follows"] not in changes["goesOnFrom"]:
            was, by = (each["follows"] or "nothing" for each in (before, now))
            found.append((f"Progress was kept by {was}, and now is by {by}.", changes.get("fromProgress")))
        elif before["source"] != now["source"]:
            found.append((f"The source was {before['source']}, and is now {now['source']}.", changes.get("fromSource")))
    return [(what, verdict) for what, verdict in found if verdict]


def _check_keys(job: Job, rows: DataFrame, what: str) -> None:
    keys = job.plan["write"]["keys"]
    if not keys:
        return
    if job.plan["write"]["action"] == "version" and "is_current" in rows.columns:
        rows = rows.where("is_current")
    if missing := [key for key in keys if key.lower() not in folded(rows.columns)]:
        fault = f"The stored rows have no column '{missing[0]}'"
    elif keyless := rows.where(" OR ".join(f"{quoted(key)} IS NULL" for key in keys)).count():
        fault = f"{keyless} stored row(s) have NULL in a key"
    elif repeated := repeated_keys(rows, job.target.row_count, keys):
        fault = f"{repeated} key(s) stand in more than one stored row"
    else:
        return
    raise WriteRefusedError(f"Nothing was written to {job.target.label}. {what} {fault}. {_REBUILD}".replace("  ", " "))


def _convert(job: Job, rows: DataFrame) -> None:
    """The new mode loads the stored rows as it would load them into a new table. No rule judges them again."""
    plan, count = job.plan.copy(), rows.count()
    plan["quality"] = {**plan["quality"], "rules": [], "needs": []}
    plan["quality"].pop("maxQuarantined", None)
    plan.pop("deduplicate", None)

    def handle(write: Write) -> None:
        if write.proposal is None or write.proposal.change.counts.inserted != count:
            raise WriteRefusedError(
                f"Nothing was written to {job.target.label}. mode: {plan['write']['mode']} would reject or delete "
                f"some of the {count} stored row(s). {_REBUILD}"
            )
        _commit(job, write)

    steps = plan["preparation"][len(plan["preparation"]) - plan["changes"]["modeSteps"] :]
    steps = [*(step for step in plan["preparation"] if step["op"] == "deletes"), *steps]
    rows, state = rows.selectExpr("*", f"false AS {DELETES}"), job.ledger.state
    try:
        job.loader(plan, handle, Blank(job.target)).load(
            prepare(with_faults(rows), steps)[0], _derived(plan), state, Outcome()
        )
    except PreparationError as error:
        raise WriteRefusedError(f"The stored rows can't take the new mode. {error} {_REBUILD}") from error


def _derived(plan: JobPlan) -> set[str]:
    return set(plan["changes"]["derived"])


def _rewrite(job: Job, rows: DataFrame) -> None:
    """A value's text changes with its type, and so does its `row_hash`."""
    write, schema, state = job.plan["write"], rows.schema, job.ledger.state
    if "hash" in write and "row_hash" in rows.columns:
        inputs = hash_inputs(
            [f for f in schema if f.name.lower() not in write["control"]], write["hash"], _derived(job.plan)
        )
        rows = rows.withColumn("row_hash", F.expr(row_hash(inputs)))
    _commit(job, Write(Outcome(), state, Proposal(Evolution(schema, []), Change(Counts(), rows), None), None))


def _commit(job: Job, write: Write) -> None:
    assert write.proposal is not None
    if not job.executes:
        # The rest of a dry run sees the table as it would be.
        job.target.rehearse(write.proposal.evolution.schema, write.proposal.change.rows)
        return
    # The rows are the table's own, so the run has neither read nor written them.
    outcome = replace(write.outcome, rows_read=0, results=[], dropped=Counter())
    job.record.outcomes.append(outcome)
    uncounted = replace(write.proposal, change=replace(write.proposal.change, counts=Counts()))
    proposal, closing = replacing(job, uncounted)
    job.commit(Write(outcome, write.state, proposal, None), closing)
