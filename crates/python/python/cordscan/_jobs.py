"""What the compiled part is told: its settings, its threads, and where to report progress."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

import numpy as np

Job: TypeAlias = tuple[int | None, Callable[[int], object] | None]
Progress: TypeAlias = bool | Callable[[int], object]


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"{value!r} is no number or name")


encode: Callable[[object], str] = json.JSONEncoder(allow_nan=False, default=_plain).encode


@contextmanager
def watched(n_jobs: int | None, progress: Progress | int, steps: str) -> Iterator[Job]:
    """A job that tells `progress` its steps so far or, for True, shows them in one line."""
    if callable(progress):
        yield n_jobs, progress
    elif not progress:
        yield n_jobs, None
    else:
        try:
            yield (
                n_jobs,
                lambda done: print(f"\r{done:,} {steps}", end="", file=sys.stderr, flush=True),
            )
        finally:
            print(file=sys.stderr)
