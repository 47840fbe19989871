from collections.abc import Callable, Sequence
from os import PathLike
from typing import Any, Self, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

_Doubles: TypeAlias = NDArray[np.float64]
_Indices: TypeAlias = NDArray[np.uintp]
_Rows: TypeAlias = NDArray[np.floating[Any]] | tuple[int, _Indices, _Indices, _Doubles]
_Job: TypeAlias = tuple[int | None, Callable[[int], object] | None]
_Path: TypeAlias = str | PathLike[str]
_Given: TypeAlias = dict[str, Any]

__all__ = [
    "FEATURES",
    "VERSION",
    "Classifier",
    "Function",
    "Network",
    "band_energies",
    "calibrate",
    "command",
    "compare",
    "decompose",
    "denoise",
    "describe_model",
    "features",
    "fit_elm",
    "fit_libsvm",
    "fit_multiclass",
    "history",
    "inspect",
    "minimize",
    "noise_level",
    "pairwise",
    "predict",
    "read",
    "reconstruct",
    "rls",
    "save",
    "train",
]

FEATURES: list[str]
VERSION: str

@final
class Classifier:
    def __new__(cls, file: bytes) -> Self: ...
    def predict(self, rows: _Rows, job: _Job) -> NDArray[np.intp]: ...
    def values(self, rows: _Rows, job: _Job) -> _Doubles: ...
    def scores(self, rows: _Rows, job: _Job) -> _Doubles: ...
    def probabilities(self, rows: _Rows, job: _Job) -> _Doubles: ...

@final
class Function:
    def __new__(cls, kept: dict[str, Any], job: _Job) -> Self: ...
    def values(self, rows: _Rows, job: _Job) -> _Doubles: ...

@final
class Network:
    def __new__(cls, file: bytes) -> Self: ...
    def outputs(self, rows: _Rows, job: _Job) -> _Doubles: ...

def fit_libsvm(
    rows: _Rows, targets: _Doubles, weights: _Doubles, settings: str, job: _Job
) -> dict[str, Any]: ...
def pairwise(
    kept: dict[str, Any], sigmoids: Sequence[tuple[float, float]], job: _Job
) -> Classifier: ...
def fit_multiclass(
    rows: _Rows, labels: _Indices, groups: Sequence[int] | None, settings: str, job: _Job
) -> tuple[Classifier, str]: ...
def fit_elm(
    rows: _Rows, targets: _Indices | _Rows, settings: str, job: _Job
) -> tuple[Network, str]: ...
def minimize(
    objective: Callable[[_Doubles], _Doubles], bounds: Sequence[tuple[float, float]], settings: str
) -> str: ...
def decompose(signals: _Rows, settings: str, job: _Job) -> _Doubles: ...
def reconstruct(bands: _Rows, samples: int, settings: str, job: _Job) -> _Doubles: ...
def denoise(signals: _Rows, settings: str, method: str, job: _Job) -> _Doubles: ...
def rls(
    desired: _Doubles, reference: _Doubles, settings: str, job: _Job
) -> tuple[_Doubles, _Doubles]: ...
def features(signals: _Rows, spacing: float, normalise: bool, job: _Job) -> _Doubles: ...
def band_energies(signals: _Rows, level: int, job: _Job) -> _Doubles: ...
def noise_level(signals: _Rows, job: _Job) -> _Doubles: ...
def read(source: _Given, options: list[str], job: _Job) -> tuple[str, _Doubles, _Doubles]: ...
def inspect(
    source: _Given, options: list[str], traces: bool, job: _Job
) -> tuple[str, str | None, NDArray[np.float32]]: ...
def compare(base: _Given, new: _Given, options: list[str], job: _Job) -> tuple[str, str]: ...
def history(register: _Path, rules: _Path | None, job: _Job) -> tuple[str, str]: ...
def train(
    sources: list[_Given], labels: Sequence[_Path] | None, options: list[str], job: _Job
) -> tuple[bytes, list[str], list[str]]: ...
def calibrate(
    sources: list[_Given], labels: Sequence[_Path] | None, options: list[str], job: _Job
) -> tuple[str, list[str]]: ...
def predict(model: _Path, table: _Path, options: list[str], job: _Job) -> str: ...
def describe_model(file: bytes, job: _Job) -> str: ...
def save(kind: str, content: bytes, path: _Path, inputs: Sequence[_Path], force: bool) -> None: ...
def command(arguments: list[str]) -> int: ...
