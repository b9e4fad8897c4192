"""One watermark over one batch.

A run reads from the floor: the furthest value loaded, less the lookback. Rows before it are late. Every other row, be
it tied, rejected, dated in the future or without a value, is remembered, and passes only the first time that it comes.
"""

from collections.abc import Sequence
from dataclasses import replace

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from ..commit.stored import new_watermark
from ..engine.columns import WORKING_PREFIX, folded, quoted, require
from ..engine.frames import filtered_count, pinned, release, totals
from ..errors import SourceError, StateError
from ..evidence.outcome import Outcome
from ..plan.job import JobPlan
from ..plan.preparation import FAULTS
from ..plan.state import WatermarkState
from ..plan.watermark import WatermarkPlan
from ..prepare.steps import prepare
from ..quality.batch import Checked
from ..sources.reader import SUPPLIED
from ..writing.target import Target
from . import inherited
from .advance import advance, with_orders
from .fingerprint import fingerprint, hashed_types, ignored_columns
from .memory import REPEAT, Memory, lines, with_repeats
from .scale import Scale

_RESET = "Set a new extensions.aws.progress.generation, and start_after to where loading should resume."
_ROW = f"{WORKING_PREFIX}row"


class Watermark:
    """Call `identify` on the source's rows, `admit` once they have the watermark's columns, and then `after`."""

    def __init__(
        self, plan: WatermarkPlan, stored: WatermarkState | None, job: JobPlan, target: Target, memory: Memory
    ) -> None:
        if (
            stored
            and stored["columns"]
            and (_lower(stored["columns"]), stored["descending"]) != (_lower(plan["columns"]), plan["descending"])
        ):
            columns = ", ".join(stored["columns"])
            raise StateError(f"{plan['field']}: progress is stored for another column or order ({columns}). {_RESET}")
        self._plan = plan
        self._job = job
        self._target = target
        self._memory = memory
        self._is_first = stored is None
        self.stored = stored or new_watermark(plan["columns"], plan["descending"], plan.get("startAfter"))
        # The source's own watermark comes before preparation, and a contract may have both.
        self._is_sources = plan is job["progress"].get("sourceWatermark")
        prefix = f"{WORKING_PREFIX}{'source_' if self._is_sources else ''}"
        self._print, self._earlier_print, self._prefix = f"{prefix}print", f"{prefix}earlier_print", f"{prefix}mark"
        self._hashed: dict[str, str] = {}
        self._lost: list[str] = []
        self._scale = Scale(plan, self.stored["types"], self.stored["orders"])
        self._mark: list[str] = []
        self._held: DataFrame | None = None
        self._window: DataFrame | None = None
        self._fresh: DataFrame | None = None
        self._remembered: DataFrame | None = None

    def narrow(self, rows: DataFrame) -> DataFrame:
        """Leave out rows before the floor, in a form that the source can apply itself."""
        bound, start = self._plan.get("bound"), self.stored["floor"] or self.stored["after"]
        kinds = {field.name.lower(): field.dataType.simpleString() for field in rows.schema}
        kind = kinds.get(bound["name"].lower()) if bound else None
        if not (bound and start and kind) or (bound["converted"] and [kind] != list(self.stored["types"][:1])):
            return rows
        others = self._plan["columns"][1:]
        scale = Scale(self._plan, [kind, *("void" for _ in others)], [*self.stored["orders"][:1], None])
        column = quoted(bound["name"])
        test = scale.at_source(column, start[0])
        return rows.where(f"{test} OR {column} IS NULL") if test else rows

    def identify(self, rows: DataFrame) -> DataFrame:
        """Fingerprint the rows as the source gave them, so that a change of the contract makes none look new."""
        if SUPPLIED in rows.columns and self._is_sources:
            own = earlier = f"coalesce({SUPPLIED}.print, xxhash64({FAULTS}))"
        else:
            self._hashed = hashed_types(rows, ignored_columns(rows.sparkSession, self._plan), self._plan.get("only"))
            before = self.stored["hashed"] or self._hashed
            self._lost = [name for name in before if name not in self._hashed]
            if self._plan["remembers"] != "read":
                # Rows of earlier reads stay remembered, and they may have columns that these lack.
                self._hashed = {**before, **self._hashed}
            own, earlier = fingerprint(rows, self._hashed), fingerprint(rows, before)
            if (names := self.stored.get("inheritedColumns")) is not None:
                self._lost = [name for name in names if name.lower() not in folded(rows.columns)]
                earlier = inherited.database_fingerprint(rows, names) if names and not self._lost else own
        if earlier == own:
            self._earlier_print = self._print
        prints = {self._earlier_print: earlier, self._print: own}
        return rows.selectExpr("*", *(f"{sql} AS {name}" for name, sql in prints.items()))

    def admit(self, rows: DataFrame, outcome: Outcome) -> DataFrame | None:
        """The rows that no run has dealt with, or None if there are known to be none. The others are counted."""
        rows = self._marked(rows)
        stored, scale, mark = self.stored, self._scale, self._own_mark
        limits = [scale.stored(each) for each in (stored["floor"], stored["after"]) if each]
        if self._is_first and not limits and not self._is_sources:
            # Nothing can be late or repeated, so the rows that the loader pins will do.
            return rows
        late = self._late(mark)
        # A late row is held as one NULL, which is enough to count it.
        self._held = pinned(rows.selectExpr(f"IF({late}, NULL, struct(*)) AS {_ROW}") if limits else rows)
        window = self._held.where(f"{_ROW} IS NOT NULL").select(f"{_ROW}.*") if limits else self._held
        self._window, judged = window, self._judged(window)
        dropped = self._held.where(f"{_ROW} IS NULL" if limits else "false").selectExpr(f"boolean(NULL) AS {REPEAT}")
        found = totals(
            judged.select(REPEAT).union(dropped),
            {
                "late": f"count_if({REPEAT} IS NULL)",
                "unchanged": f"count_if({REPEAT})",
                "fresh": f"count_if(NOT {REPEAT})",
                "readable": " AND ".join(["true", *map(scale.known, limits)]),
                "stuck": scale.future(limits[0], days=1) if stored["floor"] else "false",
            },
        )
        if found["stuck"]:
            raise StateError(f"{self._plan['field']}: the watermark lies in the future, so no row would load. {_RESET}")
        if not found["readable"]:
            raise SourceError(
                f"{self._plan['field']}: '{'|'.join(stored['floor'] or stored['after'] or [])}' is not a "
                f"{', '.join(scale.types)}, as the watermark is. {_RESET}"
            )
        outcome.dropped.update(late=found["late"], unchanged=found["unchanged"], filtered=filtered_count(self._held))
        # A source's first load goes ahead even without rows, so that the table exists for those that read it.
        if found["fresh"] or (self._is_sources and self._target.schema is None):
            self._fresh = judged.where(f"NOT {REPEAT}").drop(REPEAT) if found["unchanged"] else window
        return self._fresh

    def after(self, checked: Checked | None) -> WatermarkState:
        """The state once the batch is committed. `checked` is None if no row came as far as the rules."""
        stored, window, rejected = self.stored, self._window, checked.rejected if checked else None
        is_inherited = "inheritedMarks" in stored or "inheritedColumns" in stored
        if window is None and checked:
            window = checked.rows
        elif window is None or not (self._fresh or self._is_first or is_inherited or self._is_rehashed):
            return stored
        valid = checked.accepted if checked else None
        if self._is_sources:
            # Rows that the contract filters out move the source's watermark too.
            valid = self._fresh
            if valid and rejected:
                valid = valid.join(rejected.select(self._print), self._print, "left_anti")
        scale = with_orders(self._scale, valid, self._own_mark) if valid else self._scale
        state = advance(scale, valid, self._mark, stored) if valid else stored.copy()
        state = {
            **state,
            "columns": self._plan["columns"],
            "types": scale.types,
            "orders": scale.orders,
            "hashed": self._hashed,
        }
        state = _without_inheritance(state, keeps_marks=not self._plan["rereads"] and state["floor"] == stored["floor"])
        self.stored, self._scale = state, scale
        return self._memory.keep(self._to_remember(window, rejected), state)

    def release(self) -> None:
        if self._held is not None:
            release(self._held)

    @property
    def _own_mark(self) -> list[str]:
        return self._mark[: len(self._plan["columns"])]

    @property
    def _is_rehashed(self) -> bool:
        return self._earlier_print != self._print

    def _marked(self, rows: DataFrame) -> DataFrame:
        """Copy the watermark's values into working columns, and settle how they compare."""
        plan, stored = self._plan, self.stored
        if SUPPLIED in rows.columns and self._is_sources:
            values = [f"{SUPPLIED}.text", f"{SUPPLIED}.spelled"]
        else:
            require(rows, plan["columns"], plan["field"])
            values = [quoted(name) for name in plan["columns"]]
        self._mark = [f"{self._prefix}{n}" for n in range(len(values))]
        rows = rows.selectExpr("*", *(f"{value} AS {name}" for value, name in zip(values, self._mark, strict=True)))
        rows = rows.drop(SUPPLIED)
        follows_text = stored["value"] and list(stored["types"]) in ([], ["string"])
        if "conversion" in plan and _types(rows, self._mark[:1]) == ["string"] and not follows_text:
            rows = _converted(rows, self._mark[0], plan)
        types = _types(rows, self._own_mark)
        for name, kind in zip(plan["columns"], types, strict=True):
            if "<" in kind:
                raise SourceError(f"{plan['field']}: '{name}' is a {kind}. Choose a number, date, timestamp or text.")
        scale = Scale(plan, types, [])
        orders = dict(enumerate(stored["orders"]))
        scale = replace(scale, orders=[orders.get(n) if n in scale.undeclared else None for n in range(len(types))])
        start = stored["value"] or stored["after"]
        self._scale = with_orders(scale, _one_row(rows.sparkSession), scale.stored(start)) if start else scale
        return rows

    def _late(self, mark: Sequence[str]) -> str:
        scale, floor, after = self._scale, self.stored["floor"], self.stored["after"]
        tests = [f"{scale.beyond(scale.stored(floor), mark)}"] if floor else []
        tests += [f"NOT {scale.beyond(mark, scale.stored(after))}"] if after else []
        return f"({scale.known(mark)} AND ({' OR '.join(tests) or 'false'}))"

    def _judged(self, window: DataFrame) -> DataFrame:
        """The rows from the floor on, with `REPEAT`."""
        stored, scale, mark, plan = self.stored, self._scale, self._own_mark, self._plan
        self._remembered = remembered = self._memory.recall(stored)
        hashed, assumed = self._earlier_print, ["false"]
        if "inheritedMarks" in stored and self._target.schema and plan["remembers"] != "rejected":
            table = self._target.read(self._target.schema)
            table = table.where(f"NOT {self._late(scale.parse([quoted(name) for name in plan['columns']]))}")
            hashed, remembered = inherited.loaded_rows(window, table, self._job)
            assumed += [inherited.left_out(scale, mark, stored["inheritedMarks"], self._job)] * plan["rereads"]
        if (
            stored["after"]
            and plan["rereads"]
            and self._target.has_rows
            and (self._is_first or "inheritedColumns" in stored)
        ):
            # Whatever loaded the rows up to the starting point is taken to have loaded those without a value.
            assumed.append(f"NOT {scale.known(mark)}")
        if self._lost and remembered and plan["remembers"] == "read" and self._job["write"]["blind"]:
            assumed.append(self._by_count(window, remembered))
        judged = with_repeats(window, hashed, remembered) if remembered else window.withColumn(REPEAT, F.lit(False))
        return judged.withColumn(REPEAT, F.expr(" OR ".join([REPEAT, *assumed])))

    def _by_count(self, window: DataFrame, remembered: DataFrame) -> str:
        """Fingerprints are no use once a column has gone. If no row has come since, none is needed."""
        value = self.stored["value"]
        old = f"NOT {self._scale.beyond(self._own_mark, self._scale.stored(value))}" if value else "true"
        if window.where(old).count() != remembered.count():
            raise StateError(
                f"The source no longer has {', '.join(self._lost)}, so rows at the watermark can't be told from those "
                f"already appended. {_RESET}"
            )
        return old

    def _to_remember(self, window: DataFrame, rejected: DataFrame | None) -> DataFrame:
        remembers, mark = self._plan["remembers"], self._own_mark
        new = window if remembers != "rejected" else rejected or window.where("false")
        kept = lines(new.where(f"NOT {self._late(mark)}"), self._print, mark)
        if remembers == "read" or self._remembered is None:
            return kept
        earlier_mark = self._scale.parse([f"mark[{n}]" for n in range(len(mark))])
        carried = self._remembered.where(f"NOT {self._late(earlier_mark)}")
        return kept.union(carried.join(new.selectExpr(f"{self._earlier_print} AS print"), "print", "left_anti"))


def _lower(names: Sequence[str]) -> list[str]:
    return [name.lower() for name in names]


def _types(rows: DataFrame, names: Sequence[str]) -> list[str]:
    kinds = [rows.schema[name].dataType.simpleString() for name in names]
    return ["string" if kind == "void" else kind for kind in kinds]


def _one_row(spark: SparkSession) -> DataFrame:
    return spark.range(0, 1, numPartitions=1)


def _converted(rows: DataFrame, mark: str, plan: WatermarkPlan) -> DataFrame:
    """Read the mark as its declared type, without touching the row."""
    name = quoted(plan["columns"][0])
    alone = rows.selectExpr(f"struct(*) AS {_ROW}", f"{mark} AS {name}", f"'' AS {FAULTS}")
    kept = [f"{_ROW}.{quoted(each)}" for each in rows.columns if each != mark]
    return prepare(alone, plan["conversion"])[0].selectExpr(*kept, f"{name} AS {mark}")


def _without_inheritance(state: WatermarkState, *, keeps_marks: bool) -> WatermarkState:
    """A source that gives rows once hasn't shown those at the floor again, so there the table must still tell."""
    state = state.copy()
    state.pop("inheritedColumns", None)
    if not keeps_marks:
        state.pop("inheritedMarks", None)
    return state
