"""Hands a job its inputs. Recordings stay in memory, and small things go through the command's own readers."""

import os
import re
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from pathlib import Path as File
from types import TracebackType
from typing import Any, Self, TypeAlias

import numpy as np
import pandas
from numpy.typing import ArrayLike, NDArray

from ._options import Path

Recording: TypeAlias = Path | ArrayLike | pandas.DataFrame
Table: TypeAlias = Path | pandas.DataFrame

AXES = {"m": "position_m", "s": "time_s"}
FILES = {"profile", "model", "rules", "review", "base_review", "register"}
LISTS = {"channels", "ignore"}


class Content(ABC):
    """A file that hasn't been saved."""

    @abstractmethod
    def __bytes__(self) -> bytes: ...


class Inputs:
    """Those of one job. It rewords the job's errors for Python."""

    def __init__(self) -> None:
        self.files: list[str] = []
        self._folder: tempfile.TemporaryDirectory[str] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: object, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if self._folder:
            self._folder.cleanup()
        if error and kind in (ValueError, FileExistsError):
            error.args = (self.reworded(str(error)),)

    def reworded(self, text: str) -> str:
        """With keywords for flags, and without the folder of what was handed over."""
        if self._folder:
            text = text.replace(self._folder.name + os.sep, "")
        return re.sub(
            r"(?<![^\s('])--([a-z][a-z-]*)(?: <\S+>)?",
            lambda flag: f"{flag[1].replace('-', '_')}=",
            text,
        )

    def _new_file(self, name: str) -> File:
        self._folder = self._folder or tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        return File(self._folder.name, name)

    def file(self, given: Any, name: str) -> str:
        """Its path. What isn't a file yet gets that name."""
        if isinstance(given, str | os.PathLike):
            self.files.append(os.path.abspath(given))
            return os.fsdecode(given)
        path = self._new_file(name)
        if isinstance(given, Content):
            path.write_bytes(bytes(given))
        elif isinstance(given, pandas.DataFrame | np.ndarray):
            frame = pandas.DataFrame(given)
            frame.to_csv(path, index=False, header=_has_names(frame))
        else:
            raise TypeError(f"{name} can't be a {type(given).__name__}")
        return str(path)

    def flags(self, options: Mapping[str, Any], known: type) -> list[str]:
        flags = []
        for name, value in options.items():
            flag = "--" + name.replace("_", "-")
            if name not in known.__annotations__:
                raise TypeError(f"got an unexpected keyword argument {name!r}")
            if value is None:
                continue
            if known.__annotations__[name] is bool:
                flags += [flag] if value else []
            elif name in FILES:
                flags.append(f"{flag}={self.file(value, name)}")
            elif name in LISTS and not isinstance(value, str):
                flags += [f"{flag}={each}" for each in value]
            else:
                flags.append(f"{flag}={value}")
        return flags

    def recording(self, given: Recording, name: str) -> dict[str, Any]:
        own: dict[str, Any] = {
            "path": name,
            "simulated": False,
            "columns": [],
            "rows": None,
            "step": None,
        }
        if isinstance(given, str | os.PathLike):
            return own | {"path": self.file(given, name)}
        if not isinstance(given, pandas.DataFrame | pandas.Series):
            if hasattr(given, "columns"):
                raise TypeError("give a data frame as pandas has it, so that its names are kept")
            array = _samples_by_channels(given)
            return own | {
                "columns": [(None, None, False)] * array.shape[1],
                "rows": _rows_of(array),
            }

        frame, named = pandas.DataFrame(given), _has_names(pandas.DataFrame(given))
        own["simulated"], units = bool(given.attrs.get("simulated")), given.attrs.get("units", {})
        names = [str(column) if named else None for column in frame.columns]
        columns = [column for _, column in frame.items()]
        is_plain = all(column.dtype.kind in "iuf" for column in columns)
        if is_plain and _is_even(frame.index, given.attrs.get("step")):
            own["step"] = frame.index.name == AXES["s"], given.attrs["step"]
        elif frame.index.name is not None or not frame.index.equals(pandas.RangeIndex(len(frame))):
            # It may be the axis, or show that rows were dropped.
            names.append(str(frame.index.name or "index"))
            columns.append(frame.index.to_series())
        if any(column.dtype.kind not in "iufMm" for column in columns):
            # Text may name the sensors, or be a sensor with a fault. The reader of files tells which.
            text = pandas.DataFrame(dict(enumerate(column.array for column in columns)))
            header = [name or f"ch{number}" for number, name in enumerate(names, 1)]
            return own | {"path": self.file(text.set_axis(header, axis=1), name)}
        described = [
            (name, units.get(name), column.dtype.kind in "Mm")
            for name, column in zip(names, columns, strict=True)
        ]
        return own | {"columns": described, "rows": _rows_of_columns(columns)}


def _has_names(frame: pandas.DataFrame) -> bool:
    return not frame.columns.equals(pandas.RangeIndex(frame.shape[1]))


def _is_even(index: "pandas.Index[Any]", step: float | None) -> bool:
    """Whether it is still as `read` made it from a step."""
    if step is None or index.name not in AXES.values():
        return False
    return np.array_equal(index, step * np.arange(len(index)))


def _samples_by_channels(given: Any) -> NDArray[Any]:
    """Samples run along the longer side, as in an NPY file."""
    array = given if isinstance(given, np.ma.MaskedArray) else np.asarray(given)
    if array.dtype.kind not in "iuf" or not 1 <= array.ndim <= 2:
        raise ValueError(
            f"a recording is samples × channels of real numbers, not {array.dtype} of shape {array.shape}"
        )
    array = np.atleast_2d(array)
    return array if array.shape[0] >= array.shape[1] else array.T


def _rows_of(array: NDArray[Any]) -> Callable[[int, int], NDArray[np.float64]]:
    def rows(start: int, end: int) -> NDArray[np.float64]:
        filled = np.ma.filled(array[start:end].astype(np.float64, copy=False), np.nan)
        return np.require(filled, requirements=["C", "A"]).ravel()

    return rows


def _rows_of_columns(
    columns: "list[pandas.Series[Any]]",
) -> Callable[[int, int], NDArray[np.float64]]:
    def numbers(column: "pandas.Series[Any]") -> NDArray[Any]:
        if column.dtype.kind in "Mm":
            column = (column - column.min()).dt.total_seconds()
        return (
            column.to_numpy()
            if isinstance(column.dtype, np.dtype)
            else column.to_numpy(np.float64, na_value=np.nan)
        )

    arrays = [numbers(column) for column in columns]
    return lambda start, end: np.stack([it[start:end] for it in arrays], dtype=np.float64).T.ravel()
