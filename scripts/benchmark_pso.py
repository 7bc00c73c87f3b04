"""Time particle updates, evaluation included, beside pygmo.pso on each CEC2013 function.

Usage: python scripts/benchmark_pso.py [FUNCTION...]

Both sides move 25 particles with the same weights and evaluate every one, on one core.
"""

import functools
import sys
import time

import numpy as np
import pygmo

from hpcswarm.numerics import compiler, lanes
from hpcswarm.pso import cec2013, trials

NUMBERS = [int(number) for number in sys.argv[1:]] or range(1, 29)
PARTICLES, ITERATIONS, ROUNDS = 25, 500, 5


def nanoseconds(action, runs):
    """Processor time per particle update."""
    began = time.process_time()
    action()
    return (time.process_time() - began) * 1e9 / (runs * PARTICLES * ITERATIONS)


def side_by_side(number, dim):
    """The best times of pygmo and of ours, which take turns."""
    population = pygmo.population(pygmo.cec2013(number, dim), PARTICLES, seed=1)
    theirs = functools.partial(pygmo.algorithm(pygmo.pso(ITERATIONS, seed=1)).evolve, population)
    ours = functools.partial(
        trials,
        cec2013(number, dim),
        range(lanes.WIDTH),
        iterations=ITERATIONS,
        method="pso",
        boundary="none",
        particles=PARTICLES,
    )
    # An abandoned run would make fewer updates than it is credited with.
    assert not ours().diverged.any()
    rounds = [(nanoseconds(theirs, 1), nanoseconds(ours, lanes.WIDTH)) for _ in range(ROUNDS)]
    return np.min(rounds, axis=0)


def show(label, times):
    columns = (f"{theirs:11.0f} {ours:6.1f} {theirs / ours:6.1f}" for theirs, ours in times)
    print(f"{label:<4}", *columns, flush=True)


print(f"{compiler.processor()}, {compiler.vector_bits()}-bit vectors, ns per particle update")
print("    ", *(f"D={dim}: pygmo   ours  ratio" for dim in (10, 30)))
table = []
for number in NUMBERS:
    table.append([side_by_side(number, dim) for dim in (10, 30)])
    show(f"F{number}", table[-1])
show("mean", np.mean(table, axis=0))
