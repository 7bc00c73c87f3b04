"""Paths that a flock can fly: through waypoints, or between two poses (Charlesworth 2019, §4.9.2).

A path is an array of points x + iy, about one step apart. A closed one ends with its first point.
"""

import itertools
import math

import numpy as np
from numpy.typing import ArrayLike

from hpcswarm.errors import InputError
from hpcswarm.flock.steering.parameters import Steering
from hpcswarm.flock.steering.plane import (
    Pose,
    angle,
    cross,
    distances_along,
    dot,
    length,
    shown,
    turned,
    unit,
)
from hpcswarm.numerics.arrays import Array, Complexes, Floats, as_complex
from hpcswarm.numerics.elementary import directions

MOST_STEPS = 1_000_000

# Closer waypoints, in steps, would show the rounding of their coordinates as bends.
_THINNED = 2
# A flock smooths over kinks, so bends are measured between chords of this many steps.
_CHORD = 4
# A circle at the limit, once cut into straight stretches, may bend a little more tightly.
_SLACK = 0.95
# Where there is room, a corner is wider than the limit, which leaves some turn for corrections.
_EASED = 1.25


def turning_radius(speed: float, turn: float) -> float:
    """The radius of the circle flown with a turn of so many radians after each step."""
    return speed / (2 * abs(float(directions(np.array([turn / 2]))[0].imag)))


def path_through(waypoints: ArrayLike, rules: Steering) -> Complexes:
    """Straight stretches between waypoints (n, 2), with arcs of circles for corners."""
    corners = _thinned(as_complex(np.array(waypoints, np.float64)), rules.speed)
    is_closed, limit = corners[0] == corners[-1], turning_radius(rules.speed, rules.tightest_turn)
    legs = np.diff(corners)
    leaving = unit(np.append(legs, legs[0] if is_closed else legs[-1]))
    arriving = np.append(leaving[-2] if is_closed else leaving[0], leaving[:-1])
    cosines = dot(arriving, leaving)
    if cosines.min() < -0.5 - 1e-9:
        place, degrees = corners[cosines.argmin()], math.degrees(math.acos(max(cosines.min(), -1)))
        raise _too_tight(f"turns by {degrees:.0f}° at the one point {shown(place)}", rules)
    # An arc of radius r begins r·tan(turn/2) before its corner, and two arcs share each leg.
    tangents = abs(cross(arriving, leaving)) / (1 + cosines)
    room = length(legs) / np.maximum(tangents[:-1] + tangents[1:], 1e-100)
    radii = np.minimum(np.append(room, room[0]), np.append(room[-1], room))
    reaches = np.minimum(radii, _EASED * limit) * tangents
    before, after = corners - reaches * arriving, corners + reaches * leaving
    arcs = _quadratics(before, corners, after, 32, np.sqrt((1 + cosines) / 2))
    # A closed path begins and ends in the middle of its first corner.
    points = arcs.ravel()[16:-16]
    path = _in_steps(np.append(points[:-1], points[0]) if is_closed else points, rules.speed)
    radius, place = _tightest_bend(path)
    if radius < _SLACK * limit:
        raise _too_tight(f"bends with a radius of {radius:.3g} at {shown(place)}", rules)
    return path


def path_between(start: Pose, goal: Pose, rules: Steering) -> Complexes:
    """Quadratic Bézier curves, smoothly joined, that nowhere bend beyond the limit.

    They follow the shortest line of a turn, a straight stretch and a turn, which always exists.
    """
    if length(goal.place - start.place) < rules.speed:
        raise InputError(f"the goal {shown(goal.place)} is where the flock starts: move it")
    limit = turning_radius(rules.speed, rules.tightest_turn)
    # The wider turns win, unless they force a detour.
    candidates = [
        (distances_along(points)[-1] / ease, points)
        for ease, first, last in itertools.product((_EASED, 1.02), (1, -1), (1, -1))
        if len(points := _two_turns(start, goal, first * ease * limit, last * ease * limit))
    ]
    return _in_steps(min(candidates, key=lambda candidate: candidate[0])[1], rules.speed)


def _two_turns(start: Pose, goal: Pose, first: float, last: float) -> Complexes:
    """Along two circles and their common tangent, if any. A negative radius turns right."""
    centres = start.place + 1j * first * start.facing, goal.place + 1j * last * goal.facing
    apart, across = centres[1] - centres[0], last - first
    if (squared := dot(apart, apart) - across * across) < 0 or not apart:
        return np.empty(0, np.complex128)
    straight = unit(turned(apart, complex(math.sqrt(squared), -across)))
    return np.append(
        _turn(centres[0], first, start.facing, straight),
        _turn(centres[1], last, straight, goal.facing),
    )


def _turn(centre: complex, radius: float, first: complex, last: complex) -> Complexes:
    """Curves of up to 22.5° that touch a circle. None bends over 2% more tightly than it does."""
    side = math.copysign(1, radius)
    whole = side * (side * angle(turned(last, first.conjugate())) % math.tau)
    facings = np.append(turned(directions(whole * np.arange(16) / 16), first), last)
    places, early, late = centre - 1j * radius * facings, facings[:-1], facings[1:]
    controls = places[:-1] + early * (radius * cross(early, late) / (1 + dot(early, late)))
    return _quadratics(places[:-1], controls, places[1:], 128).ravel()


def _tightest_bend(path: Complexes) -> tuple[float, complex]:
    """The least radius, from chords a few steps long, and its place."""
    span = min(_CHORD, (len(path) - 1) // 2)
    if path[0] == path[-1]:
        path = np.concatenate([path[-span - 1 : -1], path, path[1 : span + 1]])
    chords = path[span:] - path[:-span]
    radii = length(chords[span:]) / (length(unit(chords[span:]) - unit(chords[:-span])) + 1e-100)
    return radii.min(), path[span + radii.argmin()]


def _quadratics(
    begins: Array, controls: Array, ends: Array, pieces: int, weights: Floats | None = None
) -> Complexes:
    """Points of Bézier curves, on a new last axis. A weight of cos(turn/2) makes a circle."""
    t = np.arange(pieces + 1) / pieces
    early, late = (1 - t) * (1 - t), t * t
    middle = 2 * t * (1 - t) * (1 if weights is None else weights[..., None])
    pull = early * (begins - controls)[..., None] + late * (ends - controls)[..., None]
    return np.asarray(controls[..., None] + pull * (1 / (early + middle + late)))


def _thinned(points: Complexes, speed: float) -> Complexes:
    if not (abs(points) <= 1e12).all():
        raise InputError("the waypoints must be finite, and within 1e12")
    along = distances_along(points)
    if not _THINNED <= along[-1] / speed <= MOST_STEPS:
        raise InputError(
            f"the path is {along[-1]:.3g} long: it must take from {_THINNED} to {MOST_STEPS:,} "
            f"steps of {speed:g}"
        )
    kept = [0]
    while True:
        k = int(np.searchsorted(along, along[kept[-1]] + _THINNED * speed))
        if k == len(points) or along[-1] - along[k] < _THINNED * speed / 2:
            break
        kept.append(k)
    corners = points[[*kept, -1]]
    if length(corners[-1] - corners[0]) < speed / 10:
        corners[-1] = corners[0]
    if not (legs := np.diff(corners)).all():
        raise InputError(f"the path doubles back at {shown(corners[abs(legs).argmin()])}: widen it")
    return corners


def _in_steps(points: Complexes, speed: float) -> Complexes:
    along = distances_along(points)
    if along[-1] > MOST_STEPS * speed:
        raise InputError(f"the path is {along[-1]:.3g} long: the limit is {MOST_STEPS:,} steps")
    marks = np.linspace(0, along[-1], max(round(along[-1] / speed), 2) + 1)
    return np.interp(marks, along, points)


def _too_tight(fault: str, rules: Steering) -> InputError:
    radius = turning_radius(rules.speed, rules.tightest_turn)
    return InputError(
        f"the path {fault}, and the flock needs a radius of {radius:.4g} "
        f"({math.degrees(rules.tightest_turn):g}° a step): widen the bend, or raise steer_limit"
    )
