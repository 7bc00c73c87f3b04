"""The turns that bring the flock's centre onto its course, found anew at every step."""

import math

import numpy as np

from hpcswarm.numerics.arrays import Complexes, Floats
from hpcswarm.numerics.compiler import compiled, kernel
from hpcswarm.numerics.elementary import direction


@kernel
def pursue(
    course: Complexes,
    progress: float,
    place: complex,
    facing: complex,
    speed: float,
    limit: float,
    lead: float,
    horizon: int,
) -> tuple[Floats, float, float]:
    """Fly the centre ahead, always on the circle that meets the course `lead` steps further on.

    Args:
        course: Points a step apart, with more than `lead + 2 * horizon + 5` of them.
        progress: Where the centre was beside the course a step ago, as a fractional index.
        place, facing: The centre's pose.
        speed, limit: The length of a step, and the largest turn.
        lead, horizon: In steps.

    Returns:
        The turn after each of the next moves, the present progress, and the distance to there.
    """
    turns = np.empty(horizon)
    ahead = progress = _beside(course, progress, place)
    offset = _length(place - _point(course, progress))
    for k in range(horizon):
        place += speed * facing
        ahead = _beside(course, ahead, place)
        target = (_point(course, ahead + lead) - place) * facing.conjugate()
        if target.real > 0:
            # The next step is a chord, which takes half of the turn that follows it.
            turn = 2 * target.imag / _length(target) / (lead + 1)
        else:
            turn = limit if target.imag >= 0 else -limit
        turns[k] = min(max(turn, -limit), limit)
        facing *= direction(turns[k])
    return turns, progress, offset


@compiled
def _beside(course: Complexes, progress: float, place: complex) -> float:
    """Progress only grows, by two steps at most, so a crossing cannot capture the flock."""
    stretch = course[int(progress) + 1] - course[int(progress)]
    gain = ((place - _point(course, progress)) * stretch.conjugate()).real / _length(stretch) ** 2
    return progress + min(max(gain, 0.0), 2.0)


@compiled
def _point(course: Complexes, progress: float) -> complex:
    k = int(progress)
    return complex(course[k] + (progress - k) * (course[k + 1] - course[k]))


@compiled
def _length(offset: complex) -> float:
    return math.sqrt(offset.real**2 + offset.imag**2)
