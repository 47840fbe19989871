"""The ELMs, the signal processing and the searches."""

import numpy as np
import padasip
import pytest
import pywt
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_wine
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline

from cordscan import elm, pso, signal, svm

WINE = train_test_split(*load_wine(return_X_y=True), random_state=0)
NOISE = np.random.default_rng(0).normal(size=(2, 3, 151))


@pytest.mark.parametrize("growth", elm.GROWTHS)
def test_each_growth_learns_classes_and_values(growth):
    X, tests, y, truth = WINE
    model = elm.ELMClassifier(growth=growth, n_nodes=60, iterations=3).fit(X, y)
    assert model.score(tests, truth) > 0.85
    assert model.n_nodes_ <= 60 and model.trials_ and model.stop_ == "n_nodes"
    assert (
        elm.ELMRegressor(growth=growth, n_nodes=60, iterations=3).fit(X, y).score(tests, truth)
        > 0.5
    )


@pytest.mark.parametrize("activation", elm.Activation.__args__)
@pytest.mark.parametrize("ridge", ["loo", 0, 1e-6])
def test_each_node_and_solver_fits_two_curves(activation, ridge):
    X = np.linspace(0, 6, 400)[:, None]
    y = np.hstack([np.sin(X), np.cos(X)])
    model = elm.ELMRegressor(n_nodes=60, activation=activation, ridge=ridge).fit(X, y)
    assert model.score(X, y) > 0.97 and (ridge == "loo" or model.ridge_ == ridge)


def test_growth_stops_at_its_target_and_the_seed_draws_the_nodes():
    X, _, y, _ = WINE
    settings = {"growth": "keep", "measure": "training_error_rate", "target_error": 0.05}
    first, again, other = (
        elm.ELMClassifier(**settings, random_state=seed).fit(X, y) for seed in (1, 1, 2)
    )
    assert first.stop_ == "target_error" and first.score(X, y) >= 0.95
    assert first.trials_ == again.trials_ != other.trials_


@pytest.mark.parametrize("mode", ["symmetric", "periodic", "periodization"])
@pytest.mark.parametrize("wavelet", ["haar", "db4", "sym7", "coif2"])
def test_packets_are_those_of_pywavelets_and_come_back(wavelet, mode):
    bands = signal.decompose(NOISE, wavelet, 3, mode)
    nodes = pywt.WaveletPacket(NOISE[1, 2], wavelet, mode, maxlevel=3).get_level(3, "freq")
    assert_allclose(bands[1, 2], [node.data for node in nodes], atol=1e-9)
    assert_allclose(signal.reconstruct(bands, 151, wavelet, mode), NOISE, atol=1e-9)


def test_rls_is_padasips_however_it_is_cut_up():
    rng = np.random.default_rng(1)
    reference = rng.normal(size=1500)
    desired = np.convolve(reference, [0.5, -1])[:1500] + rng.normal(0, 0.1, 1500)
    history = np.lib.stride_tricks.sliding_window_view(np.append(np.zeros(199), reference), 200)
    theirs = padasip.filters.FilterRLS(200, mu=0.999, eps=0.01, w="zeros")
    errors, weights = signal.rls(desired, reference, taps=200)
    assert_allclose(errors, theirs.run(desired, history[:, ::-1])[1], atol=1e-7)
    assert_allclose(weights, theirs.w, atol=1e-7)


@pytest.mark.parametrize("method", ["hard", "soft", "drop", "rls"])
def test_denoising_halves_the_error(method):
    clean = np.sin(np.arange(4000) / 40)
    noisy = clean + np.random.default_rng(2).normal(0, 0.2, (3, 4000))
    assert_allclose(signal.noise_level(noisy), 0.2, rtol=0.1)
    assert np.std(signal.denoise(noisy.astype(np.float32, order="F"), method) - clean) < 0.1


def test_features_are_what_their_names_say():
    named = dict(zip(signal.FEATURES, np.moveaxis(signal.features(NOISE, 0.5), -1, 0), strict=True))
    assert_allclose(named["rms"], np.sqrt(np.mean(NOISE**2, axis=-1)))
    assert_allclose(named["peak"], abs(NOISE).max(axis=-1))
    assert_allclose(named["area"], abs(NOISE).sum(axis=-1) / 2)
    assert_allclose(signal.band_energies(NOISE).sum(axis=-1), named["rms"] ** 2)


def test_the_transformers_serve_in_a_pipeline():
    rng, y = np.random.default_rng(3), np.arange(100) % 2
    X = np.exp(-(((np.arange(128) - rng.uniform(40, 90, (100, 1))) / (4 + 6 * y[:, None])) ** 2))
    steps = make_pipeline(
        signal.Denoiser(), signal.SignalFeatures().set_output(transform="pandas"), svm.TreeSVC()
    )
    assert cross_val_score(steps, X + rng.normal(0, 0.1, X.shape), y).mean() > 0.95


@pytest.mark.parametrize(
    "call",
    [
        lambda: signal.decompose([1.0, 2, 3], level=2),
        lambda: signal.decompose(NOISE, "db99"),
        lambda: signal.decompose(NOISE, mode="zero"),
        lambda: signal.decompose(NOISE, level=-1),
        lambda: signal.decompose(NOISE + 1j),
        lambda: signal.reconstruct(signal.decompose(NOISE), 10**15),
        lambda: signal.reconstruct(signal.decompose(NOISE), 0),
        lambda: signal.reconstruct(NOISE, 151),
        lambda: signal.denoise([]),
        lambda: signal.denoise(np.ma.masked_greater(NOISE, 2)),
        lambda: signal.noise_level([1.0, np.nan]),
        lambda: signal.band_energies(NOISE, 40),
        lambda: signal.rls([1.0, 2], [1.0]),
        lambda: signal.rls([1.0], [1.0], taps=0),
        lambda: pso.minimize(np.sum, [(1, 0)]),
        lambda: pso.minimize(np.sum, [0, 1]),
        lambda: pso.minimize(lambda x: x, [(0, 1)] * 2),
        lambda: pso.minimize(lambda x: np.nan, [(0, 1)], iterations=3),
        lambda: pso.genetic(np.sum, [(0, 1)], population=0),
        lambda: elm.ELMRegressor(n_nodes=10**6).fit(WINE[0], WINE[2]),
        lambda: elm.ELMRegressor(growth="convex", measure="leave_one_out_rmse").fit(
            WINE[0], WINE[2]
        ),
        lambda: svm.SVC(n_jobs=0).fit(WINE[0], WINE[2]),
        lambda: svm.SVC(C="1").fit(WINE[0], WINE[2]),
        lambda: svm.SVR().fit(WINE[0], []),
        lambda: svm.SVR().fit(WINE[0], WINE[2], np.full(133, np.nan)),
        lambda: svm.TunedSVC(C_range=(5, 1)).fit(WINE[0], WINE[2]),
    ],
)
def test_bad_input_is_a_value_error(call):
    with pytest.raises(ValueError):
        call()


def bowl(x):
    return ((x - [1, -2]) ** 2).sum(axis=-1)


@pytest.mark.parametrize("search", [pso.minimize, pso.genetic])
def test_a_search_is_the_same_however_it_evaluates(search):
    counts = []
    best = search(bowl, [(-5, 5)] * 2, stall=10, progress=counts.append)
    assert_allclose(best.x, [1, -2], atol=0.02)
    assert best.fun == bowl(best.x) == best.history[-1] and counts[-1] == best.nfev == 30 * best.nit
    for way in {"vectorized": True}, {"n_jobs": 2}:
        assert_array_equal(
            search(
                lambda x: ((x - [1, -2]) ** 2).sum(axis=-1), [(-5, 5)] * 2, stall=10, **way
            ).history,
            best.history,
        )


def test_an_objectives_own_exception_comes_through():
    with pytest.raises(ZeroDivisionError):
        pso.minimize(lambda _: 1 // 0, [(0, 1)])
