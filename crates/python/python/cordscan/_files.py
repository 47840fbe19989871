"""Models and profiles. Their files are the command's."""

import json
from collections.abc import Sequence
from pathlib import Path as File
from typing import Self, Unpack

import pandas

from . import _native, _options
from ._inputs import Content, Inputs, Table
from ._options import Path


def save(kind: str, content: bytes, path: Path, inputs: Sequence[str], force: bool) -> None:
    with Inputs():
        _native.save(kind, content, path, inputs, force)


class Model(Content):
    """What `train` has learned. `notes` say how a table was read."""

    def __init__(
        self, content: bytes, notes: Sequence[str] = (), inputs: Sequence[str] = ()
    ) -> None:
        self._examples = _native.describe_model(content, (1, None))
        self._content, self._inputs = content, inputs
        self.notes = list(notes)

    @classmethod
    def open(cls, path: Path) -> Self:
        """Reads a model's file."""
        return cls(File(path).read_bytes())

    def save(self, path: Path, *, force: bool = False) -> None:
        """Writes its file. Without `force`, that replaces only a model."""
        save("model", self._content, path, self._inputs, force)

    def predict(
        self, table: Table, *, n_jobs: int | None = None, **options: Unpack[_options.Format]
    ) -> pandas.DataFrame:
        """For a model of a table: each row's `predicted` class or value, and any `probability`."""
        with Inputs() as inputs:
            paths = inputs.file(self, "model"), inputs.file(table, "table")
            rows = json.loads(
                _native.predict(*paths, inputs.flags(options, _options.Format), (n_jobs, None))
            )
        if isinstance(table, pandas.DataFrame) and len(rows) != len(table):
            raise ValueError(
                f"only {len(rows)} of the {len(table)} rows have values; drop the others"
            )
        frame = pandas.DataFrame(rows, table.index if isinstance(table, pandas.DataFrame) else None)
        return frame.rename(columns={0: "predicted", "class": "predicted"}).dropna(
            axis=1, how="all"
        )

    def __bytes__(self) -> bytes:
        return self._content

    def __repr__(self) -> str:
        return "; ".join([f"<cordscan.Model, trained on {self._examples}", *self.notes]) + ">"


class Profile(Content):
    """What `calibrate` gives: the profile's `text`, and a `summary` for each asset."""

    def __init__(self, text: str, summary: Sequence[str], inputs: Sequence[str] = ()) -> None:
        self.text, self.summary, self._inputs = text, list(summary), inputs

    def save(self, path: Path, *, force: bool = False) -> None:
        """Writes its file. Without `force`, that replaces only a calibrated profile that nobody has edited."""
        save("profile", bytes(self), path, self._inputs, force)

    def __bytes__(self) -> bytes:
        return self.text.encode()

    def __repr__(self) -> str:
        return f"<cordscan.Profile. {' '.join(self.summary)}>"
