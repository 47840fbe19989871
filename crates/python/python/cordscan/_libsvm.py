"""Fits scikit-learn's SVM classes with our solver, and fills in their attributes."""

import warnings
from typing import Any

import numpy as np
import scipy.sparse
from sklearn import get_config
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import assert_all_finite, check_array, check_consistent_length

from . import _native
from ._estimators import FLOATS, Data, Doubles, Estimator, doubles, rows
from ._jobs import encode, watched

# With at most so many multiplications in its kernel matrix, a fit takes about as long as Python's
# call. So `f32` would save nothing.
SMALL = 1 << 22
# The multiplications that a kernel value costs beyond its features.
KERNEL_COST = 16
# Stand-ins for what scikit-learn allows, and the solver doesn't.
HARD_MARGIN = 1e60
NO_GAMMA = 1e-100


class Predictors(dict[str, Any]):
    """The compiled forms of a fit. They are made on first use, and never pickled."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Predictors, ()


class Machines(Estimator):
    """It sets scikit-learn's private attributes too, as its properties and converters read them."""

    n_iter_: Any
    _gamma: float

    def _takes_kernel_values(self) -> bool:
        return callable(self.kernel) or self.kernel == "precomputed"

    def _kernel(self, gamma: float) -> Any:
        gamma = max(float(gamma), NO_GAMMA)
        match self.kernel:
            case "rbf":
                return {"Rbf": {"gamma": gamma}}
            case "sigmoid":
                return {"Sigmoid": {"gamma": gamma, "coef0": self.coef0}}
            case "poly" if self.degree > 0:
                return {"Polynomial": {"degree": self.degree, "gamma": gamma, "coef0": self.coef0}}
            case "poly":
                return {"Rbf": {"gamma": NO_GAMMA}}
        return "Linear"

    def _training_rows(self, X: Data, y: Data) -> Any:
        self._start_fit()
        if self.kernel == "precomputed" and scipy.sparse.issparse(X):
            raise TypeError("Sparse precomputed kernels are not supported.")
        if not callable(self.kernel):
            return self._checked(X, reset=True)
        check_consistent_length(X, y)
        return X

    def _solve(
        self,
        X: Any,
        task: Any,
        targets: Doubles,
        sample_weight: Data,
        by_class: Doubles | float = 1.0,
    ) -> None:
        precomputed = self._takes_kernel_values()
        matrix = self._kernel_values(X, X) if callable(self.kernel) else X
        samples, features = matrix.shape
        if len(targets) not in (0, samples):
            raise ValueError(
                f"X and y have incompatible shapes: {samples} samples, and {len(targets)}."
            )
        if precomputed and samples != features:
            assert_all_finite(matrix, input_name="X")
            raise ValueError(
                f"Precomputed matrix must be a square matrix. Input is a {samples}x{features} matrix."
            )
        small = samples**2 * (KERNEL_COST + (0 if precomputed else features)) <= SMALL
        gamma = 1 / features if isinstance(self.gamma, str) else self.gamma
        has_gamma = self.kernel in ("rbf", "sigmoid") or (self.kernel == "poly" and self.degree > 0)
        svm = {
            "c": min(float(self.C or 1), HARD_MARGIN),
            "kernel": self._kernel(gamma),
            "tolerance": min(self.tol, 1.0),
            "max_iterations": None if self.max_iter < 0 else max(self.max_iter, 1),
            "cache_bytes": int(min(float(self.cache_size), 2**40) * 2**20),
            "shrinking": bool(self.shrinking),
            "double_precision": small,
        }
        scales = has_gamma and self.gamma == "scale"
        settings = encode(
            {"svm": svm, "task": task, "precomputed": precomputed, "scales_gamma": scales}
        )
        weights = _weights(sample_weight, samples) * by_class
        with watched(self.n_jobs, self.verbose, "iterations") as job:
            solved = _native.fit_libsvm(rows(matrix), targets, weights, settings, job)

        self._gamma = solved["gamma"] if scales else gamma
        self._tolerance = 0.0 if small else svm["tolerance"]
        self._keep(X, solved, precomputed)
        self.shape_fit_ = getattr(X, "shape", (samples,))
        self.fit_status_ = int(solved["capped"] or solved["blurred"])
        self._fitted = Predictors()
        if self.fit_status_:
            cause = f"max_iter={self._num_iter.max()}" if solved["capped"] else "rounding hides tol"
            advice = "Consider pre-processing your data with StandardScaler or MinMaxScaler."
            warnings.warn(f"Solver terminated early ({cause}).  {advice}", ConvergenceWarning, 3)

    def _keep(self, X: Any, solved: dict[str, Any], precomputed: bool) -> None:
        self._sparse = not precomputed and scipy.sparse.issparse(X)
        self._fit_X = X if callable(self.kernel) else None
        self.support_ = solved["support"].astype(np.int32)
        self._n_support = np.array(solved["counts"], np.int32)
        coefficients = solved["coefficients"].reshape(-1, len(self._n_support) - 1).T.copy()
        vectors = (
            np.empty((0, 0)) if precomputed else X[self.support_].astype(np.float64, copy=False)
        )
        if self._sparse:
            as_array = get_config().get("sparse_interface") == "sparray"
            csr = scipy.sparse.csr_array if as_array else scipy.sparse.csr_matrix
            # Zeros are stored too, as scikit-learn reads the values as a full table.
            full = csr(np.ones_like(coefficients))
            full.data, vectors = coefficients.ravel(), csr(vectors)
            coefficients = full
        self.support_vectors_ = vectors
        self.dual_coef_ = self._dual_coef_ = coefficients
        self.intercept_, self._intercept_ = solved["biases"], solved["biases"].copy()
        self._probA, self._probB = -np.array(solved["sigmoids"]).reshape(-1, 2).T.copy()
        self._num_iter = np.array(solved["iterations"]).clip(max=2**31 - 1).astype(np.int32)
        self.n_iter_ = self._num_iter

    def _kernel_values(self, X: Data, Y: Data) -> Any:
        values = self.kernel(X, Y)
        return check_array(
            values.toarray() if scipy.sparse.issparse(values) else values, dtype=list(FLOATS)
        )

    def _samples(self, X: Data, *, sparse: bool = True) -> Any:
        self._check_fitted()
        if callable(self.kernel):
            X = self._kernel_values(X, self._fit_X)
            if X.shape[1] != self.shape_fit_[0]:
                raise ValueError(
                    f"the kernel gave {X.shape[1]} columns, for {self.shape_fit_[0]} training samples"
                )
        else:
            X = self._checked(X, reset=False)
        if not self._sparse and not isinstance(X, np.ndarray):
            raise ValueError(
                f"cannot use sparse input in {type(self).__name__!r} trained on dense data"
            )
        if self._takes_kernel_values():
            return X.take(self.support_ if len(self.support_) else [0], axis=1)
        return rows(X)

    def _kept(self) -> dict[str, Any]:
        vectors, count = self.support_vectors_, len(self.support_)
        if self._n_support.sum() != count:
            raise ValueError(f"The internal representation of {type(self).__name__} was altered")
        if self._takes_kernel_values():
            # A sample's kernel values are its products with unit vectors.
            vectors = scipy.sparse.eye_array(count, max(count, 1), format="csr")
        coefficients = self._dual_coef_.toarray() if self._sparse else self._dual_coef_
        return {
            "kernel": encode(self._kernel(self._gamma)),
            "tolerance": self._tolerance,
            "vectors": rows(vectors),
            "counts": self._n_support.tolist(),
            "coefficients": doubles(coefficients.T).ravel(),
            "biases": self._intercept_.tolist(),
        }

    def _values(self, X: Data) -> Doubles:
        """Those of a single machine without classes."""
        samples = self._samples(X)
        if "values" not in self._fitted:
            self._fitted["values"] = _native.Function(self._kept(), self._job())
        function: _native.Function = self._fitted["values"]
        return function.values(samples, self._job())


def _weights(sample_weight: Data, samples: int) -> Doubles:
    """One below 0 leaves its sample out, as 0 does."""
    if sample_weight is None:
        return np.ones(samples)
    weights = np.asarray(sample_weight, np.float64)
    if weights.shape != (samples,):
        raise ValueError(
            f"sample_weight and X have incompatible shapes: {weights.shape} for {samples} samples"
        )
    if (weights <= 0).all():
        raise ValueError("Invalid input - all samples have zero or negative weights.")
    return weights.clip(min=0)
