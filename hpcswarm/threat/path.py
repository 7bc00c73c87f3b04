"""Any encounter as one curve: the mean gap m to the threat, on the clock τ = ∫D (§5.3)."""

import functools
import math
from typing import NamedTuple

import numpy as np

from hpcswarm.errors import InputError
from hpcswarm.numerics.arrays import Floats
from hpcswarm.threat.courses import Course, Given, Smooth, Table, course_of, lines_of, sample
from hpcswarm.threat.landmarks import landmarks
from hpcswarm.threat.parameters import Encounter
from hpcswarm.threat.pieces import Pieces, fit
from hpcswarm.threat.probes import probed_fit
from hpcswarm.usercode import UserFunction

_NEAREST = 1e-30


class Path(NamedTuple):
    """An encounter, with each function of time as pieces.

    Attributes:
        clock: τ(t).
        gap: m(τ) = x0 + ∫v − B.
    """

    encounter: Encounter
    drift: Pieces
    boundary: Pieces
    diffusivity: Pieces
    clock: Pieces
    gap: Pieces


def path_of(encounter: Encounter, drift: Given, boundary: Given, diffusivity: Given) -> Path:
    """Sample and integrate what the user gave, well within the tolerance."""
    threat, spread = course_of("boundary", boundary), course_of("diffusivity", diffusivity)
    diffusivities = _diffusivities(spread, encounter)
    clock = diffusivities.integral()
    end = clock.coefficients[-1].sum()
    length = min(abs(encounter.x0) or math.inf, math.sqrt(end))
    allowed = length * min(1e-3 * encounter.tolerance, 1e-9)
    drifts = _pieces("drift", course_of("drift", drift), encounter, allowed)
    boundaries = _pieces("boundary", threat, encounter, allowed)

    first = threat if isinstance(threat, float) else boundaries.at(np.zeros(1))[0]
    if not encounter.x0 - first >= _NEAREST * math.sqrt(end):
        margin = f", by at least {_NEAREST:g}·√(DT)" * bool(encounter.x0 > first)
        raise InputError(
            f"x0 = {encounter.x0:g}: must be greater than the boundary's start, {first:g}{margin}"
        )
    if isinstance(threat, float) and isinstance(spread, float):
        means = drifts.integral(encounter.x0 - threat)
        gap = Pieces(spread * means.edges, means.coefficients, means.errors)
    else:
        gap = _composed(drifts.integral(encounter.x0), boundaries, clock, allowed)
    return Path(encounter, drifts, boundaries, diffusivities, clock, gap)


def _diffusivities(course: Course, encounter: Encounter) -> Pieces:
    pieces = _pieces("diffusivity", course, encounter, 1e-30 * (encounter.x0**2 or 1e-30))
    if isinstance(course, float):
        is_positive = course > 1e-100
    else:
        means = pieces.coefficients[:, 0]
        is_positive = means.min() > 0 and means.max() > 1e-100
    if not is_positive or (isinstance(course, Table) and np.min(np.asarray(course.values)) < 0):
        raise InputError("the diffusivity must be positive at every time after 0")
    return pieces


def _pieces(name: str, course: Course, encounter: Encounter, allowed: float) -> Pieces:
    if callable(course):
        edges = encounter.duration * _first_edges(64)
        function = functools.partial(sample, name, course)
        if isinstance(course, Smooth):
            return fit(function, edges, allowed, integrand=True)
        own = course.loaded if isinstance(course, UserFunction) else course
        marks, tolerance = landmarks(own, encounter.duration), encounter.tolerance
        return probed_fit(function, marks, edges, allowed, tolerance, integrand=name != "boundary")
    edges = encounter.duration * _first_edges(1)
    if isinstance(course, Table):
        return lines_of(name, course, edges)
    return Pieces(edges, np.full((len(edges) - 1, 1), course), np.zeros(len(edges) - 1))


@functools.cache
def _first_edges(count: int) -> Floats:
    """Even pieces. The first is cut ever finer, so that rounding stays small at early times."""
    exponents = np.r_[-216:-16:8, -16:0:2]
    return np.concatenate([[0], np.ldexp(1.0, exponents), np.arange(1, count + 1)]) / count


def _composed(means: Pieces, boundaries: Pieces, clock: Pieces, allowed: float) -> Pieces:
    def gap_at(clocks: Floats) -> Floats:
        times = clock.time_of(clocks)
        return means.at(times) - boundaries.at(times)

    edges = np.unique(clock.at(np.concatenate([means.edges, boundaries.edges, clock.edges])))
    gap = fit(gap_at, np.r_[0, edges[1:][edges[1:] > 1e-250]], allowed, integrand=False)
    middles = (gap.edges[:-1] + gap.edges[1:]) / 2
    times = clock.time_of(middles)
    # An error in the variance counts as one in the gap, at most so many deviations out.
    late = 15 * clock.error_at(times) / np.sqrt(middles)
    errors = gap.errors + means.error_at(times) + boundaries.error_at(times) + late
    return Pieces(gap.edges, gap.coefficients, errors)
