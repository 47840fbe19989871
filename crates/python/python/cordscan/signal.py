"""Wavelet packets, denoising, RLS filters and features.

Samples run along an array's last axis, and its signals are shared among `n_jobs` threads. Wavelets and
modes have PyWavelets' names: haar, db1 to db10, sym2 to sym10 and coif1 to coif5.
"""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, ClassVar, Literal, Self, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import assert_all_finite
from sklearn.utils._param_validation import Interval, StrOptions

from . import _native
from ._estimators import FLOATS, Array, Data, Doubles, Estimator, doubles, rows
from ._jobs import encode

__all__ = [
    "FEATURES",
    "Denoiser",
    "SignalFeatures",
    "band_energies",
    "decompose",
    "denoise",
    "features",
    "noise_level",
    "reconstruct",
    "rls",
]

Mode: TypeAlias = Literal["symmetric", "periodic", "periodization"]
Method: TypeAlias = Literal["hard", "soft", "drop", "rls"]

FEATURES: tuple[str, ...] = tuple(_native.FEATURES)


def _real(signals: ArrayLike) -> Array:
    array = (
        np.ma.filled(signals.astype(np.float64), np.nan)
        if isinstance(signals, np.ma.MaskedArray)
        else np.asarray(signals)
    )
    if array.dtype.kind not in "biuf" or array.ndim == 0 or array.size == 0:
        raise ValueError(
            f"signals must have real samples, not {array.dtype} of shape {array.shape}"
        )
    return array if array.dtype in FLOATS else array.astype(np.float64)


def _each(signals: ArrayLike, work: Callable[[Array], Doubles]) -> Doubles:
    array = _real(signals)
    return work(rows(array.reshape(-1, array.shape[-1]))).reshape(*array.shape[:-1], -1)


def decompose(
    signals: ArrayLike,
    wavelet: str = "db4",
    level: int = 3,
    mode: Mode = "symmetric",
    *,
    n_jobs: int | None = None,
) -> Doubles:
    """Each signal's 2^level bands, from the lowest frequency, along a new axis before the last."""
    settings = encode([wavelet, mode, level])
    bands = _each(signals, lambda it: _native.decompose(it, settings, (n_jobs, None)))
    return bands.reshape(*bands.shape[:-1], 2**level, -1)


def reconstruct(
    bands: ArrayLike,
    samples: int,
    wavelet: str = "db4",
    mode: Mode = "symmetric",
    *,
    n_jobs: int | None = None,
) -> Doubles:
    """The signals of so many `samples` that have these bands."""
    array = _real(bands)
    if array.ndim < 2 or array.shape[-2].bit_count() != 1:
        raise ValueError(
            f"there must be 2^level bands before the last axis, not a shape of {array.shape}"
        )
    assert_all_finite(array.ravel(), input_name="bands")
    settings = encode([wavelet, mode, array.shape[-2].bit_length() - 1])
    joined = array.reshape(*array.shape[:-2], -1)
    return _each(joined, lambda it: _native.reconstruct(it, samples, settings, (n_jobs, None)))


def _filter(taps: int, forgetting_factor: float, regularization: float) -> Any:
    return {"taps": taps, "forgetting_factor": forgetting_factor, "regularization": regularization}


def denoise(
    signals: ArrayLike,
    method: Method = "hard",
    *,
    wavelet: str = "db4",
    level: int = 4,
    mode: Mode = "symmetric",
    deviations: float = 3.5,
    taps: int = 8,
    forgetting_factor: float = 0.999,
    regularization: float = 0.01,
    n_jobs: int | None = None,
) -> Doubles:
    """Takes noise out of all but the lowest band.

    "hard" and "soft" threshold at so many `deviations` of the noise. "drop" keeps the lowest band alone,
    and "rls" takes the others as the reference of an RLS filter, as Mao et al. do. With those two, keep
    2^level at most half the samples between a defect's lobes.
    """
    methods = {
        "hard": {"Threshold": ["Hard", deviations]},
        "soft": {"Threshold": ["Soft", deviations]},
        "drop": "Drop",
        "rls": {"Rls": _filter(taps, forgetting_factor, regularization)},
    }
    if method not in methods:
        raise ValueError(f"method must be one of {list(methods)}, not {method!r}")
    settings, how = encode([wavelet, mode, level]), encode(methods[method])
    return _each(signals, lambda it: _native.denoise(it, settings, how, (n_jobs, None)))


def rls(
    desired: ArrayLike,
    reference: ArrayLike,
    *,
    taps: int = 8,
    forgetting_factor: float = 0.999,
    regularization: float = 0.01,
) -> tuple[Doubles, Doubles]:
    """`desired` less what `reference` predicts of it, and the last weights, newest sample first."""
    pair = doubles(_real(desired)), doubles(_real(reference))
    if any(signal.ndim != 1 for signal in pair):
        raise ValueError("desired and reference must each be one signal")
    return _native.rls(*pair, encode(_filter(taps, forgetting_factor, regularization)), (1, None))


def features(
    signals: ArrayLike, spacing: float = 1.0, *, normalise: bool = False, n_jobs: int | None = None
) -> Doubles:
    """The `FEATURES` of each signal. With `normalise`, all but the last two are those at a peak of 1."""
    return _each(signals, lambda it: _native.features(it, spacing, normalise, (n_jobs, None)))


def band_energies(signals: ArrayLike, level: int = 3, *, n_jobs: int | None = None) -> Doubles:
    """The mean power in each of the 2^level bands of a db4 packet. They add up to the mean square."""
    return _each(signals, lambda it: _native.band_energies(it, level, (n_jobs, None)))


def noise_level(signals: ArrayLike, *, n_jobs: int | None = None) -> Doubles:
    """The standard deviation of each signal's white noise."""
    return _each(signals, lambda it: _native.noise_level(it, (n_jobs, None)))[..., 0]


class _Transformer(TransformerMixin, Estimator):  # type: ignore[misc]
    def fit(self, X: Data, y: Data = None) -> Self:
        """Only notes the number of samples in a signal."""
        self._start_fit()
        assert_all_finite(self._checked(X, reset=True, sparse=False), input_name="X")
        self._fitted = True
        return self


class Denoiser(OneToOneFeatureMixin, _Transformer):  # type: ignore[misc]
    """`denoise` for pipelines. Each row is a signal."""

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "method": [StrOptions(set(get_args(Method)))],
        "wavelet": [str],
        "level": [Interval(Integral, 0, 16, closed="both")],
        "mode": [StrOptions(set(get_args(Mode)))],
        "deviations": [Real],
        "taps": [Integral],
        "forgetting_factor": [Real],
        "regularization": [Real],
        "n_jobs": [Integral, None],
    }

    def __init__(
        self,
        method: Method = "hard",
        *,
        wavelet: str = "db4",
        level: int = 4,
        mode: Mode = "symmetric",
        deviations: float = 3.5,
        taps: int = 8,
        forgetting_factor: float = 0.999,
        regularization: float = 0.01,
        n_jobs: int | None = None,
    ) -> None:
        self.method = method
        self.wavelet = wavelet
        self.level = level
        self.mode = mode
        self.deviations = deviations
        self.taps = taps
        self.forgetting_factor = forgetting_factor
        self.regularization = regularization
        self.n_jobs = n_jobs

    def transform(self, X: Data) -> Doubles:
        """The denoised signals."""
        return denoise(self._samples(X, sparse=False), **self.get_params())


class SignalFeatures(_Transformer):
    """The `features` of each row and, unless `level` is None, its `band_energies`."""

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "spacing": [Interval(Real, 0, None, closed="neither")],
        "normalise": ["boolean"],
        "level": [Interval(Integral, 0, 16, closed="both"), None],
        "n_jobs": [Integral, None],
    }

    def __init__(
        self,
        *,
        spacing: float = 1.0,
        normalise: bool = False,
        level: int | None = 3,
        n_jobs: int | None = None,
    ) -> None:
        self.spacing = spacing
        self.normalise = normalise
        self.level = level
        self.n_jobs = n_jobs

    def transform(self, X: Data) -> Doubles:
        """A row of features for each signal."""
        signals = self._samples(X, sparse=False)
        own = features(signals, self.spacing, normalise=self.normalise, n_jobs=self.n_jobs)
        if self.level is None:
            return own
        return np.hstack([own, band_energies(signals, self.level, n_jobs=self.n_jobs)])

    def get_feature_names_out(self, input_features: Data = None) -> Array:
        """The names of the columns that it gives."""
        OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        bands = range(0 if self.level is None else 2**self.level)
        return np.array([*FEATURES, *(f"band_{band}" for band in bands)], object)
