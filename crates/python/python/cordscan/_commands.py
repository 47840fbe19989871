"""The command's jobs, on paths, arrays and data frames. Their keywords are its flags."""

import json
import warnings
from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
import pandas

from . import _native, _options
from ._files import Model, Profile
from ._inputs import AXES, Inputs, Recording, Table
from ._jobs import Progress, watched
from ._options import Path
from ._results import Comparison, History, Inspection


def read(
    recording: Recording,
    *,
    n_jobs: int | None = None,
    progress: Progress = False,
    **options: Unpack[_options.Read],
) -> pandas.DataFrame:
    """A column for each channel, with NaN for a missing sample.

    The index is `position_m` or `time_s`, if the recording has either. `attrs` has the channels'
    `units`, any even `step`, `notes` on how it was read, and whether it is `simulated`.
    """
    with Inputs() as inputs, watched(n_jobs, progress, "rows") as job:
        source, flags = inputs.recording(recording, "array"), inputs.flags(options, _options.Read)
        found, samples, places = _native.read(source, flags, job)
    facts = _facts(found, inputs)
    units = dict(facts["channels"])
    frame = pandas.DataFrame(
        samples.reshape(-1, len(facts["channels"])),
        columns=[name for name, _ in facts["channels"]],
        copy=False,
    )
    if facts["unit"] in AXES:
        along = places if facts["step"] is None else facts["step"] * np.arange(len(frame))
        frame.index = pandas.Index(along, name=AXES[facts["unit"]])
    frame.attrs = {"units": units} | {key: facts[key] for key in ("step", "notes", "simulated")}
    return frame


def inspect(
    recording: Recording,
    *,
    traces: bool = True,
    n_jobs: int | None = None,
    progress: Progress = False,
    **options: Unpack[_options.Inspect],
) -> Inspection:
    """Finds the damage in a recording, and judges it by any `rules`.

    An array's samples run along its longer side. Without `traces` it is quicker, and there is no plot
    or report. `progress` is True, or a function that is told the rows so far.
    """
    with Inputs() as inputs, watched(n_jobs, progress, "rows") as job:
        source, flags = (
            inputs.recording(recording, "array"),
            inputs.flags(options, _options.Inspect),
        )
        facts, report, drawn = _native.inspect(source, flags, traces, job)
    return Inspection(_facts(facts, inputs), report, inputs.files, drawn)


def compare(
    base: Recording,
    new: Recording,
    *,
    n_jobs: int | None = None,
    progress: Progress = False,
    **options: Unpack[_options.Compare],
) -> Comparison:
    """Says what is new or has grown since an earlier run of the same belt or rope."""
    with Inputs() as inputs, watched(n_jobs, progress, "rows") as job:
        runs = inputs.recording(base, "base"), inputs.recording(new, "new")
        facts, report = _native.compare(*runs, inputs.flags(options, _options.Compare), job)
    return Comparison(_facts(facts, inputs), report, inputs.files)


def history(register: Path, *, rules: Path | None = None, n_jobs: int | None = None) -> History:
    """Follows each defect through the runs that `inspect` has added to a register."""
    with Inputs() as inputs:
        limits = None if rules is None else inputs.file(rules, "rules")
        facts, report = _native.history(inputs.file(register, "register"), limits, (n_jobs, None))
    return History(_facts(facts, inputs), report, inputs.files)


def train(
    data: Recording | list[Recording],
    labels: Table | list[Table] | None = None,
    *,
    n_jobs: int | None = None,
    progress: Progress = False,
    **options: Unpack[_options.Train],
) -> Model:
    """Learns from a list of recordings with the `labels` of each or, given a `target`, from a table.

    A file may have its labels beside it, as NAME.labels.csv.
    """
    with Inputs() as inputs, watched(n_jobs, progress, "steps") as job:
        if options.get("target") is not None:
            if labels is not None:
                raise ValueError("a table has its labels under `target`")
            data = [inputs.file(table, "table") for table in _listed(data)]
        given, flags = _labelled(inputs, data, labels), inputs.flags(options, _options.Train)
        content, notes, cautions = _native.train(*given, flags, job)
    for caution in cautions:
        warnings.warn(inputs.reworded(caution), stacklevel=2)
    return Model(content, [inputs.reworded(note) for note in notes], inputs.files)


def calibrate(
    recordings: Recording | list[Recording],
    labels: Table | list[Table] | None = None,
    *,
    n_jobs: int | None = None,
    progress: Progress = False,
    **options: Unpack[_options.Calibrate],
) -> Profile:
    """Adds a calibration to a `profile`, from test runs whose `labels` have `broken` or `area_loss`."""
    with Inputs() as inputs, watched(n_jobs, progress, "rows") as job:
        given, flags = (
            _labelled(inputs, recordings, labels),
            inputs.flags(options, _options.Calibrate),
        )
        text, summary = _native.calibrate(*given, flags, job)
    return Profile(text, summary, inputs.files)


def _listed(given: Any) -> Sequence[Any]:
    return given if isinstance(given, list | tuple) else [given]


def _labelled(
    inputs: Inputs, recordings: Any, labels: Any
) -> tuple[list[dict[str, Any]], list[str] | None]:
    sources = [
        inputs.recording(it, f"array {number}") for number, it in enumerate(_listed(recordings), 1)
    ]
    if not sources:
        raise ValueError("give at least one recording")
    if labels is None and not any(it["rows"] for it in sources):
        return sources, None
    if labels is None or len(_listed(labels)) != len(sources):
        raise ValueError(f"give labels for each of the {len(sources)} recordings")
    return sources, [
        inputs.file(it, f"labels {number}") for number, it in enumerate(_listed(labels), 1)
    ]


def _facts(text: str, inputs: Inputs) -> dict[str, Any]:
    facts: dict[str, Any] = json.loads(text)
    for key in "notes", "warnings":
        facts[key] = [inputs.reworded(line) for line in facts.get(key, [])]
    for warning in facts["warnings"]:
        warnings.warn(warning, stacklevel=3)
    return facts
