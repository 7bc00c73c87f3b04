"""Where particles end up: captured or escaped (figure 3.5), or near p and g (figure 3.7)."""

import math
from typing import Any, NamedTuple

import numpy as np

from hpcswarm.numerics.arrays import Flags, Floats, Integers
from hpcswarm.numerics.compiler import kernel
from hpcswarm.numerics.lanes import WIDTH, any_lane, fill, maximum, minimum, store, where
from hpcswarm.parallel.team import Comm, Team
from hpcswarm.pso.stability.parameters import Bounds, Particle, Questions, Sampling
from hpcswarm.pso.stability.sampling import (
    Estimate,
    draw_pulls,
    each_sample,
    led,
    on_unit_circle,
    pulls_of,
)

# A particle that has gone this far is taken never to return. Its square is still finite.
_LOST = 1e150


class Escape(NamedTuple):
    """The shares of particles that escaped, were captured, or did neither in time.

    Attributes:
        error: The standard error of `escaped`.
    """

    escaped: float
    captured: float
    undecided: float
    error: float
    seed: int


def escape_probability(
    omega: float,
    alpha1: float,
    alpha2: float,
    *,
    near: float = 1e-6,
    far: float = 1e6,
    steps: int = 100_000,
    samples: int = 10_000,
    seed: int | None = None,
    comm: Comm = None,
    threads: int | None = None,
) -> Escape:
    """How often a particle from the unit circle gets beyond `far` before it gets within `near`.

    Args:
        steps: After so many, a particle is undecided.
        seed, comm, threads: As in `lyapunov`.
    """

    def plan(team: Team) -> Escape:
        particle = Particle(omega=omega, alpha1=alpha1, alpha2=alpha2)
        bounds, asked = (
            Bounds(near=near, far=far),
            Sampling(samples=samples, steps=steps, seed=seed),
        )
        chosen, inner, outer = asked.chosen_seed(), bounds.near, bounds.far
        squares = _follow(team, particle, 0.0, inner, outer, asked, chosen)
        escaped, captured = ~(squares < outer * outer), squares < inner * inner
        (share, error), undecided = _share(escaped), float((~escaped & ~captured).mean())
        return Escape(share, float(captured.mean()), undecided, error, chosen)

    return led(plan, comm, threads)


def convergence_probability(
    omega: float,
    alpha1: float,
    alpha2: float,
    gap: float,
    *,
    steps: int = 200,
    samples: int = 10_000,
    seed: int | None = None,
    comm: Comm = None,
    threads: int | None = None,
) -> Estimate:
    """How often a particle that starts 1 from g ends within 1 of the line from g to p.

    Distances are in the (x, v) plane. The particle is neutrally stable where this is ½.

    Args:
        gap: |p − g|. Figure 3.7 has 0.1, 1 and 2.5.
        seed, comm, threads: As in `lyapunov`.
    """

    def plan(team: Team) -> Estimate:
        particle = Particle(omega=omega, alpha1=alpha1, alpha2=alpha2)
        asked = Sampling(samples=samples, steps=steps, seed=seed)
        chosen, apart = asked.chosen_seed(), Questions(gap=gap).gap or 0.0
        squares = _follow(team, particle, apart, 0.0, _LOST, asked, chosen)
        return Estimate(*_share(squares < 1), chosen)

    return led(plan, comm, threads)


def _share(flags: Flags) -> tuple[float, float]:
    """The error counts one more of each kind, so that it is not 0 when all agree."""
    tempered = (int(flags.sum()) + 1) / (len(flags) + 2)
    return float(flags.mean()), math.sqrt(tempered * (1 - tempered) / len(flags))


def _follow(
    team: Team, particle: Particle, gap: float, near: float, far: float, asked: Sampling, seed: int
) -> Floats:
    rule = particle.omega, particle.alpha1, particle.alpha2, gap
    return each_sample(team, _particles, asked.samples, rule, near, far, asked.steps, seed)


def _particles(blocks: Integers, *arguments: Any) -> Floats:
    """A kernel itself cannot be sent to other ranks."""
    return last_squares(blocks, *arguments)


@kernel
def last_squares(
    blocks: Integers,
    rule: tuple[float, float, float, float],
    near: float,
    far: float,
    steps: int,
    seed: int,
) -> Floats:
    """Each particle's squared distance from the line between g = 0 and p, when it stops.

    It stops within `near`, beyond `far`, or after `steps`. An overflow may leave NaN.

    Args:
        rule: ω, α1, α2 and p.
    """
    omega, alpha1, alpha2, gap = rule
    result = np.empty((len(blocks), WIDTH))
    for row in range(len(blocks)):
        x, v = on_unit_circle(seed, blocks[row])
        state, squares = pulls_of(seed, blocks[row]), fill(1.0)
        for _ in range(steps):
            moving = (squares >= near * near) & (squares < far * far)
            if not any_lane(moving):
                break
            pull1, pull2, state = draw_pulls(state, alpha1, alpha2)
            # Those that have stopped rest at g, since subnormal numbers are slow.
            v = where(moving, omega * v + pull1 * (gap - x) - pull2 * x, 0.0)
            x = where(moving, x + v, 0.0)
            beyond = x - minimum(maximum(x, 0.0), gap)
            squares = where(moving, beyond * beyond + v * v, squares)
        store(result, row, squares)
    return result
