"""The thesis's own scheme: trapezoidal product integration of the first-kind equation (5.59)."""

from typing import NamedTuple

import numpy as np

from hpcswarm.errors import InputError
from hpcswarm.numerics.arrays import Floats
from hpcswarm.threat.courses import Given
from hpcswarm.threat.parameters import Question
from hpcswarm.threat.path import path_of


class Discretised(NamedTuple):
    """The capture probability, and the density at each step's time. Neither has an error."""

    capture_probability: float
    times: Floats
    density: Floats


def thesis_scheme(
    x0: float,
    drift: Given = 0.0,
    *,
    boundary: Given = 0.0,
    diffusivity: Given = 1.0,
    duration: float = 1.0,
    steps: int = 2000,
) -> Discretised:
    """A check on `first_passage`, with steps that are even in ∫D."""
    question = Question(x0=x0, duration=duration, thesis_steps=steps)
    path, steps = path_of(question, drift, boundary, diffusivity), question.thesis_steps or 2000
    clocks = np.linspace(0, path.gap.edges[-1], steps + 1)
    gaps, step, lags = path.gap.at(clocks), clocks[1], np.arange(steps)
    if step > gaps[0] ** 2 / 10:
        needed = np.ceil(10 * clocks[-1] / gaps[0] ** 2)
        raise InputError(f"the thesis's scheme needs {needed:.0f} steps or more to see this start")
    weights = 4 / 3 * step**0.5 * (abs(lags - 1) ** 1.5 - 2 * lags**1.5 + (lags + 1) ** 1.5)
    weights[0] /= 2
    density = np.zeros(steps + 1)
    for i in range(1, steps + 1):
        free = np.exp(-(gaps[i] ** 2) / (4 * clocks[i])) / clocks[i] ** 0.5
        kernel = np.exp(-((gaps[i] - gaps[1:i]) ** 2) / (4 * (clocks[i] - clocks[1:i])))
        density[i] = (free - (density[1:i] * kernel * weights[i - 1 : 0 : -1]).sum()) / weights[0]
    times = path.clock.time_of(clocks)
    captured = float(np.trapezoid(density, dx=step))
    return Discretised(captured, times, density * path.diffusivity.at(times))
