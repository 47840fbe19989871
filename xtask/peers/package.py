"""Work that our Python package and a peer both do. `peer` says which."""

import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pywt
import sklearn.datasets
from machines import MODULES, Array, Timed, repeated
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

import cordscan

LEAST_SECONDS = 0.3


def search_small(peer: str, name: str, scaled: bool) -> Timed:
    """Five folds of 5 × 5 values, one after another. Its answer is their scores."""
    rows, labels = getattr(sklearn.datasets, f"load_{name}")(return_X_y=True)
    model, step = MODULES[peer].SVC(), "svc__" if scaled else ""
    model = Pipeline([("scale", StandardScaler()), ("svc", model)]) if scaled else model
    search = GridSearchCV(
        model, {f"{step}C": np.logspace(-1, 3, 5), f"{step}gamma": np.logspace(-4, 0, 5)}
    )
    return repeated(lambda: search.fit(rows, labels).cv_results_["mean_test_score"], LEAST_SECONDS)


def fit_unscaled(peer: str) -> Timed:
    rows, labels = sklearn.datasets.load_wine(return_X_y=True)
    model = MODULES[peer].SVC(kernel="linear")
    return repeated(lambda: model.fit(rows, labels), LEAST_SECONDS)[0], model.predict(rows)


def fit_precomputed(peer: str, rows: int) -> Timed:
    features, labels = sklearn.datasets.make_classification(rows, n_informative=11, random_state=0)
    kernel, model = rbf_kernel(features), MODULES[peer].SVC(kernel="precomputed", C=10)
    return repeated(lambda: model.fit(kernel, labels), LEAST_SECONDS)[0], model.predict(kernel)


def packets_of_arrays(peer: str, signals: int, length: int) -> Timed:
    """db4 to level 4, and back."""
    samples = np.random.default_rng(0).normal(size=(signals, length))

    def by_pywavelets() -> Array:
        bands, lengths = samples, []
        for _ in range(4):
            lengths.append(bands.shape[1])
            bands = np.concatenate(pywt.dwt(bands, "db4"))
        for size in reversed(lengths):
            bands = pywt.idwt(*np.split(bands, 2), "db4")[:, :size]
        return bands

    def by_ours() -> Array:
        return cordscan.signal.reconstruct(cordscan.signal.decompose(samples, level=4), length)

    seconds, back = repeated(by_ours if peer == "cordscan" else by_pywavelets, LEAST_SECONDS)
    return seconds, back[:, ::1009]


def inspect_array(peer: str, command: str, metres: int) -> Timed:
    """With a report. Its answer is where the findings start."""
    path = Path(f"belt-{metres}.npy")
    if not path.exists():
        simulate = [command, "simulate", "belt", f"--length={metres}m", f"--out={path.stem}.csv"]
        subprocess.run(simulate, check=True, capture_output=True)
        np.save(path, cordscan.read(f"{path.stem}.csv").to_numpy())
    samples = np.load(path)

    def by_command() -> Any:
        inspect = [command, "inspect", str(path), "--spacing=2mm", "--json", "--report=belt.html"]
        return json.loads(subprocess.run(inspect, check=True, capture_output=True).stdout)

    def by_ours() -> Any:
        result = cordscan.inspect(samples, spacing="2mm")
        result.save_report("belt.html")
        return result.record

    seconds, record = repeated(by_ours if peer == "cordscan" else by_command, LEAST_SECONDS)
    return seconds, np.array([finding["start_sample"] for finding in record["findings"]])
