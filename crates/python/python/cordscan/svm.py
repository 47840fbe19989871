"""Support vector machines. `SVC`, `SVR` and `OneClassSVM` take the place of scikit-learn's.

Each adds `n_jobs`, the number of threads; by default all cores, or a joblib worker's share.
"""

import warnings
from collections.abc import Callable
from numbers import Integral
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import sklearn.svm
from numpy.typing import NDArray
from sklearn.exceptions import NotFittedError
from sklearn.utils import assert_all_finite, column_or_1d, compute_class_weight
from sklearn.utils.metaestimators import available_if

from . import _native
from ._estimators import Array, Data, Doubles, Seed, classes_of, doubles, seed_of
from ._libsvm import Machines
from ._trees import TreeSVC, TunedSVC

__all__ = ["SVC", "SVR", "OneClassSVM", "TreeSVC", "TunedSVC"]

Kernel: TypeAlias = (
    Literal["linear", "poly", "rbf", "sigmoid", "precomputed"] | Callable[[Any, Any], Any]
)
Gamma: TypeAlias = Literal["scale", "auto"] | float

_THREADS = {"n_jobs": [Integral, None]}


def _has_probabilities(estimator: "SVC") -> bool:
    if estimator.probability == "deprecated" or not estimator.probability:
        raise AttributeError("predict_proba is not available when probability=False")
    return True


class SVC(Machines, sklearn.svm.SVC):  # type: ignore[misc]
    """C-support vector classification, with the parameters and attributes of `sklearn.svm.SVC`."""

    classes_: Array
    _parameter_constraints = sklearn.svm.SVC._parameter_constraints | _THREADS

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: Gamma = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: bool | int = False,
        max_iter: int = -1,
        probability: bool | Literal["deprecated"] = "deprecated",
        class_weight: dict[Any, float] | Literal["balanced"] | None = None,
        decision_function_shape: Literal["ovr", "ovo"] = "ovr",
        break_ties: bool = False,
        random_state: Seed = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(
            C=C,
            kernel=kernel,
            degree=degree,
            gamma=gamma,
            coef0=coef0,
            tol=tol,
            shrinking=shrinking,
            cache_size=cache_size,
            verbose=verbose,
            max_iter=max_iter,
            probability=probability,
            class_weight=class_weight,
            decision_function_shape=decision_function_shape,
            break_ties=break_ties,
            random_state=random_state,
        )
        self.n_jobs = n_jobs

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Trains a machine for each pair of classes. A sample's weight multiplies its C."""
        X = self._training_rows(X, y)
        if self.probability != "deprecated":
            advice = "use CalibratedClassifierCV(SVC(), ensemble=False), or TunedSVC"
            warnings.warn(
                f"The `probability` parameter is deprecated in scikit-learn; {advice}",
                FutureWarning,
                2,
            )
        self._effective_probability = hasattr(self, "predict_proba")
        classes, labels = classes_of(y)
        by_class = np.ones(len(classes))
        if self.class_weight is not None:
            by_class = compute_class_weight(self.class_weight, classes=classes, y=classes[labels])
        self.classes_, self.class_weight_ = classes, by_class
        seed = seed_of(self.random_state) if self._effective_probability else None
        task = {"Classification": {"probabilities": seed}}
        self._solve(X, task, doubles(labels), sample_weight, by_class[labels])
        if len(classes) == 2:
            self.dual_coef_, self.intercept_ = -self._dual_coef_, -self._intercept_
        return self

    def _machines(self, purpose: Literal["votes", "probabilities"] = "votes") -> _native.Classifier:
        if purpose not in self._fitted:
            sigmoids = zip(-self._probA, -self._probB, strict=True) if purpose != "votes" else ()
            self._fitted[purpose] = _native.pairwise(self._kept(), list(sigmoids), self._job())
        machines: _native.Classifier = self._fitted[purpose]
        return machines

    def predict(self, X: Data) -> Array:
        """The class with the most votes."""
        if self.break_ties and self.decision_function_shape == "ovo":
            raise ValueError("break_ties must be False when decision_function_shape is 'ovo'")
        samples = self._samples(X)
        if self.break_ties and len(self.classes_) > 2:
            winners: NDArray[np.intp] = self._machines().scores(samples, self._job()).argmax(axis=1)
        else:
            winners = self._machines().predict(samples, self._job())
        return self.classes_.take(winners)

    def decision_function(self, X: Data) -> Doubles:
        """For two classes, the machine's value. For more, see `decision_function_shape`."""
        samples = self._samples(X)
        if len(self.classes_) > 2 and self.decision_function_shape == "ovr":
            return self._machines().scores(samples, self._job())
        values = self._machines().values(samples, self._job())
        return values if len(self.classes_) > 2 else -values[:, 0]

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Data) -> Doubles:
        """Each class's probability, by Platt's scaling and pairwise coupling."""
        samples = self._samples(X)
        if not self._probA.size:
            raise NotFittedError(
                "predict_proba is not available when fitted with probability=False"
            )
        return self._machines("probabilities").probabilities(samples, self._job())


class SVR(Machines, sklearn.svm.SVR):  # type: ignore[misc]
    """ε-support vector regression, with the parameters and attributes of `sklearn.svm.SVR`."""

    _parameter_constraints = sklearn.svm.SVR._parameter_constraints | _THREADS

    def __init__(
        self,
        *,
        C: float = 1.0,
        epsilon: float = 0.1,
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: Gamma = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: bool | int = False,
        max_iter: int = -1,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(
            C=C,
            epsilon=epsilon,
            kernel=kernel,
            degree=degree,
            gamma=gamma,
            coef0=coef0,
            tol=tol,
            shrinking=shrinking,
            cache_size=cache_size,
            verbose=verbose,
            max_iter=max_iter,
        )
        self.n_jobs = n_jobs

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Trains the machine. A sample's weight multiplies its C."""
        X = self._training_rows(X, y)
        if not (type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind == "f"):
            y = column_or_1d(y, dtype=np.float64, warn=True)
        assert_all_finite(y, input_name="y")
        self._solve(X, {"Regression": {"epsilon": self.epsilon}}, doubles(y), sample_weight)
        self.n_iter_ = self._num_iter.item()
        return self

    def predict(self, X: Data) -> Doubles:
        """Each sample's value."""
        return self._values(X)


class OneClassSVM(Machines, sklearn.svm.OneClassSVM):  # type: ignore[misc]
    """Novelty detection, with the parameters and attributes of `sklearn.svm.OneClassSVM`."""

    _parameter_constraints = sklearn.svm.OneClassSVM._parameter_constraints | _THREADS

    def __init__(
        self,
        *,
        nu: float = 0.5,
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: Gamma = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: bool | int = False,
        max_iter: int = -1,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(
            nu=nu,
            kernel=kernel,
            degree=degree,
            gamma=gamma,
            coef0=coef0,
            tol=tol,
            shrinking=shrinking,
            cache_size=cache_size,
            verbose=verbose,
            max_iter=max_iter,
        )
        self.n_jobs = n_jobs

    def fit(self, X: Data, y: Data = None, sample_weight: Data = None) -> Self:
        """Learns where the samples lie. `y` isn't used."""
        X = self._training_rows(X, None)
        self._solve(X, {"OneClass": {"nu": self.nu}}, np.empty(0), sample_weight)
        self.n_iter_, self.offset_ = self._num_iter.item(), -self._intercept_
        return self

    def decision_function(self, X: Data) -> Doubles:
        """Below 0 for an outlier."""
        return self._values(X)

    def predict(self, X: Data) -> NDArray[np.intp]:
        """1 for a sample like those of training, and −1 for an outlier."""
        return np.where(self._values(X) >= 0, 1, -1)
