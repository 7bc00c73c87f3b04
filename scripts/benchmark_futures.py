"""Time the measures of futures on one core, beside scipy and numpy where they can do the same.

Usage: python scripts/benchmark_futures.py

Ours starts from the scipy matrix, so its checks and set-up count against it.
"""

import subprocess
import tempfile

import numpy as np
from scipy import sparse, special
from timing import HPCSWARM, MPIEXEC, fastest, seconds

from hpcswarm import futures

HORIZON, RANDOM = 100, np.random.default_rng(1)


def scipy_paths(matrix):
    counts = np.ones(matrix.shape[0])
    for _ in range(HORIZON):
        counts = matrix @ counts
    return np.log(counts, where=counts > 0, out=np.full(len(counts), -np.inf))


def scipy_entropy(matrix):
    degrees, entropy = np.maximum(np.diff(matrix.indptr), 1), np.zeros(matrix.shape[0])
    chain, one_step = sparse.csr_array(sparse.diags_array(1 / degrees) @ matrix), np.log(degrees)
    for _ in range(HORIZON):
        entropy = chain @ entropy
        entropy += one_step
    return entropy


def scipy_ends(matrix, horizon):
    ends = sparse.eye_array(matrix.shape[0], dtype=bool, format="csr")
    for _ in range(horizon):
        ends = ends @ matrix.astype(bool)
    return np.diff(ends.indptr)


def numpy_end_entropy(graph):
    return special.entr(np.linalg.matrix_power(graph.chain.toarray(), HORIZON)).sum(axis=1)


def numpy_capacity(channel):
    inputs, entropies = np.full(len(channel), 1 / len(channel)), special.entr(channel).sum(axis=1)
    while True:
        gains = -entropies - channel @ np.log(inputs @ channel)
        if gains.max() - inputs @ gains < 1e-9 * np.log(2):
            return inputs @ gains / np.log(2)
        # The floor spares it subnormal numbers, which are slow.
        inputs = np.maximum(inputs * np.exp(gains), 1e-100)
        inputs /= inputs.sum()


def numpy_force(samples):
    paths = (RANDOM.standard_normal((samples, 50)) * 0.002**0.5).cumsum(axis=1)
    return paths[(paths.min(axis=1) > -0.1) & (paths.max(axis=1) < 0.9), 0].mean() / 0.002


def measured(graph, measure, horizon=HORIZON):
    return futures.landscape(graph, measure, horizon, threads=1).heights


def compare(name, ours, peer, tolerance=1e-8):
    found = []
    theirs = seconds(lambda: found.append(peer()))
    np.testing.assert_allclose(ours(), found[0], tolerance)
    theirs, own = min(theirs, seconds(peer)), fastest(ours, 0.5)
    print(f"{name:<52} {own:8.4f} {theirs:8.4f} {theirs / own:8.1f}", flush=True)


def compare_sums(name, matrix):
    for measure, peer in (("paths", scipy_paths), ("path-entropy", scipy_entropy)):
        compare(
            f"{measure}, {name}",
            lambda measure=measure: measured(matrix, measure),
            lambda peer=peer: peer(matrix),
        )


def time_alone(name, action):
    print(f"{name:<52} {seconds(action):8.2f}", flush=True)


def time_command(text, ranks=0):
    launcher = [MPIEXEC, "-n", str(ranks)] if ranks else []
    command = [*launcher, *HPCSWARM, "futures", *text.split(), "--seed=1", "--threads=1"]
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder, "check": True, "capture_output": True}
        time_alone(
            text + f", {ranks} ranks" * bool(ranks), lambda: subprocess.run(command, **options)
        )


print(f"{'seconds, at horizon 100':<52} {'ours':>8} {'peer':>8} {'multiple':>8}")
million, small, well = futures.lattice(1000).matrix, futures.lattice(200).matrix, futures.well()
compare_sums("lattice of 1e6 nodes", million)
compare_sums(
    "map of 1e6 cells, 20% walls",
    futures.Graph.from_cells(RANDOM.random((1000, 1000)) > 0.2).matrix,
)
compare_sums(
    "5e5 random edges on 1e5 nodes",
    futures.Graph.from_edges(RANDOM.integers(10**5, size=(500_000, 2))).matrix,
)
compare(
    "end-states, lattice of 40,000 nodes, horizon 20",
    lambda: measured(small, "end-states", 20),
    lambda: scipy_ends(small, 20),
)
compare(
    "end-entropy, the well", lambda: measured(well, "end-entropy"), lambda: numpy_end_entropy(well)
)
for size in (30, 200):
    channel = RANDOM.dirichlet(np.ones(size), size)
    compare(
        f"capacity to 1e-9, {size} by {size}",
        lambda channel=channel: futures.capacity(channel).bits,
        lambda channel=channel: numpy_capacity(channel),
    )
compare(
    "entropic force, 200,000 paths",
    lambda: futures.entropic_force(0.1, samples=200_000, threads=1).force,
    lambda: numpy_force(200_000),
    tolerance=0.1,
)
time_alone("exact paths, lattice of 1e6 nodes", lambda: futures.path_counts(million, HORIZON))
time_alone("end-states, lattice of 1e6 nodes", lambda: measured(million, "end-states"))
for measure in ("paths", "end-states"):
    futures.solve_maze(measure=measure)
    time_command(f"maze --measure={measure} --repeats=10000")
time_command("maze --repeats=10000", ranks=2)
futures.lava.play()
time_command("lava --repeats=100")
