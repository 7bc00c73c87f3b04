"""The measures of futures, beside what scipy and numpy can do. Ours includes its checks."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse, special

from benchmarks.tables import BESIDE, Table, alone, beside
from benchmarks.timing import fresh_seed, least_cpu, race
from hpcswarm import futures
from hpcswarm.futures import lava
from hpcswarm.numerics.arrays import Floats

FUTURES = Table("futures", "Task", *BESIDE)

_HORIZON = 100
_random = np.random.default_rng()
_GRAPHS: dict[str, Callable[[], futures.Graph]] = {
    "a lattice of a million nodes": lambda: futures.lattice(1000),
    "the same with 20% walls": lambda: futures.Graph.from_cells(_random.random((1000, 1000)) > 0.2),
    "a random graph of 100,000": lambda: futures.Graph.from_edges(
        _random.integers(10**5, size=(500_000, 2))
    ),
}


def _same_answer(
    ours: Callable[[], Any], name: str, peer: Callable[[], Any], tolerance: float = 1e-8
) -> list[str]:
    found: dict[str, Any] = {}
    times = race(lambda: found.update(ours=ours()), {name: lambda: found.update(theirs=peer())})
    np.testing.assert_allclose(found["ours"], found["theirs"], tolerance)
    return beside(*times)


def _heights(graph: Any, measure: str, horizon: int = _HORIZON) -> Callable[[], Floats]:
    return lambda: futures.landscape(graph, measure, horizon, threads=1).heights


@FUTURES.cases("A capacity to 10⁻⁹, {0} by {0}", (200,))
def _capacity(size: int) -> list[str]:
    channel = _random.dirichlet(np.ones(size), size)

    def blahut_arimoto() -> float:
        inputs, entropies = np.full(size, 1 / size), special.entr(channel).sum(axis=1)
        while True:
            gains = -entropies - channel @ np.log(inputs @ channel)
            if gains.max() - inputs @ gains < 1e-9 * np.log(2):
                return float(inputs @ gains / np.log(2))
            # The floor spares it subnormal numbers, which are slow.
            inputs = np.maximum(inputs * np.exp(gains), 1e-100)
            inputs /= inputs.sum()

    return _same_answer(lambda: futures.capacity(channel).bits, "numpy", blahut_arimoto)


@FUTURES.cases("Path counts on {}", *zip(_GRAPHS))
def _paths(graph: str) -> list[str]:
    matrix = _GRAPHS[graph]().matrix

    def with_scipy() -> Floats:
        counts = np.ones(matrix.shape[0])
        for _ in range(_HORIZON):
            counts = matrix @ counts
        return np.log(counts, where=counts > 0, out=np.full(len(counts), -np.inf))

    return _same_answer(_heights(matrix, "paths"), "scipy", with_scipy)


@FUTURES.cases("Path entropy on {}", *zip(_GRAPHS))
def _path_entropy(graph: str) -> list[str]:
    matrix = _GRAPHS[graph]().matrix

    def with_scipy() -> Floats:
        degrees, entropy = np.maximum(np.diff(matrix.indptr), 1), np.zeros(matrix.shape[0])
        chain, first = sparse.csr_array(sparse.diags_array(1 / degrees) @ matrix), np.log(degrees)
        for _ in range(_HORIZON):
            entropy = chain @ entropy
            entropy += first
        return entropy

    return _same_answer(_heights(matrix, "path-entropy"), "scipy", with_scipy)


@FUTURES.cases("End states on a lattice of {:,}, at horizon {}", (10_000, 20))
def _end_states(nodes: int, horizon: int) -> list[str]:
    matrix = futures.lattice(round(nodes**0.5)).matrix

    def with_scipy() -> Floats:
        ends = sparse.eye_array(nodes, dtype=bool, format="csr")
        for _ in range(horizon):
            ends = ends @ matrix.astype(bool)
        return np.diff(ends.indptr)

    return _same_answer(_heights(matrix, "end-states", horizon), "scipy", with_scipy)


@FUTURES.cases("End entropy in the well")
def _end_entropy() -> list[str]:
    well = futures.well()

    def with_numpy() -> Floats:
        return special.entr(np.linalg.matrix_power(well.chain.toarray(), _HORIZON)).sum(axis=1)

    return _same_answer(_heights(well, "end-entropy"), "numpy", with_numpy)


@FUTURES.cases("An entropic force from {:,} paths", (200_000,))
def _force(samples: int) -> list[str]:
    def with_numpy() -> float:
        paths = (_random.standard_normal((samples, 50)) * 0.002**0.5).cumsum(axis=1)
        return float(
            paths[(paths.min(axis=1) > -0.1) & (paths.max(axis=1) < 0.9), 0].mean() / 0.002
        )

    def ours() -> Floats:
        return futures.entropic_force(0.1, samples=samples, threads=1).force

    return _same_answer(ours, "numpy", with_numpy, tolerance=0.1)


@FUTURES.cases("Exact integer counts on a lattice of {:,}", (250_000,))
def _exact_counts(nodes: int) -> list[str]:
    matrix = futures.lattice(round(nodes**0.5)).matrix
    return alone(*least_cpu(lambda: futures.path_counts(matrix, _HORIZON)))


@FUTURES.cases(
    "A maze by {}", ("paths", 100), ("end-states", 100), ("path-entropy", 40), ("end-entropy", 3)
)
def _mazes(measure: str, count: int) -> list[str]:
    seeds = range(first := fresh_seed(), first + count)
    [time] = least_cpu(lambda: [futures.solve_maze(measure=measure, seed=seed) for seed in seeds])
    return alone(time / count, limit=60 / 10_000)


@FUTURES.cases("A lava game by {} values", ("exact",), ("sampled",))
def _lava(value: str) -> list[str]:
    return alone(*least_cpu(lambda: lava.play(value=value, seed=fresh_seed())))
