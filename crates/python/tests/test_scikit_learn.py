"""scikit-learn's own checks and tests."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import sklearn.svm
from sklearn.utils.estimator_checks import check_estimator

from cordscan import elm, signal, svm

# scikit-learn's own classes fail these too. A fit is only as exact as `tol`, and gamma="scale" ignores weights.
AS_IN_SCIKIT_LEARN = {
    f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")
}


def failures(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert sum(it["status"] == "passed" for it in results) > 40
    return {it["check_name"]: it["exception"] for it in results if it["status"] == "failed"}


@pytest.mark.parametrize(
    "estimator",
    [
        svm.TreeSVC(),
        svm.TreeSVC(strategy="balanced", probability=True),
        svm.TunedSVC(),
        elm.ELMClassifier(),
        elm.ELMRegressor(),
        elm.ELMClassifier(growth="variable_step", n_nodes=50),
        signal.Denoiser(),
        signal.SignalFeatures(),
        *(kind(gamma=0.5, tol=1e-12) for kind in (svm.SVC, svm.SVR)),
    ],
    ids=repr,
)
def test_every_check_passes(estimator):
    assert failures(estimator) == {}


@pytest.mark.parametrize("kernel", ["rbf", "linear", "precomputed"])
@pytest.mark.parametrize("name", ["SVC", "SVR", "OneClassSVM"])
def test_at_its_defaults_only_checks_fail_that_scikit_learn_fails(name, kernel):
    ours, theirs = (failures(getattr(module, name)(kernel=kernel)) for module in (svm, sklearn.svm))
    assert set(ours) <= set(theirs), ours
    assert kernel != "rbf" or set(ours) <= AS_IN_SCIKIT_LEARN


def test_its_tests_of_its_own_classes_pass_with_ours(tmp_path):
    modules = [f"sklearn.svm.tests.{name}" for name in ("test_svm", "test_sparse")]
    done = subprocess.run(
        [
            sys.executable,
            "-m",
            "pytest",
            "-q",
            "-p",
            "in_their_place",
            "--confcutdir",
            Path(sklearn.__file__).parent,
            "--pyargs",
            *modules,
        ],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parent)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout[-5000:]
