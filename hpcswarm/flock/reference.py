"""The flock's scores, stated literally in float64 (Charlesworth 2019, §4.1, §4.6 and §4.7).

Tests hold the fast kernel to `scores`. The kernel also calls the compiled parts: `touches`
always, and the rest wherever its own rounding might matter. Lengths are in radii.
"""

from __future__ import annotations

import cmath
import collections
import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from hpcswarm.numerics.arcs import MARGIN, covered_arcs, ellipse_arcs, within
from hpcswarm.numerics.arrays import Complexes, Flags, Floats, Integers
from hpcswarm.numerics.compiler import kernel
from hpcswarm.numerics.lanes import Lanes
from hpcswarm.numerics.overlaps import overlap, passes_through

if TYPE_CHECKING:
    from hpcswarm.flock.optics import Optics
    from hpcswarm.flock.rules import Rules

CONTACT = 2 * (1 - MARGIN)


def scores(
    positions: Floats,
    headings: Floats,
    rules: Rules,
    flown: Complexes | None = None,
    roll_outs: Floats | None = None,
) -> Floats:
    """Each agent's score for each first move, from the full tree. A dead move scores 0.

    Args:
        positions, headings, rules: As for `decisions.scores`.
        flown: The result of `predictors.predict`. By default the others fly straight on.
        roll_outs: For sampled actions, the result of `rollouts.roll_outs`.
    """
    points = positions[:, 0] + 1j * positions[:, 1]
    if flown is None:
        flown = np.arange(rules.horizon + 1)[:, None] * rules.speed * np.exp(1j * headings)
    # A body faces the way that it last moved.
    facings = [np.exp(1j * headings)]
    for moves in np.diff(flown, axis=0):
        facings.append(np.where(moves, np.exp(1j * np.angle(moves)), facings[-1]))
    result = np.empty((len(points), len(rules.move_names)))
    for agent, k in np.ndindex(result.shape):
        offsets = (points - points[agent] + flown) / rules.radius
        others = np.delete(np.stack([offsets, facings], axis=1), agent, axis=2)
        if roll_outs is None:
            trees = [[[rules.moves[k]], *[rules.moves] * (rules.horizon - 1)]]
        else:
            trees = [[[move] for move in chain] for chain in roll_outs[agent, k]]
        heading = float(headings[agent])
        views = [arcs for tree in trees for arcs in _views(0j, heading, tree, others, rules)]
        result[agent, k] = _score(views, rules)
    return result


def _views(
    start: complex, heading: float, tree: Sequence[Any], others: Complexes, rules: Rules
) -> Iterator[Floats]:
    """The view after every sequence that survives, with one move from each level of the tree.

    `others` is (depths, 2, others): their positions, and their unit headings.
    """
    optics = rules.optics
    for turn, distance in tree[0]:
        end = start + cmath.rect(distance / rules.radius, heading + turn)
        if not collides((start, end), (heading, heading + turn), others, rules):
            yield view(others[1, 0] - end, others[1, 1], heading + turn, optics)
            if tree[1:]:
                yield from _views(end, heading + turn, tree[1:], others[1:], rules)


def collides(ends: Any, headings: Any, others: Complexes, rules: Rules) -> bool:
    """Whether a move meets any of the others. All three are given before it and after it."""
    first, last, swept = others[0, 0] - ends[0], others[1, 0] - ends[1], rules.collisions == "swept"
    if rules.elongation == 1:
        hits = _plain(touches)(first.real, first.imag, last.real, last.imag, swept)
    else:
        axes = rules.optics[:2]

        def meets(test: Any, after: int, *offsets: Complexes) -> Any:
            turned = np.array([*offsets, others[after, 1]]) * cmath.rect(1, -headings[after])
            parts = [part for vector in turned for part in (vector.real, vector.imag)]
            return _plain(test)(*parts, *axes)

        hits = meets(overlap, 1, last)
        if swept:
            on_the_way = meets(overlap, 1, first) | meets(passes_through, 1, first, last)
            hits |= on_the_way & ~meets(overlap, 0, first)
    return rules.collisions != "none" and bool(hits.any())


def _plain(function: Any) -> Any:
    return getattr(function, "py_func", function)


def view(offsets: Complexes, facings: Complexes, heading: float, optics: Optics) -> Floats:
    """The arcs that bodies cover, as parts of the field of view."""
    origin = heading + optics.origin * math.tau
    if optics.along == optics.across:
        arcs = covered_arcs(offsets, origin, optics.tangent)
    else:
        arcs = ellipse_arcs(offsets, facings, optics.along, optics.across, origin)
    return within(arcs, optics.span, optics.span)


def sensed(arcs: Floats, optics: Optics) -> Flags:
    """The pattern of sensors that a `view` gives."""
    pattern = sensor_pattern(arcs, optics.sensors, optics.threshold)
    pattern[optics.first_blind : optics.end_blind] = False
    return pattern


def _score(views: list[Floats], rules: Rules) -> float:
    if not views:
        return 0.0
    optics = rules.optics
    if rules.score == "continuous":
        edges = np.concatenate(views).ravel() * optics.span
        return summed_difference(edges, np.resize([1, -1], len(edges)), len(views))
    patterns = collections.Counter(sensed(arcs, optics).tobytes() for arcs in views)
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
    covered, pattern = sensor_cover(arcs, sensors), np.empty(sensors, np.bool_)
    for sensor in range(sensors):
        pattern[sensor] = covered[sensor] > threshold + MARGIN
    return pattern


@kernel
def sensor_cover(arcs: Floats, sensors: int) -> Floats:
    """The part of each sensor that is covered."""
    covered = np.zeros(sensors)
    for k in range(len(arcs)):
        start, end = arcs[k, 0] * sensors, arcs[k, 1] * sensors
        for sensor in range(int(start), math.ceil(end)):
            covered[sensor] += min(end, sensor + 1) - max(start, sensor)
    return covered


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
