"""Finds, measures and classifies damage in steel-cord belts and wire ropes, from magnetic signals.

`svm`, `elm`, `signal` and `pso` are its solvers, for any data. None of the inspection has been
validated on a measured belt or rope: no finding is not proof of no damage.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._native import VERSION as __version__

__all__ = [
    "Comparison",
    "History",
    "Inspection",
    "Model",
    "Profile",
    "__version__",
    "calibrate",
    "compare",
    "elm",
    "history",
    "inspect",
    "pso",
    "read",
    "signal",
    "svm",
    "train",
]

if TYPE_CHECKING:
    from . import elm, pso, signal, svm
    from ._commands import calibrate, compare, history, inspect, read, train
    from ._files import Model, Profile
    from ._results import Comparison, History, Inspection
else:
    # Importing scikit-learn and pandas takes a second, which the command mustn't pay.
    def __getattr__(name: str) -> object:
        if name in ("elm", "pso", "signal", "svm"):
            return import_module(f".{name}", __name__)
        if name in __all__:
            return getattr(import_module("._commands", __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
