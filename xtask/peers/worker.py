"""Runs the peers for `cargo xtask peers`.

Each line of input names a job and its arguments, and gets one line back: the seconds that the work
took, and its answer as numbers. Arrays lie in the working folder as raw doubles. Loading them, and
importing, is not timed.
"""

import json
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any, TypeVar

import chain
import formats
import hpelm
import joblib
import machines
import numpy as np
import package
import padasip
import pandas
import pywt
import scipy.linalg
import sklearn.svm
from numpy.typing import NDArray

Array = NDArray[Any]
Timed = tuple[float, Array]
T = TypeVar("T")


def load(name: str, columns: int = 0) -> Array:
    values = np.fromfile(name)
    return values.reshape(-1, columns) if columns else values


def timed(work: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def tree_accuracy(folds: list[tuple[Array, Array]], c: float, gamma: float) -> float:
    """A skewed tree's accuracy. A row's last column is its class's place in the tree."""
    right = []
    for train, test in folds:
        last = int(train[:, -1].max())
        named = np.full(len(test), last)
        for place in range(last):
            rows = train[train[:, -1] >= place]
            node = sklearn.svm.SVC(C=c, gamma=gamma).fit(rows[:, :-1], rows[:, -1] == place)
            named[(named == last) & node.predict(test[:, :-1])] = place
        right.append(named == test[:, -1])
    return float(np.concatenate(right).mean())


def search(columns: int, folds: int, candidates: list[list[float]], threads: int) -> Timed:
    parts = [(load(f"train{k}", columns), load(f"test{k}", columns)) for k in range(folds)]
    jobs = [joblib.delayed(tree_accuracy)(parts, c, gamma) for c, gamma in candidates]
    with joblib.Parallel(n_jobs=threads, batch_size=1) as pool:
        pool(jobs[: 2 * threads])  # starts the processes
        return timed(lambda: np.array(pool(jobs)))


def elm(peer: str, columns: int, ridge: float, every: int) -> Timed:
    rows, labels, nodes = load("rows", columns), load("labels"), load("nodes", columns + 1)
    weights, biases = nodes[:, :-1].T.copy(), nodes[:, -1].copy()
    targets = np.eye(int(labels.max()) + 1)[labels.astype(int)]
    mean = targets.mean(axis=0)
    targets -= mean

    def hidden(rows: Array) -> Array:
        h: Array = rows @ -weights
        h -= biases
        np.exp(h, out=h)
        h += 1
        np.reciprocal(h, out=h)
        return h

    def by_numpy() -> Array:
        h = hidden(rows)
        gram, moments = h.T @ h, h.T @ targets
        gram[np.diag_indices_from(gram)] += ridge
        return np.asarray(scipy.linalg.cho_solve(scipy.linalg.cho_factor(gram), moments))

    def by_hpelm() -> Array:
        model = hpelm.ELM(columns, len(mean), norm=ridge, precision="double")
        # Its sigmoid is 1 / (1 + exp(z)).
        model.add_neurons(len(biases), "sigm", -weights, -biases)
        model.train(rows, targets)
        return np.asarray(model.nnet.get_B())

    seconds, beta = timed(by_numpy if peer == "NumPy" else by_hpelm)
    return seconds, hidden(rows[::every]) @ beta + mean


def packets(length: int, wavelet: str, level: int, every: int) -> Timed:
    def there_and_back(signal: Array) -> Array:
        bands = signal[np.newaxis]
        lengths = []
        for _ in range(level):
            lengths.append(bands.shape[1])
            bands = np.concatenate(pywt.dwt(bands, wavelet))
        lowest = bands[0, 0]
        for size in reversed(lengths):
            bands = pywt.idwt(*np.split(bands, 2), wavelet)[:, :size]
        return np.append(bands[0, ::every], lowest)

    signals = load("signal", length)
    return timed(lambda: np.concatenate([there_and_back(signal) for signal in signals]))


def rls(taps: int, forgetting_factor: float, regularization: float) -> Timed:
    desired, reference = load("desired"), np.append(np.zeros(taps - 1), load("reference"))
    history = np.lib.stride_tricks.sliding_window_view(reference, taps)[:, ::-1].copy()
    model = padasip.filters.FilterRLS(taps, mu=forgetting_factor, eps=regularization, w="zeros")
    return timed(lambda: model.run(desired, history)[1])


def inspect(path: str, channels: int, splice_gap: int) -> Timed:
    return timed(lambda: chain.inspect(path, channels, splice_gap)[:, :2])


def read_csv(path: str) -> Timed:
    seconds, table = timed(lambda: pandas.read_csv(path))
    return seconds, np.append(table.to_numpy()[:, 1:].sum(axis=0), len(table))


def write_format(extension: str, path: str, columns: int, rows: int) -> Timed:
    formats.FORMATS[extension][0](path, load("samples", columns)[:rows])
    return 0.0, np.empty(0)


def read_format(extension: str, path: str) -> Timed:
    return timed(lambda: formats.sums(formats.FORMATS[extension][1](path)))


JOBS: list[Callable[..., Timed]] = [
    machines.svm_data,
    machines.svm_fit,
    machines.svm_predict,
    machines.svm_predict_each,
    machines.grid_search,
    package.search_small,
    package.fit_unscaled,
    package.fit_precomputed,
    package.packets_of_arrays,
    package.inspect_array,
    search,
    elm,
    packets,
    rls,
    inspect,
    read_csv,
    write_format,
    read_format,
]


def main() -> None:
    jobs = {job.__name__: job for job in JOBS}
    for line in sys.stdin:
        name, arguments = json.loads(line)
        with redirect_stdout(sys.stderr):
            seconds, answer = jobs[name](**arguments)
        print(json.dumps([seconds, answer.astype(float).ravel().tolist()]), flush=True)


if __name__ == "__main__":
    main()
