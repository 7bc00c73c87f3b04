"""Paths that a flock can fly: through waypoints, or between two poses (Charlesworth 2019, §4.9.2).

A path is an array of points x + iy, about one step apart. A closed one ends with its first point.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from hpcswarm.errors import InputError
from hpcswarm.flock.steering.parameters import Steering
from hpcswarm.flock.steering.plane import Pose, cross, distances_along, dot, length, shown, unit
from hpcswarm.numerics.arrays import Array, Complexes, Floats, as_complex
from hpcswarm.numerics.elementary import directions

MOST_STEPS = 1_000_000

# Closer waypoints, in steps, would show the rounding of their coordinates as bends.
_THINNED = 3
# The chords of a circle at the limit turn slightly more tightly than it does.
_SLACK = 0.98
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
    if not is_closed:
        radii[[0, -1]] = np.inf
    if radii.min() < _SLACK * limit:
        place = corners[radii.argmin()]
        raise _too_tight(f"bends with a radius of {radii.min():.3g} at {shown(place)}", rules)
    reaches = np.minimum(radii, _EASED * limit) * tangents
    before, after = corners - reaches * arriving, corners + reaches * leaving
    arcs = _quadratics(before, corners, after, 32, np.sqrt((1 + cosines) / 2))
    # A closed path begins and ends in the middle of its first corner.
    points = arcs.ravel()[16:-16]
    return _in_steps(np.append(points[:-1], points[0]) if is_closed else points, rules.speed)


def path_between(start: Pose, goal: Pose, rules: Steering) -> Complexes:
    """Two quadratic Bézier curves, smoothly joined: the shortest of a family that can be flown.

    The first control point lies ahead of the start and the second behind the goal. The curves
    meet on the line between those.
    """
    limit = turning_radius(rules.speed, rules.tightest_turn)
    distance = length(goal.place - start.place)
    if distance < rules.speed:
        raise InputError(f"the goal {shown(goal.place)} is where the flock starts: move it")
    arms = 4 * (distance + limit) * np.cumprod(np.full(56, 0.88))
    ahead, behind, part = (a.ravel() for a in np.meshgrid(arms, arms, np.arange(1, 20) / 20))
    first, second = start.place + ahead * start.facing, goal.place - behind * goal.facing
    joint = first + part * (second - first)
    starts, goals = np.full_like(joint, start.place), np.full_like(joint, goal.place)
    # (3 control points, candidates, 2 curves)
    curves = np.array([[starts, joint], [first, second], [joint, goals]]).swapaxes(1, 2)
    radii, places = _tightest_bends(*curves)
    if not (fits := radii.min(axis=1) >= limit).any():
        best = radii.min(axis=1).argmax()
        place, radius = places[best, radii[best].argmin()], radii[best].min()
        raise _too_tight(
            f"to the goal bends with a radius of {radius:.3g} at {shown(place)}", rules
        )
    begins, controls, ends = curves[:, fits]
    k = length(np.diff(_quadratics(begins, controls, ends, 12))).sum(axis=(1, 2)).argmin()
    return _in_steps(_quadratics(begins[k], controls[k], ends[k], 2048).ravel(), rules.speed)


def _tightest_bends(begins: Array, controls: Array, ends: Array) -> tuple[Floats, Complexes]:
    """A quadratic curve's least radius, and its place. It bends most where it runs slowest."""
    out, on = controls - begins, ends - controls
    change = on - out
    t = np.clip(-dot(out, change) / np.maximum(dot(change, change), 1e-100), 0, 1)
    slowest = out + t * change
    radii = 2 * dot(slowest, slowest) * length(slowest) / np.maximum(abs(cross(out, on)), 1e-100)
    # A straight curve that doubles back has a cusp, which rounding would hide.
    radii[length(slowest) <= 1e-9 * length(change)] = 0
    return radii, begins + t * (2 * out + t * change)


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
        if k == len(points) or along[-1] - along[k] < _THINNED * speed:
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
    marks = np.linspace(0, along[-1], max(round(along[-1] / speed), 1) + 1)
    return np.interp(marks, along, points)


def _too_tight(fault: str, rules: Steering) -> InputError:
    radius = turning_radius(rules.speed, rules.tightest_turn)
    return InputError(
        f"the path {fault}, and the flock needs a radius of {radius:.4g} "
        f"({math.degrees(rules.tightest_turn):g}° a step): widen the bend, or raise steer_limit"
    )
