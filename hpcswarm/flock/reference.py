"""The flock's scores, stated literally in float64 (Charlesworth 2019, §4.1, §4.6 and §4.7).

Tests hold the fast kernel to `scores`. Lengths are in radii.
"""

from __future__ import annotations

import cmath
import collections
import math
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hpcswarm.flock.angles import from_above
from hpcswarm.flock.definitions import sensor_pattern, summed_difference, touches_in_space
from hpcswarm.flock.perturbations.geometry import in_space
from hpcswarm.flock.rules import STEEPEST, Rules
from hpcswarm.flock.space.sensors import sensor_map
from hpcswarm.numerics.arcs import MARGIN, ellipse_arcs, obstacle_arcs, within
from hpcswarm.numerics.arrays import Array, Complexes, Flags, Floats
from hpcswarm.numerics.caps import covered_cells
from hpcswarm.numerics.overlaps import overlap, passes_through

if TYPE_CHECKING:
    from hpcswarm.flock.perturbations.hazards import Hazards


class Others(NamedTuple):
    """What one agent expects, from its own place.

    Attributes:
        places: (depths, others, 3).
        facings: (depths, others). Their unit headings, seen from above.
        obstacles: Rows of x, y, z and radius, which are seen.
        allows: Whether a move from start to end, which ends at a depth, escapes all hazards.
    """

    places: Floats
    facings: Complexes
    obstacles: Floats
    allows: Callable[[Floats, Floats, int], bool] = lambda start, end, depth: True


def scores(
    positions: Floats,
    angles: Floats,
    rules: Rules,
    flown: Floats | None = None,
    roll_outs: Floats | None = None,
    hazards: Hazards | None = None,
) -> Floats:
    """Each agent's score for each first move, from the full tree. A dead move scores 0.

    Args:
        positions, angles, rules: As for `decisions.scores`.
        flown: The result of `predictors.predict`. By default the others fly straight on.
        roll_outs: For sampled actions, the result of `rollouts.roll_outs`.
        hazards: Any predators, obstacles and arena.
    """
    angles = angles if rules.dim == 3 else np.column_stack([angles, 0 * angles])
    if flown is None:
        flown = np.arange(rules.horizon + 1)[:, None, None] * rules.speed * _course(*angles.T).T
    result = np.empty((len(positions), len(rules.move_names)))
    for agent, k in np.ndindex(result.shape):
        trees: list[Any]
        if roll_outs is None:
            moves = [(*move, up) for move, up in zip(rules.moves, rules.pitches, strict=True)]
            trees = [[[moves[k]], *[moves] * (rules.horizon - 1)]]
        else:
            trees = [[[(*move, 0)] for move in chain] for chain in roll_outs[agent, k]]
        others = others_of(agent, positions, angles[:, 0], flown, rules, hazards)
        steepest = max(math.radians(STEEPEST), abs(angles[agent, 1])) + MARGIN
        pose = np.zeros(3), *angles[agent]
        views = [seen for tree in trees for seen in _views(pose, tree, others, rules, steepest)]
        result[agent, k] = _score(views, rules)
    return result


def others_of(
    agent: int,
    positions: Floats,
    headings: Floats,
    flown: Floats,
    rules: Rules,
    hazards: Hazards | None = None,
) -> Others:
    """The arguments are those of `scores`."""
    # A body faces the way that it last moved.
    facings, here = [np.exp(1j * headings)], in_space(positions[agent])
    for moves in from_above(np.diff(flown, axis=0)):
        facings.append(np.where(moves, np.exp(1j * np.angle(moves)), facings[-1]))
    places = (in_space(positions) - here + in_space(flown)) / rules.radius
    others = np.delete(places, agent, axis=1), np.delete(facings, agent, axis=1)
    if hazards is None:
        return Others(*others, np.empty((0, 4)))

    def allows(start: Floats, end: Floats, depth: int) -> bool:
        zones, (centre, radius, halves) = hazards.zones, hazards.arena
        start, end = here + start * rules.radius, here + end * rules.radius
        first = start - zones[:, :3] - (depth - 1) * zones[:, 3:6]
        travel, contact = end - start - zones[:, 3:6], zones[:, 6] + depth * zones[:, 7]
        nearest = -(first * travel).sum(axis=1) / ((travel * travel).sum(axis=1) + 1e-300)
        # What draws away from a zone throughout is tested only at its end.
        when = np.where(nearest > 0, np.minimum(nearest, 1), 1)[:, None]
        is_inside = (abs(end - centre) <= np.array(halves) - rules.radius).all()
        is_inside &= math.dist(end, centre) <= radius - rules.radius
        return bool(is_inside and (np.linalg.norm(first + when * travel, axis=1) >= contact).all())

    return Others(*others, (hazards.obstacles - [*here, 0]) / rules.radius, allows)


def _course(heading: Any, elevation: Any) -> Floats:
    flat = np.cos(elevation)
    return np.array([flat * np.cos(heading), flat * np.sin(heading), np.sin(elevation)])


def _views(
    pose: Any, tree: Sequence[Any], others: Others, rules: Rules, steepest: float, depth: int = 1
) -> Iterator[Array]:
    """The view after every sequence that survives, with one move from each level of the tree."""
    start, heading, elevation = pose
    for turn, distance, pitch in tree[depth - 1]:
        after = heading + turn, elevation + pitch
        end = start + distance / rules.radius * _course(*after)
        if abs(after[1]) > steepest or not others.allows(start, end, depth):
            continue
        if not collides((start, end), (heading, after[0]), others, depth, rules):
            yield view(others, depth, end, after[0], rules)
            if tree[depth:]:
                yield from _views((end, *after), tree, others, rules, steepest, depth + 1)


def collides(ends: Any, headings: Any, others: Others, depth: int, rules: Rules) -> bool:
    """Whether the move to this depth meets any of the others. It is given before and after."""
    first, last = others.places[depth - 1] - ends[0], others.places[depth] - ends[1]
    swept = rules.collisions == "swept"
    if rules.elongation == 1:
        hits = _plain(touches_in_space)(first.T, last.T, swept)
    else:

        def meets(test: Any, after: int, *offsets: Floats) -> Any:
            vectors = [*map(from_above, offsets), others.facings[depth - 1 + after]]
            turned = np.array(vectors) * cmath.rect(1, -headings[after])
            parts = [part for vector in turned for part in (vector.real, vector.imag)]
            return _plain(test)(*parts, *rules.axes)

        hits = meets(overlap, 1, last)
        if swept:
            on_the_way = meets(overlap, 1, first) | meets(passes_through, 1, first, last)
            hits |= on_the_way & ~meets(overlap, 0, first)
    return rules.collisions != "none" and bool(hits.any())


def _plain(function: Any) -> Any:
    return getattr(function, "py_func", function)


def view(others: Others, depth: int, eye: Floats, heading: float, rules: Rules) -> Array:
    """The arcs that bodies cover, as parts of the field of view, or in space the cells."""
    optics, offsets = rules.optics, others.places[depth] - eye
    centres, radii = others.obstacles[:, :3] - eye, others.obstacles[:, 3]
    if rules.dim == 3:
        cells = covered_cells(
            offsets, np.ones(len(offsets)), optics.tangent, heading, rules.resolution
        )
        return cells | covered_cells(centres, radii, True, heading, rules.resolution)
    origin, flat = heading + optics.origin * math.tau, from_above(offsets)
    if optics.along == optics.across:
        arcs = obstacle_arcs(flat, from_above(centres), radii.copy(), origin, optics.tangent)
    else:
        arcs = ellipse_arcs(flat, others.facings[depth], optics.along, optics.across, origin)
    return within(arcs, optics.span, optics.span)


def sensed(seen: Array, rules: Rules) -> Flags:
    """The pattern of sensors that a `view` gives."""
    optics = rules.optics
    if rules.dim == 3:
        owners = sensor_map(rules.sensors, rules.resolution).ravel()
        areas = _areas(rules.resolution).ravel()
        covered = np.bincount(owners, areas * seen.ravel()) / np.bincount(owners, areas)
        return covered > optics.threshold + MARGIN
    pattern = sensor_pattern(seen, optics.sensors, optics.threshold)
    pattern[optics.first_blind : optics.end_blind] = False
    return pattern


def _areas(rows: int) -> Floats:
    """Each cell's part of the sphere."""
    bands = np.diff(np.sin(np.linspace(-math.pi / 2, math.pi / 2, rows + 1))) / 2
    return np.tile(bands[:, None] / (2 * rows), 2 * rows)


def _score(views: list[Array], rules: Rules) -> float:
    if not views:
        return 0.0
    if rules.score == "continuous" and rules.dim == 3:
        covered = np.sum(views, axis=0)
        return float(
            (2 * covered * (len(views) - covered) * _areas(rules.resolution)).sum() / len(views)
        )
    if rules.score == "continuous":
        edges = np.concatenate(views).ravel() * rules.optics.span
        return summed_difference(edges, np.resize([1, -1], len(edges)), len(views))
    patterns = collections.Counter(sensed(seen, rules).tobytes() for seen in views)
    if rules.score == "count":
        return len(patterns)
    return sum(n / len(views) * math.log2(len(views) / n) for n in patterns.values())
