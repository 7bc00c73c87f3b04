"""Brownian particles, as a check that shares no equation with the solver.

Between steps a particle is a Brownian bridge, whose chance of touching a straight boundary is
known. So steps need only be short enough for the mean gap to be straight.
"""

import math
from typing import NamedTuple

import numpy as np

from hpcswarm.analysis.averages import share_of
from hpcswarm.errors import InputError
from hpcswarm.numerics import lanes
from hpcswarm.numerics.arrays import Floats, Integers
from hpcswarm.numerics.compiler import kernel
from hpcswarm.numerics.keyed import Purpose
from hpcswarm.numerics.lanes import WIDTH, fill, fma, load, total, where
from hpcswarm.numerics.streams import normal_pair, streams, uniform_pair
from hpcswarm.numerics.transcendental import exp
from hpcswarm.parallel.team import Comm, team_of
from hpcswarm.threat.courses import Given
from hpcswarm.threat.history import PLACES
from hpcswarm.threat.parameters import Question
from hpcswarm.threat.path import Path, path_of
from hpcswarm.threat.pieces import Pieces

_MARKS, _MOST_BLOCKS, _MOST_STEPS, _MOST_WORK = 50, 16_384, 10**6, 1e12


class Simulated(NamedTuple):
    """The share of particles that were captured, and its standard error.

    Attributes:
        times, captured: The share up to each of 50 even times.
    """

    capture_probability: float
    error: float
    seed: int
    times: Floats
    captured: Floats


def simulate(
    x0: float,
    drift: Given = 0.0,
    *,
    boundary: Given = 0.0,
    diffusivity: Given = 1.0,
    duration: float = 1.0,
    samples: int = 1_000_000,
    seed: int | None = None,
    comm: Comm = None,
    threads: int | None = None,
) -> Simulated:
    """Follow particles on all ranks, which all make this call. See `first_passage`."""
    with team_of(comm, threads) as team:

        def plan() -> Simulated:
            question = Question(x0=x0, duration=duration, samples=samples, seed=seed)
            path, count = path_of(question, drift, boundary, diffusivity), question.samples or 100
            chosen = question.chosen_seed()
            times, course = _course(path, count)
            size = WIDTH * max(16, math.ceil(count / (WIDTH * _MOST_BLOCKS)))
            counts = team.map(_follow, math.ceil(count / size), size, count, chosen, *course)
            captured = counts.sum(axis=0).cumsum()
            return Simulated(*share_of(float(captured[-1]), count), chosen, times, captured / count)

        return team.lead(plan)


def _course(path: Path, count: int) -> tuple[Floats, tuple[Floats, Floats, Integers]]:
    """The times to report at, and each step's τ, gap and next report."""
    times = path.encounter.duration * np.arange(1, _MARKS + 1) / _MARKS
    marks = path.clock.at(times)
    clocks = _straight_steps(path.gap, np.r_[0, marks], 0.2 / math.sqrt(count))
    if count * len(clocks) > _MOST_WORK:
        raise InputError(
            f"samples = {count} for {len(clocks)} steps would take hours: keep the "
            f"product within {_MOST_WORK:g}"
        )
    return times, (clocks, path.gap.at(clocks), np.searchsorted(marks, clocks).clip(0, _MARKS - 1))


def _straight_steps(gap: Pieces, clocks: Floats, bend: float) -> Floats:
    """Halve steps until the gap is within `bend` × √τ of their chords, wherever that matters."""
    if not gap.errors[-1] <= bend * math.sqrt(clocks[-1]):
        raise InputError("the drift cannot be integrated closely enough: simulate fewer samples")
    features = np.r_[gap.edges[1:-1], (gap.edges[1:] + gap.edges[:-1]) / 2]
    for _ in range(200):
        steps = np.diff(clocks)
        probes = np.r_[features, clocks[:-1] + 0.3 * steps, clocks[:-1] + 0.6 * steps]
        gaps, roots = gap.at(probes), np.sqrt(probes)
        allowed = np.maximum(bend * roots, abs(gaps) / 2 - 6 * roots)
        bent = probes[abs(gaps - np.interp(probes, clocks, gap.at(clocks))) > allowed]
        split = (np.searchsorted(clocks, bent) - 1).clip(0, len(steps) - 1)
        finer = np.union1d(clocks, clocks[split] + steps[split] / 2)
        if len(finer) == len(clocks):
            return clocks
        if len(clocks := finer) > _MOST_STEPS:
            break
    raise InputError("the drift is too rough to simulate so closely: use fewer samples")


@kernel
def _follow(
    blocks: Integers,
    size: int,
    count: int,
    seed: int,
    clocks: Floats,
    gaps: Floats,
    marks: Integers,
) -> Floats:
    """For each block of particles, how many are captured between each two marks."""
    counts = np.zeros((len(blocks), _MARKS))
    for row in range(len(blocks)):
        for first in range(blocks[row] * size, min((blocks[row] + 1) * size, count), WIDTH):
            luck, _, state = uniform_pair(streams(seed, Purpose.BROWNIAN.value, 0, first))
            # A particle lives while its path's chance of missing the threat exceeds its luck.
            chance = where(load(PLACES, 0) < float(count - first), fill(1.0), 0.0)
            alive, noise, spare = total(chance), fill(0.0), fill(0.0)
            for step in range(1, len(clocks)):
                kick = spare
                if step % 2:
                    kick, spare, state = normal_pair(state, math.sqrt(2))
                elapsed, before = clocks[step] - clocks[step - 1], gaps[step - 1] + noise
                noise = fma(kick, math.sqrt(elapsed), noise)
                margin = lanes.maximum(before, 0.0) * lanes.maximum(gaps[step] + noise, 0.0)
                chance *= 1.0 - exp(-lanes.minimum(margin * (1 / elapsed), 50.0))
                if step == len(clocks) - 1 or marks[step + 1] > marks[step]:
                    left = total(where(chance > luck, fill(1.0), 0.0))
                    counts[row, marks[step]] += alive - left
                    if not (alive := left):
                        break
    return counts
