"""What comes of an inspection, a comparison or a history. Each is plain data, and can be pickled."""

import html
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas
from numpy.typing import NDArray

from ._files import save
from ._options import Path

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Standing = Literal["below_limit", "needs_review", "limit_reached"]

# The fields of the command's JSON, so that a frame without rows has its columns too.
EXTENT = "start_sample end_sample start_m end_m channels"
STRETCH = f"{EXTENT} reason advice"
SPLICE = "number position_m base_m length_m change_m uncertainty_m"
VERDICT = "name asset status percent_of_limit value at_most limit unit comparison window_m start_m end_m needs_review citation"
CHANGE = "status remark growth name class channels base_at base_m base_ids base_amplitude new_at new_m new_ids new_amplitude after_splice metres_after_splice"
RUN = "number date file sha256 simulated inspector length_m findings not_assessed"
TRACK = "name position_m first_seen last_seen trend growth seen"
TREND = "name status trend limit unit per_year reached_on earliest latest"
# Those that hold no numbers. The others are floats where all rows lack them.
TEXT = (
    "advice asset base_ids channels citation class comparison date earliest file first_seen inspector "
    "last_seen latest name nearest_class needs_review new_ids reached_on reason remark seen sha256 "
    "status trend unit"
)

SHOWN_ROWS = 20
STANDINGS = {
    "below_limit": "All rules are below their limits.",
    "needs_review": "A rule needs review; this is not a pass.",
    "limit_reached": "A limit is reached.",
    None: "No rules were given, so there is no verdict.",
}


def frame(records: list[dict[str, Any]], columns: str | list[str]) -> pandas.DataFrame:
    """A missing number is NaN, and channels have spaces between, as in a findings file."""
    table = pandas.DataFrame(
        records, columns=columns.split() if isinstance(columns, str) else columns
    )
    if "channels" in table:
        table["channels"] = table["channels"].map(" ".join)
    return table.astype(
        {name: float for name in table if name not in TEXT.split() and table[name].isna().all()}
    )


class Result:
    """`standing` is the worst outcome of any rule, and `record` what the command prints with --json."""

    def __init__(self, facts: dict[str, Any], report: str | None, inputs: Sequence[str]) -> None:
        self._facts, self._report, self._inputs = facts, report, inputs
        self.record: dict[str, Any] = facts["record"]
        self.standing: Standing | None = facts["standing"]
        self.summary: str = facts["summary"]
        self.simulated: bool = facts["simulated"]
        self.notes: list[str] = facts["notes"]

    def save_report(self, path: Path, *, force: bool = False) -> None:
        """Writes the HTML report. Without `force`, that replaces only an earlier report."""
        if self._report is None:
            raise ValueError("a report needs traces=True")
        save("report", self._report.encode(), path, self._inputs, force)

    def _lines(self) -> list[str]:
        mark = ["Simulated; not a measurement."] if self.simulated else []
        notes = [f"Read as: {'; '.join(self.notes)}."] if self.notes else []
        return [
            *mark,
            *self.summary.splitlines(),
            STANDINGS[self.standing],
            *self._facts["warnings"],
            *notes,
        ]

    def _tables(self) -> Iterator[tuple[str, pandas.DataFrame]]:
        for table in self._facts["tables"]:
            rows = table["rows"]
            more = f" (the first {SHOWN_ROWS} of {len(rows)})" if len(rows) > SHOWN_ROWS else ""
            if rows:
                yield (
                    table["title"] + more,
                    pandas.DataFrame(rows[:SHOWN_ROWS], columns=table["head"]),
                )

    def __repr__(self) -> str:
        tables = [f"{title}:\n{table.to_string(index=False)}" for title, table in self._tables()]
        lines = "\n".join([*self._lines(), *tables])
        # A name from a file mustn't steer the terminal.
        return "".join(it if it.isprintable() or it == "\n" else "\ufffd" for it in lines)

    def _repr_html_(self) -> str:
        with pandas.option_context("display.max_colwidth", None):
            tables = [
                f"<h4>{title}</h4>{table.to_html(index=False, border=0)}"
                for title, table in self._tables()
            ]
        lines = "<br>".join(map(html.escape, self._lines()))
        return f'<div class="tex2jax_ignore mathjax_ignore"><p>{lines}</p>{"".join(tables)}</div>'


class Inspection(Result):
    """An inspected recording. No finding is not proof of no damage: read `not_assessed` too."""

    def __init__(
        self,
        facts: dict[str, Any],
        report: str | None,
        inputs: Sequence[str],
        traces: NDArray[np.float32],
    ) -> None:
        super().__init__(facts, report, inputs)
        self._traces = traces

    @cached_property
    def findings(self) -> pandas.DataFrame:
        """With the columns of a findings file. With its `class` corrected, it serves as labels."""
        return frame(self.record["findings"], self._facts["columns"])

    @cached_property
    def not_assessed(self) -> pandas.DataFrame:
        """Where damage could have gone unseen, and why."""
        return frame(self.record["not_assessed"], STRETCH)

    @cached_property
    def indications(self) -> pandas.DataFrame:
        """What came just short of the threshold."""
        return frame(self.record["indications"], f"{EXTENT} snr")

    @cached_property
    def splices(self) -> pandas.DataFrame:
        """A belt's splices."""
        return frame(self.record["splices"], SPLICE)

    @cached_property
    def verdicts(self) -> pandas.DataFrame:
        """One for each asset and rule."""
        return frame(self.record.get("rules", []), VERDICT)

    def save_findings(self, path: Path, *, force: bool = False) -> None:
        """Writes the findings file, as they were found."""
        save("findings", self._facts["findings"].encode(), path, self._inputs, force)

    def plot(
        self, start: float | None = None, end: float | None = None, *, raw: bool = False
    ) -> "Figure":
        """The cleaned or `raw` channels, with the findings and what wasn't assessed."""
        from . import _plots

        if self._report is None:
            raise ValueError("a plot needs traces=True")
        return _plots.inspection(self._facts, self._traces, start, end, raw)


class Comparison(Result):
    """Two compared runs."""

    @cached_property
    def changes(self) -> pandas.DataFrame:
        """What became of each place that either run has a finding at, the worst first."""
        return frame(self.record["changes"], CHANGE)

    @cached_property
    def not_assessed(self) -> pandas.DataFrame:
        """Where damage could have gone unseen in the new run."""
        return frame(self.record["new"]["not_assessed"], STRETCH)

    @cached_property
    def splices(self) -> pandas.DataFrame:
        """A belt's splices, with their changes of length."""
        return frame(self.record["splices"], SPLICE)

    @cached_property
    def verdicts(self) -> pandas.DataFrame:
        """One for each rule, on the new run."""
        return frame(self.record.get("rules", []), VERDICT)

    def plot(self) -> "Figure":
        """Each change's amplitude along the new run."""
        from . import _plots

        return _plots.comparison(self._facts)


class History(Result):
    """An asset from its first run to its latest."""

    @cached_property
    def runs(self) -> pandas.DataFrame:
        """By date."""
        return frame(self.record["runs"], RUN)

    @cached_property
    def defects(self) -> pandas.DataFrame:
        """Those that are growing first. `seen` has an entry for each run that shows one."""
        return frame(self.record["defects"], TRACK)

    @cached_property
    def splices(self) -> pandas.DataFrame:
        """By name."""
        return frame(self.record["splices"], TRACK)

    @cached_property
    def trends(self) -> pandas.DataFrame:
        """One for each rule."""
        return frame(self.record.get("rules", []), TREND)

    def plot(self) -> "Figure":
        """Each defect's size over the years."""
        from . import _plots

        return _plots.history(self._facts)
