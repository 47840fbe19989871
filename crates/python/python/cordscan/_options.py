"""The command's flags, as keywords. A length, a rate or a speed is text with its unit, such as "2mm"."""

import datetime
from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING, Literal, TypeAlias, TypedDict

if TYPE_CHECKING:
    import pandas

    from ._files import Model, Profile

Path: TypeAlias = str | PathLike[str]


class Format(TypedDict, total=False):
    encoding: str | None
    separator: str | None
    decimal: Literal["point", "comma"] | None
    part: str | None


class Read(Format, total=False):
    profile: "Path | Profile | None"
    asset: str | None
    spacing: str | None
    rate: str | float | None
    speed: str | None
    time: str | int | None
    position: str | int | None
    position_unit: str | None
    channels: Sequence[str | int] | None
    raw: str | None
    raw_channels: int | None
    diameter: str | None
    lift_off: str | None


class Judge(Read, total=False):
    model: "Path | Model | None"
    rules: Path | None
    loop: bool
    threshold: float | None
    review: "Path | pandas.DataFrame | None"
    register: Path | None
    offset: str | None
    reversed: bool


class Inspect(Judge, total=False):
    date: str | datetime.date | None


class Compare(Judge, total=False):
    base_review: "Path | pandas.DataFrame | None"


class Calibrate(Read, total=False):
    date: str | datetime.date | None


class Train(Read, total=False):
    target: str | int | None
    task: Literal["classification", "regression"] | None
    ignore: Sequence[str | int] | None
    group: str | int | None
    classifier: Literal["svm", "elm"] | None
    strategy: Literal["one-vs-one", "one-vs-rest", "skewed", "balanced-tree"] | None
    kernel: Literal["rbf", "linear", "wavelet"] | None
    c: float | None
    gamma: float | None
    scale: Literal["standard", "minmax", "none"] | None
    seed: int
