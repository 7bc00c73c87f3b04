"""Time `hpcswarm.pso.minimize` beside pyswarms, on an objective that costs next to nothing."""

import contextlib
import functools
import tempfile
import time
import timeit

import numpy as np

from hpcswarm.pso import minimize

ITERATIONS = 1000
SIZES = [(25, 2), (25, 10), (30, 30), (100, 10), (100, 100)]


def sphere(points):
    return (points * points).sum(axis=1)


def ours(particles, dim):
    bounds = [(-5, 5)] * dim
    minimize(sphere, bounds, seed=1, vectorized="rows", particles=particles, maxiter=ITERATIONS - 1)


def theirs(particles, dim):
    from pyswarms.single import GlobalBestPSO

    weights = {"w": 0.7298, "c1": 1.49618, "c2": 1.49618}
    swarm = GlobalBestPSO(particles, dim, weights, bounds=(np.full(dim, -5.0), np.full(dim, 5.0)))
    swarm.optimize(sphere, ITERATIONS, verbose=False)


def microseconds_per_iteration(optimiser, size):
    action = functools.partial(optimiser, *size)
    return (
        min(timeit.repeat(action, timer=time.process_time, repeat=7, number=1)) / ITERATIONS * 1e6
    )


def main():
    print("| Particles | Dimensions | hpcswarm, µs | pyswarms, µs | Ratio |")
    print("|---|---|---|---|---|")
    # pyswarms writes a log file wherever it is imported.
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for size in SIZES:
            fast, slow = (microseconds_per_iteration(each, size) for each in (ours, theirs))
            print(f"| {size[0]} | {size[1]} | {fast:.1f} | {slow:.1f} | {slow / fast:.1f} |")


if __name__ == "__main__":
    main()
