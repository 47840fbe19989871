"""Extreme learning machines: one hidden layer of random nodes, and output weights by least squares."""

import json
from numbers import Integral, Real
from typing import Any, ClassVar, Literal, Self, TypeAlias, get_args

import numpy as np
from sklearn.base import ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils import check_array
from sklearn.utils._param_validation import Interval, StrOptions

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

__all__ = ["GROWTHS", "ELMClassifier", "ELMRegressor"]

_Growth: TypeAlias = Literal[
    "redraw",
    "keep",
    "incremental",
    "convex",
    "enhanced",
    "improved_convex",
    "error_minimized",
    "variable_step",
    "pruned",
    "optimally_pruned",
    "adaptive",
    "dynamic",
    "swarm",
]
Growth: TypeAlias = _Growth | None
Activation: TypeAlias = Literal[
    "sigmoid",
    "tanh",
    "sine",
    "hard_limit",
    "relu",
    "triangular",
    "gaussian",
    "rbf",
    "multiquadric",
    "morlet",
    "mexican_hat",
]
Measure: TypeAlias = Literal["leave_one_out_rmse", "training_rmse", "training_error_rate"] | None

GROWTHS: tuple[_Growth, ...] = get_args(_Growth)
_OTHER_NODES = {
    "rbf": {"Rbf": "Gaussian"},
    "multiquadric": {"Rbf": "Multiquadric"},
    "morlet": {"Wavelet": "Morlet"},
    "mexican_hat": {"Wavelet": "MexicanHat"},
}
_STOPS = {"Solved": "solved", "TargetError": "target_error", "NodeCap": "n_nodes"}
_COUNT = [Interval(Integral, 1, None, closed="left")]
_NOT_NEGATIVE = Interval(Real, 0, None, closed="left")


def _variant(name: str) -> str:
    return name.title().replace("_", "")


class _ELM(Estimator):
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "n_nodes": _COUNT,
        "growth": [StrOptions(set(GROWTHS)), None],
        "activation": [StrOptions(set(get_args(Activation)))],
        "ridge": [StrOptions({"loo"}), _NOT_NEGATIVE],
        "scaling": [StrOptions({"standard", "minmax"}), None],
        "measure": [StrOptions(set(get_args(get_args(Measure)[0]))), None],
        "target_error": [_NOT_NEGATIVE],
        "candidates": _COUNT,
        "group": _COUNT,
        "particles": _COUNT,
        "iterations": _COUNT,
        "random_state": ["random_state"],
        "n_jobs": [Integral, None],
        "verbose": ["verbose"],
    }

    def __init__(
        self,
        *,
        n_nodes: int = 300,
        growth: Growth = None,
        activation: Activation = "sigmoid",
        ridge: float | Literal["loo"] = "loo",
        scaling: Scaling = "standard",
        measure: Measure = None,
        target_error: float = 0.0,
        candidates: int = 10,
        group: int = 1,
        particles: int = 20,
        iterations: int = 20,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        self.n_nodes = n_nodes
        self.growth = growth
        self.activation = activation
        self.ridge = ridge
        self.scaling = scaling
        self.measure = measure
        self.target_error = target_error
        self.candidates = candidates
        self.group = group
        self.particles = particles
        self.iterations = iterations
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _size(self) -> Any:
        if self.growth is None:
            return {"Fixed": self.n_nodes}
        own = {
            "enhanced": {"candidates": self.candidates},
            "improved_convex": {"candidates": self.candidates},
            "error_minimized": {"group": self.group},
            "swarm": {"particles": self.particles, "iterations": self.iterations},
        }
        method = {_variant(self.growth): own.get(self.growth)}
        measure = self.measure and _variant(self.measure)
        return {
            "Grown": {
                "method": method,
                "measure": measure,
                "target_error": self.target_error,
                "max_nodes": self.n_nodes,
            }
        }

    def _fit(self, X: Any, targets: Any, balance_classes: bool = False) -> None:
        solvers: dict[Any, str] = {"loo": "LeaveOneOut", 0: "PseudoInverse"}
        params = {
            "size": self._size(),
            "node": _OTHER_NODES.get(self.activation, {"Additive": _variant(self.activation)}),
            "solver": solvers.get(self.ridge, {"Ridge": self.ridge}),
            "scaling": SCALINGS[self.scaling],
            "balance_classes": balance_classes,
            "seed": seed_of(self.random_state),
        }
        with watched(self.n_jobs, self.verbose, "sizes tried") as job:
            self._fitted, report = _native.fit_elm(rows(X), targets, encode(params), job)
        self.n_nodes_, outcome = json.loads(report)
        self.ridge_, self.stop_ = outcome["ridge"], _STOPS[outcome["stop"]]
        self.trials_ = [(trial["nodes"], trial["error"]) for trial in outcome["trials"]]

    def _outputs(self, X: Data) -> Doubles:
        samples = self._samples(X, sparse=False)
        return self._fitted.outputs(samples, self._job())


class ELMClassifier(ClassifierMixin, _ELM):  # type: ignore[misc]
    """A network with an output for each class, on features that it scales itself.

    Parameters
    ----------
    n_nodes : int
        The hidden nodes, up to 10,000; with `growth`, the most.
    growth : one of `GROWTHS`, or None
        How it finds its own size. In their order, they are I-ELM 1 and 2 of the rope paper, I-ELM,
        CI-ELM, EI-ELM, ICI-ELM*, EM-ELM, VSI-ELM*, P-ELM*, OP-ELM, AG-ELM*, D-ELM*, and a layer that
        a swarm tunes*. Those with * are our reconstructions.
    activation : str
        "rbf" and "multiquadric" are radial nodes, and "morlet" and "mexican_hat" wavelets.
    ridge : "loo" or float
        λ; by default the one with the least leave-one-out error. 0 is the pseudo-inverse, which
        overfits as the nodes approach the samples in number.
    scaling : {"standard", "minmax"} or None
    measure : {"leave_one_out_rmse", "training_rmse", "training_error_rate"} or None
        What growth goes by; by default the first that its method has.
    target_error : float
        Growth stops there. With 0, it keeps the best size that it tries.
    candidates : int
        The nodes that "enhanced" and "improved_convex" draw for each that they keep.
    group : int
        The nodes that "error_minimized" adds at a time.
    particles, iterations : int
        For "swarm".
    balance_classes : bool
        Whether every class counts the same, instead of every sample.
    random_state : int, RandomState or None
        Draws the nodes. None is 0.
    n_jobs : int or None
    verbose : bool

    Attributes
    ----------
    n_nodes_, ridge_ : the size and the λ that it has.
    stop_ : "solved", "target_error", or "n_nodes" if growth reached that first.
    trials_ : each size that growth tried, with its error.
    """

    classes_: Array
    _parameter_constraints = _ELM._parameter_constraints | {"balance_classes": ["boolean"]}

    def __init__(
        self,
        *,
        n_nodes: int = 300,
        growth: Growth = None,
        activation: Activation = "sigmoid",
        ridge: float | Literal["loo"] = "loo",
        scaling: Scaling = "standard",
        measure: Measure = None,
        target_error: float = 0.0,
        candidates: int = 10,
        group: int = 1,
        particles: int = 20,
        iterations: int = 20,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        balance_classes: bool = False,
    ) -> None:
        super().__init__(
            n_nodes=n_nodes,
            growth=growth,
            activation=activation,
            ridge=ridge,
            scaling=scaling,
            measure=measure,
            target_error=target_error,
            candidates=candidates,
            group=group,
            particles=particles,
            iterations=iterations,
            random_state=random_state,
            n_jobs=n_jobs,
            verbose=verbose,
        )
        self.balance_classes = balance_classes

    def fit(self, X: Data, y: Data) -> Self:
        """Trains the network."""
        self._start_fit()
        X = self._checked(X, reset=True, sparse=False)
        self.classes_, labels = classes_of(y)
        self._fit(X, labels, self.balance_classes)
        return self

    def decision_function(self, X: Data) -> Doubles:
        """The outputs, of which the highest wins; for two classes, the second's lead."""
        outputs = self._outputs(X)
        return outputs if len(self.classes_) > 2 else outputs[:, 1] - outputs[:, 0]

    def predict(self, X: Data) -> Array:
        """Each sample's class."""
        winners: Array = self._outputs(X).argmax(axis=1)
        return self.classes_.take(winners)


class ELMRegressor(MultiOutputMixin, RegressorMixin, _ELM):  # type: ignore[misc]
    """A network with an output for each target. See `ELMClassifier` for its parameters."""

    def fit(self, X: Data, y: Data) -> Self:
        """Trains the network. `y` may have several columns."""
        self._start_fit()
        X = self._checked(X, reset=True, sparse=False)
        if y is None:
            raise ValueError("ELMRegressor requires y to be passed, but the target y is None")
        y = check_array(y, dtype=np.float64, ensure_2d=False, input_name="y")
        self._target_shape = y.shape[1:]
        self._fit(X, rows(y.reshape(len(y), -1)))
        return self

    def predict(self, X: Data) -> Doubles:
        """Each sample's value, or its row of values."""
        return self._outputs(X).reshape(-1, *self._target_shape)
