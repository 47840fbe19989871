"""Minimises any function inside a box, without its gradient."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from . import _native
from ._jobs import Progress, encode, watched

__all__ = ["Minimum", "genetic", "minimize"]

Objective = Callable[[NDArray[np.float64]], Any]
Bounds = Sequence[tuple[float, float]] | NDArray[Any]


@dataclass(frozen=True)
class Minimum:
    """The best position found, under SciPy's names.

    `history` has the least value after each iteration. `stop` says why the search ended.
    """

    x: NDArray[np.float64]
    fun: float
    nfev: int
    nit: int
    history: NDArray[np.float64]
    stop: Literal["stalled", "iterations"]


def minimize(
    objective: Objective,
    bounds: Bounds,
    *,
    particles: int = 30,
    iterations: int = 500,
    inertia: float | tuple[float, float] = 0.7298,
    cognitive: float = 1.49618,
    social: float = 1.49618,
    speed_limit: float = 0.2,
    stall: int | None = 50,
    tol: float = 1e-9,
    seed: int = 0,
    vectorized: bool = False,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> Minimum:
    """Searches with a particle swarm. A value that isn't finite ranks worst.

    `bounds` has (low, high) for each dimension. `inertia` may change from a start to an end, and
    `speed_limit` is a share of the box. It stops early once `stall` iterations have gained no more than
    the share `tol`.

    A `vectorized` objective takes all positions as rows, and gives a value for each. Any other runs in
    `n_jobs` of joblib's workers.
    """
    start, end = np.broadcast_to(inertia, 2)
    swarm = {
        "particles": particles,
        "iterations": iterations,
        "inertia": {"Linear": {"start": start, "end": end}},
        "cognitive": cognitive,
        "social": social,
        "speed_limit": speed_limit,
        "stall": _stall(stall, tol),
        "seed": seed,
    }
    return _search({"Swarm": swarm}, objective, bounds, vectorized, n_jobs, progress)


def genetic(
    objective: Objective,
    bounds: Bounds,
    *,
    population: int = 30,
    generations: int = 500,
    crossover: float = 0.9,
    mutation: float = 0.2,
    stall: int | None = 50,
    tol: float = 1e-9,
    seed: int = 0,
    vectorized: bool = False,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> Minimum:
    """Searches with a genetic algorithm. `crossover` and `mutation` are chances; see `minimize`."""
    settings = {
        "population": population,
        "generations": generations,
        "crossover": crossover,
        "mutation": mutation,
        "stall": _stall(stall, tol),
        "seed": seed,
    }
    return _search({"Genetic": settings}, objective, bounds, vectorized, n_jobs, progress)


def _stall(iterations: int | None, tolerance: float) -> Any:
    return None if iterations is None else {"iterations": iterations, "tolerance": tolerance}


def _search(
    settings: Any,
    objective: Objective,
    bounds: Bounds,
    vectorized: bool,
    n_jobs: int | None,
    progress: Progress,
) -> Minimum:
    box, done = np.asarray(bounds, np.float64), 0
    if box.ndim != 2 or box.shape[1] != 2:
        raise ValueError("bounds must have (low, high) for each dimension")
    with watched(n_jobs, progress, "evaluations") as (_, report), Parallel(n_jobs) as workers:

        def evaluate(positions: NDArray[np.float64]) -> NDArray[np.float64]:
            nonlocal done
            if vectorized:
                values = objective(positions)
            elif n_jobs in (None, 1):
                values = [objective(position) for position in positions]
            else:
                values = workers(delayed(objective)(position) for position in positions)
            if np.size(values) != len(positions):
                raise ValueError("the objective must give one number for each position")
            done += len(positions)
            if report:
                report(done)
            return np.array(values, np.float64).ravel()

        found = json.loads(
            _native.minimize(evaluate, [(low, high) for low, high in box], encode(settings))
        )
    history = np.array([iteration["best"] for iteration in found["history"]], np.float64)
    return Minimum(
        np.array(found["position"]),
        found["fitness"],
        found["evaluations"],
        len(history),
        history,
        "stalled" if found["stop"] == "Stalled" else "iterations",
    )
