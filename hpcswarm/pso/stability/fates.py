"""Where particles end up: captured or escaped (figure 3.5), or near p and g (figure 3.7)."""

from typing import NamedTuple

import numpy as np

from hpcswarm.analysis.averages import share_of
from hpcswarm.numerics.arrays import Floats, Integers
from hpcswarm.numerics.compiler import kernel
from hpcswarm.numerics.lanes import WIDTH, any_lane, fill, maximum, minimum, store, where
from hpcswarm.parallel.team import Comm, Team, team_of
from hpcswarm.pso.stability.parameters import Bounds, Particle, Question, Sampling
from hpcswarm.pso.stability.sampling import (
    Sampled,
    draw_pulls,
    each_sample,
    on_unit_circle,
    pulls_of,
)

# A particle that has gone this far is taken never to return. Its square is still finite.
_LOST = 1e150


class Fates(NamedTuple):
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
) -> Fates:
    """How often a particle from the unit circle gets beyond `far` before it gets within `near`.

    Args:
        steps: After so many, a particle is undecided.
        seed, comm, threads: As in `lyapunov`.
    """
    with team_of(comm, threads) as team:

        def plan() -> Fates:
            particle = Particle(omega=omega, alpha1=alpha1, alpha2=alpha2)
            bounds = Bounds(near=near, far=far)
            asked = Sampling(samples=samples, steps=steps, seed=seed)
            chosen, inner, outer = asked.chosen_seed(), bounds.near, bounds.far
            squares = _follow(team, particle, 0.0, inner, outer, asked, chosen)
            escaped, captured = ~(squares < outer * outer), squares < inner * inner
            share, error = share_of(int(escaped.sum()), asked.samples)
            undecided = float((~escaped & ~captured).mean())
            return Fates(share, float(captured.mean()), undecided, error, chosen)

        return team.lead(plan)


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
) -> Sampled:
    """How often a particle that starts 1 from g ends within 1 of the line from g to p.

    Distances are in the (x, v) plane. The particle is neutrally stable where this is ½.

    Args:
        gap: |p − g|. Figure 3.7 has 0.1, 1 and 2.5.
        seed, comm, threads: As in `lyapunov`.
    """
    with team_of(comm, threads) as team:

        def plan() -> Sampled:
            particle = Particle(omega=omega, alpha1=alpha1, alpha2=alpha2)
            asked = Sampling(samples=samples, steps=steps, seed=seed)
            chosen, apart = asked.chosen_seed(), Question(gap=gap).gap or 0.0
            squares = _follow(team, particle, apart, 0.0, _LOST, asked, chosen)
            return Sampled(*share_of(int(np.sum(squares < 1)), asked.samples), chosen)

        return team.lead(plan)


def _follow(
    team: Team, particle: Particle, gap: float, near: float, far: float, asked: Sampling, seed: int
) -> Floats:
    rule = particle.omega, particle.alpha1, particle.alpha2, gap
    return each_sample(team, last_squares, asked.samples, rule, near, far, asked.steps, seed)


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
