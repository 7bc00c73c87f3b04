"""The flock's scores, stated literally in float64 (Charlesworth 2019, §4.1 and §4.7).

Tests hold the fast kernel to `scores`. The kernel also calls the compiled parts: `touches`
always, and the rest wherever its own rounding might matter. Lengths are in radii.
"""

from __future__ import annotations

import cmath
import collections
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from hpcswarm.numerics.arcs import MARGIN, covered_arcs
from hpcswarm.numerics.arrays import Complexes, Flags, Floats, Integers
from hpcswarm.numerics.compiler import kernel
from hpcswarm.numerics.lanes import Lanes

if TYPE_CHECKING:
    from hpcswarm.flock.rules import Rules

CONTACT = 2 * (1 - MARGIN)


def scores(
    positions: Floats, headings: Floats, rules: Rules, flown: Complexes | None = None
) -> Floats:
    """Each agent's score for each first move, from the full tree. A dead move scores 0.

    `flown` is the result of `predictors.predict`. By default the others fly straight on.
    """
    points = positions[:, 0] + 1j * positions[:, 1]
    if flown is None:
        flown = np.arange(rules.horizon + 1)[:, None] * rules.speed * np.exp(1j * headings)
    result = np.empty((len(points), len(rules.moves)))
    for agent, point in enumerate(points):
        others = np.delete(points - point + flown, agent, axis=1) / rules.radius
        for k, move in enumerate(rules.moves):
            result[agent, k] = _score(list(_views(0j, headings[agent], move, others, rules)), rules)
    return result


def _views(
    start: complex, heading: float, move: tuple[float, float], others: Complexes, rules: Rules
) -> Iterator[Floats]:
    """The view after a move, and after every sequence of moves that follows it unharmed."""
    turn, distance = move
    heading += turn
    end = start + cmath.rect(distance / rules.radius, heading)
    last = others[1] - end
    if collides(others[0] - start, last, rules):
        return
    yield covered_arcs(last, heading, rules.half_width == "tangent")
    if len(others) > 2:
        for following in rules.moves:
            yield from _views(end, heading, following, others[1:], rules)


def collides(first: Complexes, last: Complexes, rules: Rules) -> bool:
    """Whether a move meets any of the others, whose offsets go from first to last."""
    plain, swept = getattr(touches, "py_func", touches), rules.collisions == "swept"
    hits = plain(first.real, first.imag, last.real, last.imag, swept)
    return rules.collisions != "none" and bool(hits.any())


def _score(views: list[Floats], rules: Rules) -> float:
    if not views:
        return 0.0
    if rules.score == "continuous":
        edges = np.concatenate(views).ravel()
        return summed_difference(edges, np.resize([1, -1], len(edges)), len(views))
    patterns = collections.Counter(
        sensor_pattern(view, rules.sensors, rules.threshold).tobytes() for view in views
    )
    if rules.score == "count":
        return len(patterns)
    return sum(n / len(views) * math.log2(len(views) / n) for n in patterns.values())


@kernel
def touches(first_x: Lanes, first_y: Lanes, last_x: Lanes, last_y: Lanes, swept: bool) -> Lanes:
    """Whether two agents collide in a move that takes their offset from first to last."""
    hit = last_x * last_x + last_y * last_y < CONTACT**2
    if swept:
        travel_x, travel_y = last_x - first_x, last_y - first_y
        travel = travel_x * travel_x + travel_y * travel_y
        closing = -(first_x * travel_x + first_y * travel_y)
        miss = first_x * travel_y - first_y * travel_x
        was_clear = first_x * first_x + first_y * first_y >= CONTACT**2
        hit |= was_clear & (closing > 0) & (closing < travel) & (miss * miss < CONTACT**2 * travel)
    return hit


@kernel
def sensor_pattern(arcs: Floats, sensors: int, threshold: float) -> Flags:
    """Which sensors are covered by more than the threshold."""
    covered, pattern = np.zeros(sensors), np.zeros(sensors, np.bool_)
    for k in range(len(arcs)):
        start, end = arcs[k, 0] * sensors, arcs[k, 1] * sensors
        for sensor in range(int(start), math.ceil(end)):
            covered[sensor] += min(end, sensor + 1) - max(start, sensor)
            pattern[sensor] = covered[sensor] > threshold + MARGIN
    return pattern


@kernel
def summed_difference(edges: Floats, changes: Integers, views: int) -> float:
    """Equation 4.5: the views' differences from each other, summed, over their number.

    Where c of n views are covered, 2c(n - c) ordered pairs differ. At `edges[k]` turns, c
    changes by `changes[k]`.
    """
    total, covered, previous = 0.0, 0, 0.0
    for k in np.argsort(edges, kind="mergesort"):
        total += 2.0 * covered * (views - covered) * (edges[k] - previous)
        covered, previous = covered + changes[k], edges[k]
    return total / views
