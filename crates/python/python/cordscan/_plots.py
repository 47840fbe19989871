"""Results, drawn with matplotlib."""

import datetime
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from numpy.typing import NDArray

AXES = {"m": "position (m)", "s": "time (s)", "sample": "sample"}
BLUE, RED, ORANGE, GREY = "#1f4e79", "#d7301f", "#e69f00", "#8c8c8c"
STATUSES = {
    "unchanged": (GREY, "."),
    "not_found": (BLUE, "x"),
    "not_assessed": ("black", "s"),
    "grown": (ORANGE, "^"),
    "new": (RED, "o"),
}
# About twice a figure's pixels across.
COLUMNS = 2400
NAMED_LANES = 32


def _figure(facts: dict[str, Any], title: str, height: float = 4) -> tuple[Figure, Axes]:
    figure, axes = plt.subplots(figsize=(11, height), layout="constrained")
    mark = " (simulated)" if facts["simulated"] else ""
    axes.set_title(title + mark, loc="left", parse_math=False)
    return figure, axes


def inspection(
    facts: dict[str, Any],
    traces: NDArray[np.float32],
    start: float | None,
    end: float | None,
    raw: bool,
) -> Figure:
    """Each column of the picture keeps its lowest and its highest sample, so no peak is lost."""
    record, lanes, (first, width) = facts["record"], facts["lanes"], facts["bins"]
    bins = traces.reshape(-1, len(lanes), 2, 2)[:, :, 0 if raw else 1]
    along = first + width * np.arange(len(bins))
    start, end = first if start is None else start, along[-1] if end is None else end
    shown = np.flatnonzero((along >= start - width) & (along <= end + width))
    if not len(shown):
        raise ValueError(f"the run has nothing from {start} to {end}")
    cuts = np.arange(0, len(shown), -(-len(shown) // COLUMNS))
    low = np.ma.masked_invalid(np.fmin.reduceat(bins[shown, :, 0], cuts))
    high = np.ma.masked_invalid(np.fmax.reduceat(bins[shown, :, 1], cuts))
    centres = np.ma.median(low + high, axis=0) / 2  # type: ignore[no-untyped-call]
    reach = np.ma.maximum(high - centres, centres - low).filled(0).max() or 1.0

    title = f"{record['file']}: {len(record['findings'])} findings"
    figure, axes = _figure(facts, title, min(2.5 + 0.3 * len(lanes), 10))
    for lane in range(len(lanes)):
        band = [lane - (side[:, lane] - centres[lane]) / reach for side in (low, high)]
        axes.fill_between(along[shown][cuts], *band, color=BLUE, linewidth=0.5, zorder=2)

    keys = []
    for key, label, colour, hatch in (
        ("not_assessed", "not assessed", GREY, "///"),
        ("findings", "finding", RED, None),
    ):
        style: dict[str, Any] = {
            "facecolor": (colour, 0.25),
            "edgecolor": (colour, 0.7),
            "hatch": hatch,
            "linewidth": 0.8,
        }
        for lane, (asset, channel) in enumerate(lanes):
            own = [
                place
                for it, place in zip(record[key], facts["places"][key], strict=True)
                if channel in it["channels"]
                or (not it["channels"] and it.get("asset", asset) == asset)
            ]
            axes.broken_barh([(a, b - a) for a, b in own], (lane - 0.5, 1), **style)
        keys.append(Patch(label=label, **style))
    every = -(-len(lanes) // NAMED_LANES)
    axes.set_yticks(
        range(0, len(lanes), every), [name for _, name in lanes[::every]], parse_math=False
    )
    axes.set(xlabel=AXES[facts["unit"]], xlim=(start, end), ylim=(len(lanes), -1))
    axes.legend(
        handles=keys,
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=2,
        frameon=False,
        borderaxespad=0,
    )
    return figure


def comparison(facts: dict[str, Any]) -> Figure:
    record = facts["record"]
    figure, axes = _figure(facts, f"{record['new']['file']} against {record['base']['file']}")
    for status, (colour, marker) in STATUSES.items():
        points = []
        for change in (it for it in record["changes"] if it["status"] == status):
            at = change["new_at"]
            if at is None:
                at = (change["base_at"] - record["offset"]) * (-1 if record["reversed"] else 1)
            points.append((at, change["new_amplitude"] or change["base_amplitude"]))
        label = f"{len(points)} {status.replace('_', ' ')}"
        axes.plot(*np.array(points, float).reshape(-1, 2).T, marker, color=colour, label=label)
    axes.set(xlabel=f"{AXES[record['unit']]} in the new run", ylabel="amplitude", ylim=(0, None))
    figure.legend(loc="outside right upper", reverse=True, frameon=False)
    return figure


def history(facts: dict[str, Any]) -> Figure:
    record = facts["record"]
    figure, axes = _figure(facts, f"{len(record['defects'])} defects in {len(record['runs'])} runs")
    colours = {"growing": RED, "steady": GREY, "unknown": BLUE}
    for defect in reversed(record["defects"]):
        dates = np.array([datetime.date.fromisoformat(it["date"]) for it in defect["seen"]])
        sizes = np.array([it["size"] for it in defect["seen"]], float)
        axes.plot(dates, sizes, ".-", color=colours[defect["trend"]], linewidth=1)
        if defect["trend"] == "growing":
            axes.annotate(
                defect["name"],
                (dates[-1], sizes[-1]),
                (4, 0),
                textcoords="offset points",
                va="center",
            )
    axes.set(ylabel="size, at the first run's gain", ylim=(0, None))
    keys = [Patch(color=colour, label=trend) for trend, colour in colours.items()]
    figure.legend(handles=keys, loc="outside right upper", frameon=False)
    return figure
