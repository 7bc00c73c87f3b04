"""Time the Lyapunov product beside a plain numba loop and numpy, on one core.

Usage: python scripts/benchmark_lyapunov.py

Ours is timed through `lyapunov`, so its set-up and the steps that it skips count against it.
"""

import math

import numba
import numpy as np
from timing import fastest

from hpcswarm.numerics import compiler
from hpcswarm.pso.stability import lyapunov

PARTICLES = ((0.7, 2.0, 2.0), (0.0, 1.0, 1.0), (-0.5, 0.0, 3.0))
STEPS, SAMPLES = 2_000_000, 1000


@numba.njit
def plain_loop(omega, alpha1, alpha2):
    x, v, total = 1.0, 0.0, 0.0
    for _ in range(STEPS):
        v = omega * v - (alpha1 * np.random.random() + alpha2 * np.random.random()) * x
        x += v
        size = math.sqrt(x * x + v * v)
        x, v, total = x / size, v / size, total + math.log(size)
    return total / STEPS


def with_numpy(omega, alpha1, alpha2):
    random, x, v, total = np.random.default_rng().random, np.ones(SAMPLES), 0, 0
    for _ in range(STEPS // SAMPLES):
        v = omega * v - (alpha1 * random(SAMPLES) + alpha2 * random(SAMPLES)) * x
        x = x + v
        size = np.sqrt(x * x + v * v)
        x, v, total = x / size, v / size, total + np.log(size)
    return total.sum() / STEPS


def compare(particle):
    def in_lanes():
        return lyapunov(*particle, tolerance=5e-5, seed=1, threads=1)

    result, check = in_lanes(), plain_loop(*particle)
    ours = 1e9 * fastest(in_lanes) / result.steps
    plain = 1e9 * fastest(lambda: plain_loop(*particle)) / STEPS
    vectorised = 1e9 * fastest(lambda: with_numpy(*particle)) / STEPS
    print(
        f"{particle!s:>18} {plain:7.1f} {vectorised:7.1f} {ours:7.2f} {plain / ours:9.0f} "
        f"{check:9.4f} {result.exponent:9.4f}"
    )


print(f"{compiler.processor()}, {compiler.vector_bits()}-bit vectors; nanoseconds per step")
print("  omega and alphas   plain   numpy    ours  multiple  plain λ     our λ")
for particle in PARTICLES:
    compare(particle)
