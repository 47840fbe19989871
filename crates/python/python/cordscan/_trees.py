"""The SVMs that scale their features, order their classes and search for their C and γ."""

import json
import warnings
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, ClassVar, Literal, Self, TypeAlias

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import column_or_1d
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.metaestimators import available_if

from . import _native
from ._estimators import (
    SCALINGS,
    Array,
    Data,
    Doubles,
    Estimator,
    Scaling,
    Seed,
    classes_of,
    rows,
    seed_of,
)
from ._jobs import encode, watched

Strategy: TypeAlias = Literal["skewed", "balanced", "ovo", "ovr"]
Order: TypeAlias = Literal["centres", "nearest", "label"] | Sequence[Any]
Kernel: TypeAlias = Literal["rbf", "linear", "wavelet"]
Memberships: TypeAlias = Literal["centre"] | int | None

STRATEGIES = {"skewed": "Skewed", "balanced": "BalancedTree", "ovo": "OneVsOne", "ovr": "OneVsRest"}
ORDERS = {"centres": "Centres", "nearest": "NearestSamples", "label": "Label"}
POSITIVE = Interval(Real, 0, None, closed="neither")
CACHE_BYTES = 256 << 20


class Multiclass(ClassifierMixin, Estimator):  # type: ignore[misc]
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "strategy": [StrOptions(set(STRATEGIES))],
        "order": [StrOptions(set(ORDERS)), "array-like"],
        "kernel": [StrOptions({"rbf", "linear", "wavelet"})],
        "scaling": [StrOptions({"standard", "minmax"}), None],
        "balance_classes": ["boolean"],
        "memberships": [StrOptions({"centre"}), Interval(Integral, 1, None, closed="left"), None],
        "probability": ["boolean"],
        "tol": [Interval(Real, 0, 1, closed="right")],
        "n_jobs": [Integral, None],
        "verbose": ["verbose"],
    }

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _order(self, classes: Array) -> Any:
        if isinstance(self.order, str):
            return ORDERS[self.order]
        numbers = {name: str(number) for number, name in enumerate(classes.tolist())}
        given = [numbers[name] for name in self.order if name in numbers]
        if sorted(given) != sorted(numbers.values()):
            raise ValueError(f"order must name each of the classes {list(numbers)} once")
        return {"Given": given}

    def _fit(
        self,
        X: Data,
        y: Data,
        c: float,
        gamma: float | None,
        tuning: Any = None,
        groups: Data = None,
    ) -> Any:
        X, (classes, labels) = self._checked(X, reset=True), classes_of(y)
        if groups is not None:
            groups = np.unique(column_or_1d(groups), return_inverse=True)[1].tolist()
        kernel = (
            "Linear" if self.kernel == "linear" else {self.kernel.title(): {"gamma": gamma or 1.0}}
        )
        weakened = {None: "Equal", "centre": "Centre"}.get(
            self.memberships, {"Neighbours": self.memberships}
        )
        params = {
            "svm": {
                "c": c,
                "kernel": kernel,
                "tolerance": self.tol,
                "cache_bytes": CACHE_BYTES,
                "shrinking": True,
            },
            "strategy": {"Skewed": self._order(classes)}
            if self.strategy == "skewed"
            else STRATEGIES[self.strategy],
            "scaling": SCALINGS[self.scaling],
            "class_weights": "Balanced" if self.balance_classes else "Equal",
            "memberships": weakened,
            "probabilities": self.probability,
        }
        with watched(self.n_jobs, self.verbose, "iterations") as job:
            fitted, report = _native.fit_multiclass(
                rows(X), labels, groups, encode([params, gamma is None, tuning]), job
            )
        chosen = json.loads(report)
        self._fitted, self.classes_, self.order_ = fitted, classes, classes[chosen["order"]]
        self.C_, self.gamma_ = chosen["c"], chosen["gamma"]
        if not chosen["converged"]:
            warnings.warn(
                "A machine didn't converge; scale the features, or lower C.", ConvergenceWarning, 3
            )
        return chosen["score"]

    def predict(self, X: Data) -> Array:
        """Each sample's class; with `probability`, the most probable."""
        samples = self._samples(X)
        return self.classes_.take(self._fitted.predict(samples, self._job()))

    def decision_function(self, X: Data) -> Doubles:
        """A score for each class, of which the highest wins; for two, the second's lead."""
        samples = self._samples(X)
        scores = self._fitted.scores(samples, self._job())
        return scores if len(self.classes_) > 2 else scores[:, 1] - scores[:, 0]

    @available_if(lambda self: self.probability)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Data) -> Doubles:
        """Each class's probability."""
        samples = self._samples(X)
        return self._fitted.probabilities(samples, self._job())


class TreeSVC(Multiclass):
    """A tree of k − 1 SVMs for k classes, on features that it scales itself.

    Parameters
    ----------
    C, gamma : float
        `gamma` applies to the scaled features. None takes one that suits their spread.
    strategy : {"skewed", "balanced", "ovo", "ovr"}
        A skewed tree splits off one class at a time, and **its last class gets whatever no other
        claims**. A balanced one halves them. The other two vote.
    order : {"centres", "nearest", "label"} or a list of the classes
        A skewed tree's. "centres" is the ISDTSVM of Mao et al., Applied Sciences 8(12) 2574, 2018.
    kernel : {"rbf", "linear", "wavelet"}
    scaling : {"standard", "minmax"} or None
    balance_classes : bool
        Whether every class counts the same, instead of every sample.
    memberships : "centre", int or None
        Weakens samples far from their class's centre, or with other classes among so many neighbours.
    probability : bool
        Whether to learn `predict_proba`.
    tol, n_jobs, verbose
        As in `SVC`.

    Attributes
    ----------
    classes_, order_ : the classes, sorted and as the leaves have them.
    C_, gamma_ : the values that were used.
    """

    _parameter_constraints = Multiclass._parameter_constraints | {
        "C": [POSITIVE],
        "gamma": [POSITIVE, None],
    }

    def __init__(
        self,
        *,
        C: float = 1.0,
        gamma: float | None = None,
        strategy: Strategy = "skewed",
        order: Order = "centres",
        kernel: Kernel = "rbf",
        scaling: Scaling = "standard",
        balance_classes: bool = False,
        memberships: Memberships = None,
        probability: bool = False,
        tol: float = 1e-3,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.strategy = strategy
        self.order = order
        self.kernel = kernel
        self.scaling = scaling
        self.balance_classes = balance_classes
        self.memberships = memberships
        self.probability = probability
        self.tol = tol
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Data, y: Data) -> Self:
        """Trains the machines."""
        self._start_fit()
        self._fit(X, y, self.C, self.gamma)
        return self


class TunedSVC(Multiclass):
    """An SVM that finds its own C and γ, by cross-validation.

    Parameters
    ----------
    search : {"race", "swarm", "genetic", "grid", "paper"}
        The race takes a few dozen fits, and the others hundreds. "paper" is the particle swarm of Mao
        et al. It and the race go by accuracy, and the others by balanced accuracy.
    C_range, gamma_range : (low, high) or None
        By default they suit the scaled features.
    random_state : int, RandomState or None
        For the folds and the search.

    The others are as in `TreeSVC`.

    Attributes
    ----------
    C_, gamma_ : the values that won.
    best_score_ : their score, which is optimistic; None after a race.
    """

    _parameter_constraints = Multiclass._parameter_constraints | {
        "search": [StrOptions({"race", "swarm", "genetic", "grid", "paper"})],
        "C_range": ["array-like", None],
        "gamma_range": ["array-like", None],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        *,
        search: Literal["race", "swarm", "genetic", "grid", "paper"] = "race",
        C_range: tuple[float, float] | None = None,
        gamma_range: tuple[float, float] | None = None,
        random_state: Seed = None,
        strategy: Strategy = "ovo",
        order: Order = "centres",
        kernel: Kernel = "rbf",
        scaling: Scaling = "standard",
        balance_classes: bool = False,
        memberships: Memberships = None,
        probability: bool = False,
        tol: float = 1e-3,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        self.search = search
        self.C_range = C_range
        self.gamma_range = gamma_range
        self.random_state = random_state
        self.strategy = strategy
        self.order = order
        self.kernel = kernel
        self.scaling = scaling
        self.balance_classes = balance_classes
        self.memberships = memberships
        self.probability = probability
        self.tol = tol
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Data, y: Data, groups: Data = None) -> Self:
        """Searches, and trains on all samples. No fold parts those of one of `groups`."""
        self._start_fit()
        tuning = {
            "search": self.search,
            "c": _range("C_range", self.C_range),
            "gamma": _range("gamma_range", self.gamma_range),
            "seed": seed_of(self.random_state),
        }
        self.best_score_ = self._fit(X, y, 1.0, 1.0, tuning, groups)
        return self


def _range(name: str, ends: Sequence[float] | None) -> Any:
    if ends is not None and len(ends) != 2:
        raise ValueError(f"{name} must be (low, high), not {ends!r}")
    return None if ends is None else {"start": float(ends[0]), "end": float(ends[1])}
