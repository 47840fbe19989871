"""What all estimators share. Plain arrays pass by scikit-learn's checks, which take longer than a small fit."""

from numbers import Integral
from typing import Any, Literal, TypeAlias

import numpy as np
import scipy.sparse
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import assert_all_finite, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ._jobs import Job

Doubles: TypeAlias = NDArray[np.float64]
Array: TypeAlias = NDArray[Any]
# An array, a sparse matrix, a data frame or nested lists.
Data: TypeAlias = Any
Seed: TypeAlias = int | np.random.RandomState | None
Scaling: TypeAlias = Literal["standard", "minmax"] | None

FLOATS = (np.dtype(np.float64), np.dtype(np.float32))
SCALINGS = {"standard": "Standard", "minmax": "MinMax", None: "None"}
PICKLE_VERSION = 1


class Estimator(BaseEstimator):  # type: ignore[misc]
    n_jobs: int | None
    n_features_in_: int

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fitted")

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_cordscan_pickle": PICKLE_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state.pop("_cordscan_pickle") > PICKLE_VERSION:
            raise ValueError("a later cordscan pickled this estimator; upgrade cordscan")
        super().__setstate__(state)

    def _start_fit(self) -> None:
        """After a fit that fails, no earlier one is left to predict with the new settings."""
        self.__dict__.pop("_fitted", None)
        self._validate_params()

    def _check_fitted(self) -> None:
        if not hasattr(self, "_fitted"):
            check_is_fitted(self)

    def _job(self) -> Job:
        return self.n_jobs, None

    def _checked(self, X: Data, *, reset: bool, sparse: bool = True) -> Any:
        """`X` as an array of either float type, or as CSR. The compiled part looks for NaN."""
        plain = type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype in FLOATS
        if plain and not hasattr(self, "feature_names_in_"):
            if reset:
                self.n_features_in_ = X.shape[1]
            if X.shape[1] == self.n_features_in_:
                return X
        return validate_data(
            self, X, reset=reset, dtype=list(FLOATS), accept_sparse=sparse and "csr"
        )

    def _samples(self, X: Data, *, sparse: bool = True) -> Any:
        """What a fitted estimator hands on."""
        self._check_fitted()
        return rows(self._checked(X, reset=False, sparse=sparse))


def rows(X: Any) -> Any:
    """A checked matrix, as the compiled part takes it."""
    if isinstance(X, np.ndarray):
        return X if X.flags.aligned else X.copy()
    X = scipy.sparse.csr_array(X)
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X.shape[1], X.indptr.astype(np.uintp), X.indices.astype(np.uintp), doubles(X.data)


def doubles(values: Any) -> Doubles:
    return np.require(values, np.float64, ["C", "A"])


def classes_of(y: Data) -> tuple[Array, NDArray[np.uintp]]:
    """The classes in order, and each label's number."""
    if type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "biufU":
        classes, labels = np.unique(y, return_inverse=True)
        whole = y.dtype.kind != "f" or all(it.is_integer() for it in classes.tolist())
        if whole and 2 <= len(classes) <= len(y) // 2:
            return classes, labels.view(np.uintp)
    y = column_or_1d(y, warn=True)
    assert_all_finite(y, input_name="y")
    check_classification_targets(y)
    classes, labels = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise ValueError(
            f"The number of classes has to be greater than one; got {len(classes)} class"
        )
    return classes, labels.view(np.uintp)


def seed_of(random_state: Seed) -> int:
    """Without one, results repeat all the same."""
    if isinstance(random_state, Integral | None):
        return int(random_state or 0)
    return int(check_random_state(random_state).randint(2**31))
