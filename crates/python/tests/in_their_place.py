"""A pytest plugin that puts our classes in the place of scikit-learn's, for its own tests."""

import pytest
import sklearn.svm

import cordscan.svm

EXPECTED_FAILURES = {
    "test_tweak_params": "it overwrites the private `_dual_coef_` between predictions",
    "test_svr_errors": "it fits two samples on a 1 × 1 kernel matrix; we refuse that in `fit` already",
}

for name in "SVC", "SVR", "OneClassSVM":
    setattr(sklearn.svm, name, getattr(cordscan.svm, name))


def pytest_collection_modifyitems(items):
    for item in items:
        assert item.module.svm.SVC is cordscan.svm.SVC
        if reason := EXPECTED_FAILURES.get(item.originalname):
            item.add_marker(pytest.mark.xfail(reason=reason, strict=True))
