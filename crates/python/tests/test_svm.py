"""The SVMs against scikit-learn's."""

import pickle
import tracemalloc

import numpy as np
import pandas
import pytest
import scipy.sparse
import sklearn.svm
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_breast_cancer, load_iris, load_wine, make_classification
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, cross_val_score

from cordscan import svm

NAMES = ["SVC", "SVR", "OneClassSVM"]
IRIS = load_iris(return_X_y=True)


def problem(name, rows=600, classes=4, seed=0):
    X, y = make_classification(rows, 12, n_informative=6, n_classes=classes, random_state=seed)
    return X, np.sin(X[:, 0]) + y if name == "SVR" else y


def values(model, X):
    return getattr(model, "decision_function", model.predict)(X)


def dense(matrix):
    return matrix.toarray() if scipy.sparse.issparse(matrix) else matrix


@pytest.mark.parametrize("form", ["dense", "sparse", "precomputed", "callable"])
@pytest.mark.parametrize(
    ("name", "classes"), [("SVC", 2), ("SVC", 4), ("SVR", 2), ("OneClassSVM", 2)]
)
def test_attributes_and_values_are_scikit_learns(name, classes, form):
    X, y = problem(name, classes=classes)
    weights, settings = np.random.default_rng(1).uniform(0.2, 3, len(y)), {"tol": 1e-6}
    if name == "SVC":
        settings |= {"class_weight": "balanced", "decision_function_shape": "ovo"}
    if form == "sparse":
        X = scipy.sparse.csr_matrix(np.where(abs(X) > 1, X, 0))
    elif form == "precomputed":
        X, settings["kernel"] = rbf_kernel(X), form
    elif form == "callable":
        settings["kernel"] = rbf_kernel
    ours, theirs = (
        getattr(module, name)(**settings).fit(X, y, weights) for module in (svm, sklearn.svm)
    )

    public = {key for key in vars(theirs) if key.endswith("_") and not key.startswith("_")}
    assert {key for key in vars(ours) if key.endswith("_") and not key.startswith("_")} == public
    for key in public | {"n_support_"}:
        own, its = getattr(ours, key), getattr(theirs, key)
        assert type(own) is type(its) and getattr(own, "dtype", None) == getattr(
            its, "dtype", None
        ), key
        if key != "n_iter_":
            assert_allclose(dense(own), dense(its), atol=2e-3, err_msg=key)
    X = X.copy()
    assert_allclose(values(ours, X), values(theirs, X), atol=1e-4)
    assert_array_equal(values(pickle.loads(pickle.dumps(ours)), X), values(ours, X))


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "sigmoid"])
@pytest.mark.parametrize("break_ties", [False, True])
@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_libsvm_predicts_as_we_do_from_our_attributes(kernel, break_ties):
    (X, y), tests = problem("SVC", 300, 5), problem("SVC", 2000, 5, seed=1)[0]
    settings = {"kernel": kernel, "coef0": 0.5, "break_ties": break_ties, "probability": True}
    ours = svm.SVC(**settings).fit(X, np.array(list("edcba"))[y])
    theirs = sklearn.svm.SVC(**settings)
    vars(theirs).update(vars(ours))
    assert_array_equal(ours.predict(tests), theirs.predict(tests))
    assert_allclose(ours.decision_function(tests), theirs.decision_function(tests), atol=1e-9)
    assert_allclose(ours.predict_proba(tests), theirs.predict_proba(tests), atol=1e-6)


@pytest.mark.parametrize(
    "settings",
    [
        {"gamma": 0},
        {"kernel": "poly", "degree": 0},
        {"gamma": "auto"},
        {"C": np.float32(2), "degree": np.int8(2), "kernel": "poly"},
        {"C": np.inf, "gamma": 5},
    ],
    ids=str,
)
def test_the_ends_of_scikit_learns_ranges_are_taken(settings):
    X, y = IRIS[0][10:], IRIS[1][10:] == 2
    ours, theirs = (module.SVC(**settings).fit(X, y) for module in (svm, sklearn.svm))
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=0.02, rtol=0.01)


@pytest.mark.parametrize("name", NAMES)
def test_no_layout_of_the_same_values_changes_a_bit(name):
    X, y = problem(name)
    X = X.astype(np.float32).astype(np.float64)
    packed = np.zeros(len(X), [("flag", "u1"), ("row", "f8", X.shape[1])])
    packed["row"] = X
    layouts = [
        X.astype(np.float32),
        np.asfortranarray(X),
        np.asfortranarray(X, np.float32),
        X.repeat(2, axis=1)[:, ::2],
        X[::-1].copy()[::-1],
        X.astype(">f8"),
        packed["row"],
        pandas.DataFrame(X),
        X.tolist(),
    ]
    expected = values(getattr(svm, name)().fit(X, y), X)
    for layout in layouts:
        assert_array_equal(values(getattr(svm, name)(n_jobs=3).fit(layout, y), layout), expected)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("order", ["C", "F"])
def test_numpy_copies_no_rows_and_a_late_fault_is_placed(dtype, order):
    X = np.random.default_rng(0).normal(size=(100_000, 50)).astype(dtype, order=order)
    X[::2, 0] += 20
    tracemalloc.start()
    model = svm.SVC(kernel="linear").fit(X, np.arange(len(X)) % 2)
    assert_array_equal(model.predict(X), np.arange(len(X)) % 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 3
    X[99_000, 7] = np.nan
    with pytest.raises(ValueError, match="NaN or infinity, in row 99000, column 7"):
        model.predict(X)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("absent", [0, 1, 2])
def test_a_class_without_weight_is_never_predicted(absent):
    X, y = IRIS
    model = svm.SVC(gamma=0.3, probability=True).fit(X, y, y != absent)
    assert_array_equal(
        model.predict(X), svm.SVC(gamma=0.3).fit(X[y != absent], y[y != absent]).predict(X)
    )
    assert model.predict_proba(X)[:, absent].max() < 0.01


def test_a_matrix_that_is_not_symmetric_counts_as_its_symmetric_part():
    X, y = IRIS
    kernel, noise = rbf_kernel(X), np.random.default_rng(0).normal(0, 0.01, (150, 150))
    skewed, plain = (
        svm.SVC(kernel="precomputed", tol=1e-9).fit(it, y)
        for it in (kernel + noise - noise.T, kernel)
    )
    assert_allclose(skewed.decision_function(kernel), plain.decision_function(kernel), atol=1e-6)


def test_repeated_sparse_entries_add_up_and_the_input_is_left_alone():
    X = scipy.sparse.csr_matrix(([1.0, 2, 1, 1, 5], [1, 0, 1, 0, 1], [0, 3, 4, 5, 5]), (4, 2))
    model = svm.SVR().fit(X, [0, 1, 2, 3])
    assert X.indices.tolist() == [1, 0, 1, 0, 1]
    assert_allclose(model.predict(X), svm.SVR().fit(X.toarray(), [0, 1, 2, 3]).predict(X.toarray()))


@pytest.mark.parametrize("kernel", ["rbf", "precomputed"])
def test_a_regression_without_support_vectors_predicts_its_bias(kernel):
    X = rbf_kernel(IRIS[0])
    assert_allclose(svm.SVR(kernel=kernel).fit(X, np.full(150, 3.0)).predict(X), 3)


def test_a_fit_that_fails_leaves_no_earlier_one():
    model = svm.SVC().fit(*IRIS)
    with pytest.raises(ValueError, match="greater than one"):
        model.fit(IRIS[0], np.zeros(150))
    with pytest.raises(NotFittedError):
        model.predict(IRIS[0])


def test_a_hopeless_candidate_ends_with_a_warning():
    with pytest.warns(ConvergenceWarning):
        assert (
            svm.SVC(kernel="poly", degree=7, gamma=4178).fit(IRIS[0][:, :2], IRIS[1]).fit_status_
            == 1
        )


def test_unscaled_features_reach_the_optimum():
    """LIBSVM is no reference here, as it rounds the kernel to `f32`. The duality gap needs none."""
    X, y = load_breast_cancer(return_X_y=True)
    model = svm.SVC(kernel="linear").fit(X, y)
    square = (model.coef_**2).sum()
    primal = square / 2 + (1 - (2 * y - 1) * model.decision_function(X)).clip(min=0).sum()
    assert_allclose(abs(model.dual_coef_).sum() - square / 2, primal, rtol=1e-3)


def test_a_one_class_weight_counts_as_so_many_copies():
    X, copies = IRIS[0], np.arange(150) % 4
    model = svm.OneClassSVM(gamma=0.5, tol=1e-9)
    weighted = model.fit(X, sample_weight=copies).decision_function(X)
    assert_allclose(weighted, model.fit(X.repeat(copies, axis=0)).decision_function(X), atol=1e-7)


def test_a_grid_search_scores_as_with_scikit_learn():
    grid = {"C": [0.1, 10, 1000], "gamma": [1e-5, 1e-3, "scale"]}
    ours, theirs = (
        GridSearchCV(module.SVC(), grid).fit(*load_wine(return_X_y=True))
        for module in (svm, sklearn.svm)
    )
    assert_allclose(
        ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"], atol=0.006
    )


@pytest.mark.parametrize("kernel", ["rbf", "linear", "wavelet"])
@pytest.mark.parametrize("strategy", ["skewed", "balanced", "ovo", "ovr"])
def test_trees_scale_their_own_features(strategy, kernel):
    model = svm.TreeSVC(strategy=strategy, kernel=kernel, C=10, memberships=5)
    assert cross_val_score(model, *load_wine(return_X_y=True)).mean() > 0.9


def test_a_tree_takes_an_order_in_the_users_own_labels():
    X, y = np.arange(24.0)[:, None], np.arange(24) // 2 * 10
    order = [110, 20, 0, 10, 100, *range(30, 100, 10)]
    model = svm.TreeSVC(order=order, C=1e3, gamma=30).fit(X, y)
    assert model.order_.tolist() == order
    assert_array_equal(model.predict(X), y)
    with pytest.raises(ValueError, match="must name each"):
        svm.TreeSVC(order=order[1:]).fit(X, y)


@pytest.mark.parametrize("search", ["race", "swarm", "genetic", "grid", "paper"])
def test_each_search_finds_a_pattern_that_the_defaults_miss(search):
    X = np.random.default_rng(0).uniform(0, 20, (240, 1))
    y = np.sin(X[:, 0]) > 0
    tuned = svm.TunedSVC(search=search).fit(X[:120], y[:120])
    assert (
        tuned.score(X[120:], y[120:])
        > 0.85
        > svm.TreeSVC().fit(X[:120], y[:120]).score(X[120:], y[120:])
    )


def test_groups_keep_near_copies_from_flattering_the_score():
    rng, groups = np.random.default_rng(0), np.arange(320) // 8
    X, y = rng.normal(size=(40, 5))[groups] + rng.normal(0, 0.01, (320, 5)), groups % 2
    search = svm.TunedSVC(search="grid", C_range=(1, 100))
    assert search.fit(X, y).best_score_ > 0.95 and search.fit(X, y, groups).best_score_ < 0.8
    assert 1 <= search.C_ <= 100
