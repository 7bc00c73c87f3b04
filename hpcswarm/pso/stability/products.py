"""The Lyapunov exponent by Monte Carlo: the growth of long products of random matrices."""

import math

import numpy as np

from hpcswarm.errors import InputError
from hpcswarm.numerics.arrays import Floats, Integers
from hpcswarm.numerics.compiler import kernel
from hpcswarm.numerics.lanes import WIDTH, fill, sqrt, store, where
from hpcswarm.numerics.streams import SPAN, pair
from hpcswarm.numerics.transcendental import log
from hpcswarm.parallel.team import Team
from hpcswarm.pso.stability.parameters import MOST_STEPS
from hpcswarm.pso.stability.recursion import Recursion
from hpcswarm.pso.stability.sampling import on_unit_circle, pulls_of

STRETCH = 64
"""Steps between renormalisations. A step grows the state at most fourfold."""

SKIPPED, COUNTED = 8, 512
"""A product's stretches: those in which it forgets its start, and those that count."""

BLOCK_STEPS = WIDTH * COUNTED * STRETCH

# Fewer blocks would give a standard error too rough to stop by.
_FEWEST_BLOCKS, _LONGEST_ROUND = 16, 1 << 16


@kernel
def product_exponents(blocks: Integers, recursion: Recursion, seed: int, first: int) -> Floats:
    """The growth per step of each product in some blocks from `first` on: (blocks, WIDTH)."""
    centre, width, determinant = recursion.centre, recursion.width, recursion.determinant
    pull1, pull2 = recursion.alpha1 / SPAN, recursion.alpha2 / SPAN
    middle = recursion.trace - (pull1 + pull2) / 2
    exponents = np.empty((len(blocks), WIDTH))
    for row in range(len(blocks)):
        state = pulls_of(seed, first + blocks[row])
        before, across = on_unit_circle(seed, first + blocks[row])
        x, total = centre * before + width * across, fill(0.0)
        for stretch in range(-SKIPPED, COUNTED):
            for _ in range(STRETCH):
                draw1, draw2, state = pair(state)
                x, before = (middle - pull1 * draw1 - pull2 * draw2) * x - determinant * before, x
            across = (x - centre * before) * (1 / width)
            size = sqrt(before * before + across * across)
            # At ω = 0 a pull of exactly 1, which real numbers would never give, ends a product.
            ended = size == 0.0
            size = where(ended, 1.0, size)
            x, before = where(ended, 1.0, x / size), where(ended, 1.0, before / size)
            if stretch >= 0:
                total += log(size)
        store(exponents, row, total / (COUNTED * STRETCH) + log(fill(recursion.unit)))
    return exponents


def run_to_tolerance(
    team: Team, recursion: Recursion, tolerance: float, seed: int
) -> tuple[float, float, int]:
    """The exponent, its error and its steps, from the fewest blocks that meet the tolerance."""
    done, wanted, origin, totals = 0, _FEWEST_BLOCKS, 0.0, np.zeros((1, 2))
    while True:
        exponents = team.map(product_exponents, wanted, recursion, seed, done).ravel()
        if not done:
            origin = float(exponents[0])
        # Sums in index order, of differences small enough for their squares not to cancel.
        terms = np.column_stack([exponents - origin, np.square(exponents - origin)])
        totals = np.cumsum(np.vstack([totals[-1], terms]), axis=0)[WIDTH::WIDTH]
        blocks = done + 1 + np.arange(wanted)
        means, squares = totals.T / (WIDTH * blocks)
        errors = np.sqrt(np.maximum(squares - means * means, 0) / (WIDTH * blocks - 1))
        if (met := (errors <= tolerance) & (blocks >= _FEWEST_BLOCKS)).any():
            last = met.argmax()
            return origin + float(means[last]), float(errors[last]), int(blocks[last]) * BLOCK_STEPS
        done += wanted
        if done == _FEWEST_BLOCKS:
            _refuse_if_endless(float(errors[-1]) * math.sqrt(done * BLOCK_STEPS), tolerance)
        # An early error is rough, so a round aims short of the end that it predicts.
        missing = done * ((errors[-1] / tolerance) ** 2 - 1)
        wanted = int(min(max(0.8 * missing, _FEWEST_BLOCKS, sum(team.threads)), _LONGEST_ROUND))


def _refuse_if_endless(deviation: float, tolerance: float) -> None:
    if (reachable := deviation / math.sqrt(MOST_STEPS)) > tolerance:
        raise InputError(
            f"tolerance = {tolerance:g} needs over {MOST_STEPS:g} steps: ask for "
            f"{1.2 * reachable:.2g} or more. `hpcswarm sweep lyapunov --repeats N` divides that "
            "by √N, and has checkpoints"
        )
