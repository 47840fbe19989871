"""Pickles that a release wrote. Never write them again: they show that users' pickles still open."""

import pickle
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

from cordscan import svm

FIXTURES = Path(__file__).parent / "fixtures"


def test_estimators_of_format_1_give_what_they_gave():
    """It holds rows, and each estimator with its answers to them by method. All data is made up."""
    rows, estimators = pickle.loads((FIXTURES / "estimators-1.pickle").read_bytes())
    assert len(estimators) == 10
    for estimator, answers in estimators:
        for method, expected in answers.items():
            assert_allclose(getattr(estimator, method)(rows), expected, atol=1e-6)


def test_a_later_format_is_refused():
    with pytest.raises(ValueError, match="upgrade"):
        svm.SVC().__setstate__(svm.SVC().__getstate__() | {"_cordscan_pickle": 2})
