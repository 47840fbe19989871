"""Interrupts, the GIL, threads and forks. Each runs in a process of its own."""

import subprocess
import sys
import textwrap

import pytest

PRELUDE = """
import os, signal, sys, threading, time
import numpy as np
import cordscan
from cordscan import elm, svm
from cordscan.signal import denoise, rls

rng = np.random.default_rng(0)
X, y = rng.normal(size=(40_000, 30)), rng.integers(2, size=40_000)
endless = np.broadcast_to(rng.normal(size=4), (10**11, 4))
cordscan.inspect

def small():
    return svm.SVC().fit(X[:3000], y[:3000]).decision_function(X[:5000]).sum()
"""


def run(script):
    done = subprocess.run(
        [sys.executable, "-c", PRELUDE + textwrap.dedent(script)],
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done


# Each would take far longer than the script may. The timer's thread needs the GIL to send the signal.
@pytest.mark.parametrize(
    "work",
    [
        "svm.SVC(C=1e6, gamma=0.003).fit(X, y)",
        "svm.SVR(C=1e8, gamma=1e-4, max_iter=10**15).fit(X[:2400], y[:2400])",
        "svm.OneClassSVM().fit(X[:6000]).predict(np.broadcast_to(X[0], (10**9, 30)))",
        "svm.TunedSVC(search='paper').fit(X, y)",
        "elm.ELMClassifier(n_nodes=10_000).fit(X[:9000], y[:9000])",
        "rls(X.ravel(), X.ravel(), taps=1024)",
        "denoise(X.ravel(), 'rls', taps=1024)",
        "cordscan.inspect(endless, channels=[1, 2, 3, 4], spacing='1mm')",
    ],
)
def test_ctrl_c_ends_long_work_and_leaves_the_next_unharmed(work):
    run(f"""
        before = small()
        threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            {work}
        except KeyboardInterrupt:
            assert small() == before
        else:
            sys.exit("it wasn't interrupted")
    """)


def test_interrupted_work_ends_its_threads_and_n_jobs_counts_them():
    run("""
        def threads():
            return sum(open(f"/proc/self/task/{it}/comm").read() == "cordscan\\n" for it in os.listdir("/proc/self/task"))

        def stop(rows):
            if rows:
                raise LookupError(threads())

        idle = len(os.listdir("/proc/self/task"))
        try:
            cordscan.inspect(endless, channels=[1, 2], n_jobs=5, progress=stop)
        except LookupError as error:
            assert error.args == (5,), error
        else:
            sys.exit("it wasn't stopped")
        while len(os.listdir("/proc/self/task")) > idle:
            time.sleep(0.01)
    """)


def test_forks_and_joblibs_workers_give_the_same_results():
    run("""
        import joblib, multiprocessing

        expected = small()
        busy = threading.Thread(target=lambda: [small() for _ in range(10)])
        busy.start()
        with multiprocessing.get_context("fork").Pool(2) as pool:
            assert pool.starmap(small, [()] * 4) == [expected] * 4
        for backend in "loky", "threading", "multiprocessing":
            assert joblib.Parallel(2, backend)(joblib.delayed(small)() for _ in range(4)) == [expected] * 4
    """)


def test_verbose_shows_the_iterations():
    done = run("print(f'{svm.SVC(verbose=True).fit(X[:3000], y[:3000]).n_iter_[0]:,} iterations')")
    assert done.stderr.endswith(done.stdout)
