"""The SVM's peers, LIBSVM (in scikit-learn) and oneDAL, and random data of any shape for them."""

import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse
import sklearn.datasets
import sklearn.model_selection
import sklearn.pipeline
import sklearn.preprocessing
import sklearn.svm
import sklearnex.svm
from numpy.typing import NDArray

import cordscan.svm

Array = NDArray[Any]
Timed = tuple[float, Array]

MODULES = {"LIBSVM": sklearn.svm, "oneDAL": sklearnex.svm, "cordscan": cordscan.svm}
fitted: dict[str, Any] = {}
warnings.filterwarnings("ignore", "The least populated class")


def repeated(work: Callable[[], Any], least: float) -> tuple[float, Any]:
    """The mean time of as many runs as fill `least` seconds, and the last result."""
    start, runs = time.perf_counter(), 0
    while True:
        result, runs = work(), runs + 1
        if (seconds := time.perf_counter() - start) >= least:
            return seconds / runs, result


def documents(rows: int, columns: int, words: int, classes: int) -> tuple[Any, Array]:
    """Word counts by Zipf's law, weighted by rarity, at unit length. A class prefers some words."""
    rng = np.random.default_rng(0)
    labels = rng.integers(classes, size=rows)
    drawn = np.exp(rng.uniform(0, np.log(columns), (rows, words))).astype(int) - 1
    preferred = rng.random((rows, words)) < 0.1
    drawn = np.where(preferred, drawn // classes * classes + labels[:, None], drawn) % columns
    owners = np.repeat(np.arange(rows), words)
    counts = scipy.sparse.csr_matrix((np.log(drawn.ravel() + 2.0), (owners, drawn.ravel())))
    counts.resize(rows, columns)
    return sklearn.preprocessing.normalize(counts), labels


def svm_data(rows: int, columns: int, words: int, classes: int) -> Timed:
    """Writes rows and labels: sparse if a row has only some `words`, and targets if no `classes`."""
    informative = min(columns, 20) // 2 + 1
    if words:
        x, y = documents(rows, columns, words, classes)
        np.column_stack([x.tocoo().row, x.indices, x.data]).tofile("rows")
    elif classes:
        x, y = sklearn.datasets.make_classification(
            rows,
            columns,
            n_informative=informative,
            n_redundant=1,
            n_classes=max(classes, 2),
            random_state=0,
        )
    else:
        x, y = sklearn.datasets.make_friedman1(rows, columns, noise=1, random_state=0)
        y = sklearn.preprocessing.scale(y)
    if not words:
        sklearn.preprocessing.scale(x).tofile("rows")
    y.astype(float).tofile("labels")
    return 0.0, np.empty(0)


def load(peer: str, columns: int, sparse: bool) -> Any:
    values, kind = np.fromfile("rows"), np.float32 if peer == "oneDAL" else np.float64
    if not sparse:
        return values.reshape(-1, columns).astype(kind)
    row, column, value = values.reshape(-1, 3).T
    places = (row.astype(np.int32), column.astype(np.int32))
    return scipy.sparse.csr_matrix((value.astype(kind), places), (int(row[-1]) + 1, columns))


def svm_fit(
    peer: str, columns: int, sparse: bool, least: float, every: int, settings: dict[str, Any]
) -> Timed:
    rows, labels = load(peer, columns, sparse), np.fromfile("labels")
    machine = getattr(MODULES[peer], settings.pop("machine"))
    model = machine(**settings)
    seconds, fitted[peer] = repeated(lambda: model.fit(rows, labels), least)
    if peer == "oneDAL" and not hasattr(model, "_onedal_estimator"):
        raise RuntimeError("scikit-learn-intelex handed the work to LIBSVM")
    return seconds, answer(model, rows[::every])


def answer(model: Any, rows: Any) -> Array:
    one_class = isinstance(model, sklearn.svm.OneClassSVM)
    return np.asarray(model.decision_function(rows) if one_class else model.predict(rows))


def svm_predict(peer: str, columns: int, sparse: bool, least: float, every: int) -> Timed:
    rows = load(peer, columns, sparse)[::every].copy()
    return repeated(lambda: answer(fitted[peer], rows), least)


def svm_predict_each(peer: str, columns: int, sparse: bool, least: float, every: int) -> Timed:
    rows = load(peer, columns, sparse)
    singles = [rows[row : row + 1] for row in range(0, rows.shape[0], every)]
    return repeated(lambda: np.concatenate([answer(fitted[peer], row) for row in singles]), least)


def grid_search(columns: int, threads: int) -> Timed:
    """The usual search of 5 × 5 values. Its answer is the classes of the rows held out."""
    rows, tests = (np.fromfile(name).reshape(-1, columns) for name in ["rows", "tests"])
    labels = np.fromfile("labels")
    steps = sklearn.pipeline.make_pipeline(
        sklearn.preprocessing.StandardScaler(), sklearn.svm.SVC()
    )
    grid = {"svc__C": np.logspace(-1, 3, 5), "svc__gamma": np.logspace(-4, 0, 5)}
    folds = sklearn.model_selection.StratifiedKFold(shuffle=True, random_state=0)
    search = sklearn.model_selection.GridSearchCV(steps, grid, cv=folds, n_jobs=threads)
    return repeated(lambda: search.fit(rows, labels), 0)[0], search.predict(tests)
